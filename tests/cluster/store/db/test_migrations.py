import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import CheckConstraint, delete, inspect, select, text, update

from cluster.audit import audit
from cluster.store import schema
from cluster.store.accounts import ledger, players
from cluster.store.db.database import Database, StoreUnavailable
from cluster.store.db.migrate import WrongSchema, check_known, check_schema, migrate, stored_revision
from tests.support.databases import migrated


def test_the_migrations_build_the_schema(database):
    with database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []
        # Alembic compares neither of these.
        for table in schema.metadata.sorted_tables:
            checks = {check.name for check in table.constraints if isinstance(check, CheckConstraint)}
            assert {check["name"] for check in inspect(db).get_check_constraints(table.name)} == checks
            assert inspect(db).get_pk_constraint(table.name)["constrained_columns"] == table.primary_key.columns.keys()


def test_migrating_again_keeps_the_rows(database):
    with database.writing() as db:
        players.create(db, 1.0, "p1", "阿强", 20, "welcome")
    with database.writing() as db:
        migrate(db)
        assert db.scalar(select(schema.players.c.name)) == "阿强"


def test_a_store_with_no_tables_is_not_taken_for_current(empty_url):
    with closing(Database(empty_url)) as store, store.reading() as db, pytest.raises(WrongSchema, match="empty"):
        check_schema(db)


@pytest.mark.parametrize("opening", [migrate, check_schema])
def test_a_store_from_a_newer_release_is_refused(database, opening):
    with database.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(WrongSchema, match=r"newer release \(format 9999\)"), database.writing() as db:
        opening(db)


def test_writers_that_open_a_new_sqlite_store_at_once_all_get_in(tmp_path):
    def journal_mode(url, together):
        with closing(Database(url)) as store:
            together.wait()
            with store.writing() as db:
                return db.scalar(text("PRAGMA journal_mode"))

    with ThreadPoolExecutor(4) as threads:
        for attempt in range(100):
            url, together = f"sqlite:///{tmp_path}/{attempt}.db", Barrier(4)
            assert list(threads.map(journal_mode, [url] * 4, [together] * 4)) == ["wal"] * 4


MIGRATE_ON_CUE = """
import sys
from cluster.store.db.database import Database
from cluster.store.db.migrate import migrate
store = Database(sys.argv[1])
print(flush=True)
sys.stdin.read()
with store.writing() as db:
    migrate(db)
"""


def test_processes_that_start_together_migrate_once(empty_url):
    command = [sys.executable, "-c", MIGRATE_ON_CUE, empty_url]
    starters = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    for starter in starters:
        with starter.stdout:
            starter.stdout.readline()
    for starter in starters:
        starter.stdin.close()
    assert [starter.wait() for starter in starters] == [0, 0, 0]
    with closing(Database(empty_url)) as store, store.reading() as db:
        check_schema(db)


@pytest.mark.parametrize("rewrite", [update(schema.ledger).values(amount=1), delete(schema.ledger)])
def test_the_ledger_is_append_only(database, rewrite):
    with database.writing() as db:
        players.create(db, 1.0, "p1", "阿强", 20, "welcome")
    with pytest.raises(StoreUnavailable, match="append-only"), database.writing() as db:
        db.execute(rewrite)
    with database.reading() as db:
        assert db.scalars(select(schema.ledger.c.amount)).all() == [20]


def test_a_later_release_of_the_same_format_can_be_run_beside_but_not_backed_up(database):
    with database.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '2.999'"))
    with database.writing() as db:
        migrate(db)
        players.create(db, 1.0, "p1", "阿强", 20, "welcome")
        assert stored_revision(db) == "2.999"
        with pytest.raises(WrongSchema, match="newer release"):
            check_known(db)


WRITE_ON_CUE = """
import sys
from sqlalchemy import MetaData
from cluster.store import players, shards
from cluster.store.database import Database, StoreUnavailable
from cluster.store.migrate import migrate
store = Database(sys.argv[1])
with store.writing() as db:
    migrate(db)
    players.create(db, 1.0, "p1", "阿强", 20, "welcome")
    epoch = shards.take_shard(db, shards.add_shard(db), 0, "actor")
print(flush=True)
sys.stdin.read()
tables = MetaData()
tables.reflect(store.engine, only=lambda name, _: name != "alembic_version")
writes = [lambda db: shards.fence(db, 1, epoch, 1), lambda db: players.change(db, "p1", name="x")]
for table in tables.sorted_tables:
    key = table.columns.values()[0]
    for statement in (table.insert(), table.update().values({key: key}), table.delete()):
        writes.append(lambda db, statement=statement: db.execute(statement))
for write in writes:
    try:
        with store.writing() as db:
            write(db)
        print("written")
    except StoreUnavailable as error:
        print(error)
"""


def test_a_released_process_that_is_still_running_cannot_write_to_any_table(empty_url, released_python):
    command = [*released_python, "-W", "ignore", "-c", WRITE_ON_CUE, empty_url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as old:
        old.stdout.readline()
        with closing(migrated(empty_url)) as store:
            outcomes = old.communicate()[0].splitlines()
            with store.writing() as db:
                assert ledger.grant(db, 2.0, "p1", 1, "this release can write") == 21
                assert audit(db) == []
                assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []

    assert len(outcomes) == 2 + 3 * len(schema.metadata.tables)
    [refusal] = set(outcomes)
    assert "paizhuo_format" in refusal or "takes no writes from an earlier release" in refusal
