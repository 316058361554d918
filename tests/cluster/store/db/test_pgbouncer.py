"""Behind a real PgBouncer in transaction mode, with none of its settings changed for Paizhuo."""

from contextlib import ExitStack, closing

import psycopg
import pytest
from sqlalchemy import text

from cluster.store.db.database import Database, StoreUnavailable
from cluster.store.db.writers import shut_out_earlier_formats
from cluster.store.rooms.commit import Changes, commit
from cluster.store.rooms.journal import read_shard
from cluster.store.rooms.shards import Fenced, add_shard, fence, take_shard
from cluster.store.rooms.transfers import has_arrivals
from deploy.commands.audit import audit
from deploy.commands.backup import backup
from deploy.commands.restore import restore
from deploy.drills.fixtures.postgres_pair import with_port
from tests.support.databases import migrated
from tests.support.local_cluster import LocalCluster
from tests.support.pgbouncer import pgbouncer
from tests.support.playing import play, stored_moves, table

SETTINGS = "SELECT current_setting('lock_timeout'), current_setting('idle_in_transaction_session_timeout'), "
SETTINGS += "current_setting('synchronous_commit'), pg_backend_pid()"


@pytest.fixture(scope="module")
def pooler(postgres):
    with pgbouncer(postgres) as port:
        yield port


@pytest.fixture(scope="module")
def url(postgres, pooler):
    """A store that was migrated through the pooler, in a database whose own default would lose commits."""
    direct = postgres.fresh_database()
    with psycopg.connect(direct, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {admin.info.dbname} SET synchronous_commit = off")
    with closing(migrated(pooled := with_port(direct, pooler))) as store, ExitStack() as stack:
        with store.writing() as db:
            shut_out_earlier_formats(db)
        for _ in range(3):
            stack.enter_context(store.reading())
    return pooled


async def test_the_settings_hold_in_every_session_and_are_left_in_none(url):
    with closing(Database(url)) as store:
        seen = [await lane(lambda db: db.execute(text(SETTINGS)).one()) for lane in [store.read, store.write] * 10]
    assert {row[:3] for row in seen} == {("5s", "5s", "on")}
    assert len({row[3] for row in seen}) > 1
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as other:
        assert {other.execute(SETTINGS).fetchone()[:3] for _ in range(10)} == {("0", "0", "off")}


async def test_statements_are_prepared_only_where_the_session_is_ones_own(url, postgres):
    def count_prepared(db):
        assert not has_arrivals(db, 1)
        return db.scalar(text("SELECT count(*) FROM pg_prepared_statements"))

    for each, prepares in ((url, False), (with_port(url, postgres.port), True)):
        with closing(Database(each)) as store:
            assert any([await store.write(count_prepared) for _ in range(20)]) == prepares


async def test_an_earlier_format_is_shut_out_of_the_sessions_that_this_one_used(url):
    with closing(Database(url)) as store:
        for _ in range(4):
            await store.write(add_shard)
            with psycopg.connect(url) as earlier, pytest.raises(psycopg.errors.RaiseException, match="earlier release"):
                earlier.execute("DELETE FROM shards")


async def test_a_frozen_owner_is_thrown_out(url):
    with closing(Database(url)) as store:
        shard = await store.write(add_shard)
        with pytest.raises(StoreUnavailable), store.writing() as frozen:
            fence(frozen, shard, 0, 1)
            assert await store.write(take_shard, shard, 0, "heir") == 1


async def test_a_fenced_owners_statements_commit_nothing_and_leave_the_session_usable(url):
    with closing(Database(url)) as store:
        shard, move = await store.write(add_shard), Changes(entries=[("room", 1, 1, 0.0, 0, {"t": "ready"})])
        for batch in range(1, 6):
            with pytest.raises(Fenced):
                await store.write(commit, shard, 7, 100 + batch, move)
            await store.write(commit, shard, 0, batch, move)
        assert [batch for batch, _ in (await store.read(read_shard, shard)).journal] == [1, 2, 3, 4, 5]


async def test_a_match_is_played_backed_up_and_restored(postgres, pooler, tmp_path):
    url, other = (with_port(postgres.fresh_database(), pooler) for _ in range(2))
    async with LocalCluster(tmp_path, database=url) as cluster, table(cluster.url) as clients:
        assert await play(clients) == await stored_moves(clients[0])
    backup(str(tmp_path / "backup.db"), database=url)
    restore(tmp_path / "backup.db", database=other)
    audit(database=other)
