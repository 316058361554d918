from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select, text

from cluster.store import schema
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms.commit import Changes, commit
from cluster.store.rooms.shards import Fenced, add_shard, check_epoch, drop_empty_shard, list_shards, take_shard
from tests.support.databases import migrated


def write(store, work, *arguments):
    with store.writing() as db:
        return work(db, *arguments)


def a_move():
    return Changes(entries=[("room", 1, 1, 0.0, 0, {"t": "ready"})])


def batches(store):
    with store.reading() as db:
        return db.scalars(select(schema.journal.c.batch).order_by(schema.journal.c.batch)).all()


def owned_shard(store):
    shard_id = write(store, add_shard)
    assert write(store, take_shard, shard_id, 0, "old") == 1
    return shard_id


def test_an_owner_with_an_old_epoch_cannot_commit(database):
    shard_id = owned_shard(database)
    write(database, commit, shard_id, 1, 1, a_move())
    assert write(database, take_shard, shard_id, 1, "new") == 2
    with pytest.raises(Fenced):
        write(database, commit, shard_id, 1, 2, a_move())
    with pytest.raises(Fenced):
        write(database, check_epoch, shard_id, 1)
    assert batches(database) == [1]


def test_one_of_many_takers_wins(database):
    shard_id = owned_shard(database)

    def take(actor_id):
        while True:
            try:
                return write(database, take_shard, shard_id, 1, actor_id)
            except Fenced:
                return None
            except StoreUnavailable:
                # Evicted by a rival, which may or may not have undone the take.
                continue

    with ThreadPoolExecutor(4) as threads:
        epochs = dict(zip("abcd", threads.map(take, "abcd"), strict=True))
    (stored,) = write(database, list_shards)
    assert {actor: epoch for actor, epoch in epochs.items() if epoch} == {stored.actor_id: stored.epoch}


def test_a_dropped_shard_fences_its_owner_and_its_id_is_not_used_again(database):
    shard_id = owned_shard(database)
    assert write(database, drop_empty_shard, shard_id)
    with pytest.raises(Fenced):
        write(database, commit, shard_id, 1, 1, a_move())
    assert write(database, add_shard) > shard_id


@pytest.fixture
def frozen(postgres_url):
    """A store, and two shards whose owners have each stopped in the middle of a commit."""
    with closing(migrated(postgres_url)) as store, store.engine.connect() as first, store.engine.connect() as second:
        owners = {owned_shard(store): first, owned_shard(store): second}
        for shard_id, db in owners.items():
            # Nothing but the take may end the transaction.
            db.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
            commit(db, shard_id, 1, shard_id, a_move())
        yield store, owners


def test_a_take_does_not_wait_for_a_frozen_owner_and_spares_its_neighbour(frozen):
    store, owners = frozen
    assert write(store, take_shard, 1, 1, "new") == 2
    with pytest.raises(Exception, match=r"terminating connection|closed the connection"):
        owners[1].commit()
    owners[2].commit()
    assert batches(store) == [2]


def test_a_take_that_comes_too_late_leaves_the_owner_alone(frozen):
    store, owners = frozen
    with pytest.raises(Fenced):
        write(store, take_shard, 1, 0, "late")
    owners[1].commit()
    assert batches(store) == [1]
