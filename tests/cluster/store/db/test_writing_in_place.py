"""An actor commits to SQLite on its own thread, unless that would make its event loop wait."""

import asyncio
import fcntl
import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest

from cluster.store.db import in_place
from cluster.store.db.database import Database, StoreUnavailable, execute_directly, writer_lock_path
from cluster.store.rooms.shards import add_shard, list_shards
from tests.support.databases import migrated


@pytest.fixture
def store(tmp_path):
    url = f"sqlite:///{tmp_path / 'paizhuo.db'}"
    migrated(url).close()
    with closing(Database(url, writes_in_place=True)) as store:
        yield store


def add_and_say_where(db):
    add_shard(db)
    return "in place" if threading.current_thread() is threading.main_thread() else "on a thread"


async def test_a_write_commits_in_place_and_one_that_raises_is_rolled_back(store, monkeypatch):
    monkeypatch.setattr(in_place, "_SLOW_COMMIT_S", 3600)

    def fail(db):
        add_shard(db)
        raise KeyError

    with pytest.raises(KeyError):
        await store.write(fail)
    assert await store.write(add_and_say_where) == "in place"
    assert len(await store.read(list_shards)) == 1


async def test_a_full_store_is_an_outage_that_keeps_nothing_and_frees_the_lock(store):
    def overfill(db):
        add_shard(db)
        execute_directly(db, "PRAGMA max_page_count = 1")
        execute_directly(db, "INSERT INTO journal VALUES (1, 1, ?)", bytes(10**6))

    with pytest.raises(StoreUnavailable, match="full"):
        await store.write(overfill)

    with store.writing() as db:
        assert list_shards(db) == []
    assert await store.write(add_and_say_where) == "in place"


@contextmanager
def another_writers_turn(store):
    with writer_lock_path(store.url).open("rb") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield


@contextmanager
def another_programs_transaction(store):
    with closing(sqlite3.connect(store.url.database)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.parametrize("obstacle", [another_writers_turn, another_programs_transaction])
async def test_a_write_that_must_wait_does_so_on_a_thread(store, obstacle):
    with obstacle(store):
        writing = asyncio.create_task(store.write(add_and_say_where))
        await asyncio.sleep(0)
        assert not writing.done()

    assert await writing == "on a thread"


async def test_on_a_slow_disk_writes_go_to_the_thread(store, monkeypatch):
    monkeypatch.setattr(in_place, "_SLOW_COMMIT_S", 0)
    monkeypatch.setattr(in_place, "_REST_S", 3600)

    assert [await store.write(add_and_say_where) for _ in range(2)] == ["in place", "on a thread"]
