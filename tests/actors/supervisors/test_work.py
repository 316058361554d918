"""With ten times the seats, the supervisors' timers do no more work in the store."""

import asyncio
import time
from collections import Counter
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import insert, literal, select, update

from actors.supervisors import presence, upkeep, votes
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.runtime.metrics import no_durations
from cluster.settings import Settings
from cluster.store import schema
from cluster.store.db.database import Database
from cluster.store.operators import reports
from cluster.store.rooms.due import ShardTime, due_rooms
from cluster.store.rooms.shards import list_shards
from cluster.wiring import Wiring
from deploy.benchmarks.dashboard import fill_store
from tests.cluster.store.search.test_work import work_of
from tests.support.databases import new_sqlite_store
from tests.support.memory_bus import MemoryNetwork
from tests.support.virtual_time import on_virtual_time, run_virtually

SHARDS = range(1000, 1008)


class CountingStore:
    """Keeps the most work that each kind of transaction has done, and undoes it."""

    def __init__(self, db):
        self.db, self.most = db, Counter()

    async def read(self, work, /, *args):
        answers, name = [], f"{work.__module__.rpartition('.')[2]}.{work.__name__}"
        with self.db.begin_nested() as undone:
            done = work_of(self.db, lambda db: answers.append(work(db, *args)))
            undone.rollback()
        self.most[name] = max(self.most[name], done)
        return answers[0]

    write = read


def fill(db, now, rooms):
    """Everybody is online, and waits at a table of one club."""
    fill_store(db, now, rooms, 0)
    players, owner = schema.players, f"p{0:015}"
    db.execute(update(players).values(searchable_as=players.c.name, created_at=now))
    club = {"id": "c", "name": "", "notice": "", "owner_id": owner, "fund_id": owner, "low_cards": 0, "created_at": now}
    db.execute(insert(schema.clubs), club | {"distinct_networks": False, "suspended": False, "searchable_as": owner})
    preset = {"id": "p", "club_id": "c", "place": 0, "name": "", "game": "laomazi", "options": {}, "seats": 3}
    db.execute(insert(schema.club_presets), preset | dict.fromkeys(("hints", "spectators", "removed"), False))
    for table, row in (
        (schema.connections, {"number": 1, "gateway_id": "g", "opened_at": now}),
        (
            schema.club_members,
            {"club_id": "c", "role": "member", "suspended": False, "note": "", "remark": "", "since": 0},
        ),
    ):
        db.execute(insert(table).from_select(["player_id", *row], select(players.c.id, *map(literal, row.values()))))
    db.execute(update(schema.seats).values(connection=1, online=True))
    db.execute(update(schema.rooms).values(club_id="c", preset_id="p", started=False, due_at=now + 3600))
    db.execute(insert(schema.shards), [{"id": each, "epoch": 1, "batch": 0} for each in SHARDS])
    snapshots = select(schema.rooms.c.id, schema.rooms.c.shard_id, literal(0), literal(b""))
    db.execute(insert(schema.snapshots).from_select(["room_id", "shard_id", "batch", "state"], snapshots))


async def work_of_rounds(db, now):
    store, loop = CountingStore(db), asyncio.get_running_loop()
    wiring = Wiring(
        Settings(), MemoryNetwork().connect("all"), store, lambda: now + loop.time(), steady_clock=loop.time
    )
    supervisors, mailbox = [presence.PresenceSupervisor(wiring), votes.VoteSupervisor(wiring)], Mailbox(wiring)
    beat = {"id": "g", "pid": 1, "supports": [], "sockets": 0, "draining": False, "cpu_s": 0}
    for supervisor in supervisors:
        supervisor.start()
    for step in range(24):
        mailbox.publish(subjects.GATEWAY_HEARTBEATS, beat | {"commands": no_durations()})
        await asyncio.sleep(0.5)
        if step == 11:
            # A supervisor that has just started does look at everything.
            store.most.clear()
    for supervisor in supervisors:
        supervisor.stop()
    await store.read(list_shards, SHARDS)
    await store.read(reports.summary, now, [])
    return store.most


@pytest.fixture
def second_url(request, database_url, tmp_path):
    if database_url.startswith("sqlite"):
        yield new_sqlite_store(tmp_path / "second.db")
        return
    server = request.getfixturevalue("postgres")
    yield (url := server.fresh_database(template=database_url.rpartition("/")[2]))
    server.drop_database(url)


def test_no_round_grows_with_the_seats(database_url, second_url, monkeypatch):
    monkeypatch.setattr(presence, "_SEATS_A_PAGE", 60)
    monkeypatch.setattr(votes, "_ROOMS_A_PAGE", 20)
    monkeypatch.setattr(votes, "_PRUNE_EVERY_S", 8)
    monkeypatch.setattr(upkeep, "_ROUND_S", 8)
    now, work = time.time(), []
    for url, rooms in ((database_url, 100), (second_url, 1000)):
        with closing(Database(url)) as database:
            with database.writing() as db:
                fill(db, now, rooms)
            if not database.is_sqlite:
                with psycopg.connect(url, autocommit=True) as session:
                    session.execute("VACUUM ANALYZE")
            with database.writing() as db:
                work.append(run_virtually(work_of_rounds(db, now)))

    small, large = work
    assert {"mismatches.on_page", "strays.on_page", "due.due_rooms", "indexing.is_behind"} <= large.keys()
    assert "mismatches.among" not in large
    assert {name: (small[name], done) for name, done in large.items() if done > 2 * small[name] + 20} == {}


def test_every_shard_has_its_share_of_due_rooms_and_votes_come_first(database):
    now, rooms, voting = time.time(), schema.rooms, f"r{79:019}"
    with database.writing() as db:
        fill_store(db, now, 80, 0)
        db.execute(update(rooms).values(due_at=rooms.c.shard_id))
        db.execute(update(rooms).where(rooms.c.id == voting).values(vote={"id": 1}, due_at=now))
        shards = set(db.scalars(select(rooms.c.shard_id)))
        due = [room for room, _ in due_rooms(db, [ShardTime(now)], 1)]

    assert sorted(room.shard_id for room in due) == sorted(shards)
    assert voting in [room.id for room in due]


@on_virtual_time
async def test_a_day_that_is_slow_to_count_is_counted_again_seldom():
    loop, counted_at = asyncio.get_running_loop(), []

    class Store:
        async def read(self, _, now=None, recounts=False):
            if recounts:
                counted_at.append(loop.time())
                loop.stall(2)
                return "a day", False
            return None

        async def write(self, *_):
            pass

    keeping = upkeep.Upkeep(Wiring(Settings(), None, Store()))
    while loop.time() < 3600:
        await keeping.round()
    assert len(counted_at) == 2
