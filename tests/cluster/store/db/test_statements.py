"""Statements that travel together mean the same on both databases."""

from contextlib import closing

import psycopg
import pytest
from sqlalchemy import bindparam, select

from cluster.store import schema
from cluster.store.db.database import StoreRejected, StoreUnavailable, inserting
from cluster.store.db.statements import Statement, one_of, single_trip
from cluster.store.rooms.shards import add_shard, list_shards, take_shard
from tests.support.databases import migrated

KEYS = schema.idempotency
SOME = Statement(select(KEYS).where(one_of(KEYS.c.key, "keys")).order_by(KEYS.c.at))
ONE = Statement(select(KEYS).where(KEYS.c.key == bindparam("key")))
AWKWARD = ["", "NULL", "a,b", '"}{', "\\", "'; --", "%s $1 ?", "老王 🀄", "12"]


def add(db, *keys):
    rows = [{"key": key, "request_hash": "", "answer": {"said": key}, "at": at / 10} for at, key in enumerate(keys)]
    inserting(KEYS).send_each(db, rows)


async def test_any_text_comes_back_as_it_was_sent(database):
    await database.write(add, *AWKWARD, "another")
    rows = await database.read(lambda db: SOME.send(db, keys=AWKWARD).all())
    assert rows == [(key, "", {"said": key}, at / 10) for at, key in enumerate(AWKWARD)]
    assert await database.read(lambda db: SOME.send(db, keys=[]).all()) == []


async def test_an_ordinary_statement_comes_after_those_that_were_sent(database):
    def add_and_list(db):
        add(db, "a")
        return db.scalars(select(KEYS.c.key)).all()

    assert await database.write(add_and_list) == ["a"]


async def test_a_transaction_that_fails_keeps_nothing_and_leaves_nothing_for_the_next(database):
    def give_up(db):
        add(db, "a")
        raise KeyError

    with pytest.raises(KeyError):
        await database.write(give_up)
    with pytest.raises(StoreRejected):
        await database.write(add, "b", "c", "b", "d")
    await database.write(add, "e")
    assert await database.read(lambda db: db.scalars(select(KEYS.c.key)).all()) == ["e"]


@pytest.fixture
def store(postgres_url):
    with closing(migrated(postgres_url)) as store:
        yield store


async def test_text_with_a_zero_byte_is_rejected_and_not_cut_short(store):
    await store.write(add, "a")
    with pytest.raises(StoreRejected):
        await store.read(lambda db: ONE.send(db, key="a\0b").all())


async def test_work_that_breaks_its_promise_of_a_single_trip_writes_nothing_outside_its_transaction(store):
    @single_trip
    def look_and_add(db):
        ONE.send(db, key="a").all()
        add(db, "a")

    with pytest.raises(RuntimeError, match="single trip"):
        await store.write(look_and_add)
    assert await store.read(lambda db: ONE.send(db, key="a").all()) == []


def cut_connections(url):
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with psycopg.connect(url) as admin:
        assert admin.execute(f"SELECT bool_and(pg_terminate_backend(pid, 60000)) {others}").fetchone()[0]


async def test_a_connection_that_died_while_idle_costs_no_commit(store, postgres_url):
    shard_id = await store.write(add_shard)
    cut_connections(postgres_url)
    assert await store.write(take_shard, shard_id, 0, "actor") == 1


async def test_work_begins_again_on_a_new_connection_only_if_it_cannot_have_committed(store, postgres_url):
    tries = []

    def cut_once(db, work):
        tries.append(work)
        if tries.count(work) == 1:
            cut_connections(postgres_url)
        return work(db)

    assert await store.read(cut_once, list_shards) == []
    with pytest.raises(StoreUnavailable):
        await store.write(cut_once, lambda db: add(db, "a"))
    assert len(tries) == 3
