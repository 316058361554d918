"""`paizhuo audit` as an operator runs it."""

import asyncio
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import update

from cluster.audit import audit
from cluster.store import schema
from cluster.store.db.database import Database, StoreUnavailable
from cluster.store.db.read_only import reading_only
from tests.stored.stores import NAMES, restore
from tests.support.local_cluster import LocalCluster
from tests.support.playing import play, table
from tests.support.real_cluster import PAIZHUO, environment_with, refusal_of


def run(*arguments):
    ended = subprocess.run(
        [*PAIZHUO, "audit", *map(str, arguments)], env=environment_with(), capture_output=True, text=True
    )
    assert ended.stderr == ""
    return ended.returncode, ended.stdout.splitlines()


def contents(folder):
    """But for SQLite's shared memory, which every reader marks."""
    return {path.name: path.name.endswith("-shm") or path.read_bytes() for path in folder.iterdir()}


def test_it_passes_a_sound_store_and_fails_a_damaged_one_and_changes_neither(tmp_path, empty_url):
    database_url = restore("v2_2", tmp_path, empty_url)
    where = ["--data", tmp_path] if database_url.startswith("sqlite") else ["--database", database_url]
    before = contents(tmp_path)
    status, [line] = run(*where)
    assert (status, contents(tmp_path)) == (0, before)
    assert line.startswith("No faults. Checked: players 32,")

    with closing(Database(database_url)) as store, store.writing() as db:
        db.execute(update(schema.accounts).where(schema.accounts.c.held == 1).values(cards=21))
    status, [line] = run(*where, "--json")
    report = json.loads(line)
    assert (status, report["ok"], len(report["faults"]), report["checked"]["open_rooms"]) == (1, False, 2, 8)
    assert "has 21 cards" in report["faults"][0]


def test_it_reads_the_log_of_a_crashed_cluster_and_leaves_it_as_it_was(tmp_path):
    restore(NAMES[-1], tmp_path)
    with closing(sqlite3.connect(tmp_path / "paizhuo.db", isolation_level=None)) as db:
        db.execute("UPDATE accounts SET cards = 21 WHERE held = 1")
        crashed = shutil.copytree(tmp_path, tmp_path / "odd ?#% 名")
    before = contents(crashed)

    status, lines = run("--data", crashed)
    assert (status, len(lines), lines[-1][:9], contents(crashed)) == (1, 3, "2 faults.", before)


def test_it_names_a_damaged_file(tmp_path):
    restore(NAMES[-1], tmp_path)
    with closing(sqlite3.connect(tmp_path / "paizhuo.db")) as db:
        [(page, size)] = db.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name='hands'"
        )
    with open(tmp_path / "paizhuo.db", "r+b") as file:
        file.seek((page - 1) * size + 3)
        file.write(b"\0\0")
    status, lines = run("--data", tmp_path)
    assert status == 1 and lines[0].startswith("The SQLite file is damaged: ")


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "There is no store at"), (b"", "The store is empty"), (b"x" * 5000, "not a database")],
    ids=["no file", "an empty file", "another file"],
)
def test_it_never_makes_a_store(tmp_path, content, words):
    if content is not None:
        (tmp_path / "paizhuo.db").write_bytes(content)
    before = contents(tmp_path)
    assert words in refusal_of("audit", "--data", tmp_path if content is not None else tmp_path / "none")
    assert contents(tmp_path) == before


def test_its_connection_cannot_write(database, database_url):
    with pytest.raises(StoreUnavailable, match=r"read-?only"), reading_only(database_url) as db:
        db.execute(update(schema.accounts).values(cards=0))


async def test_a_live_store_passes_at_every_moment(tmp_path, database_url):
    def faults():
        with reading_only(database_url) as db:
            return audit(db)

    async def matches(url):
        for _ in range(2):
            async with table(url, pay="split") as clients:
                await play(clients)

    async with LocalCluster(tmp_path, database=database_url) as cluster:
        playing = asyncio.gather(matches(cluster.url), matches(cluster.url))
        while not playing.done():
            assert await asyncio.to_thread(faults) == []
        await playing
