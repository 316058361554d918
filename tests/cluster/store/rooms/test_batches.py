"""Many creates, joins and closings in one commit: each sees those before it, and the round trips do not grow."""

import asyncio
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import pytest
from sqlalchemy import func, select

from cluster.store import schema
from cluster.store.accounts import ledger, players
from cluster.store.accounts.funds import balance, fund_of
from cluster.store.clubs import lifecycle, members, presets
from cluster.store.clubs.access import membership
from cluster.store.clubs.tables import NewTable
from cluster.store.db.database import Database, StoreRejected
from cluster.store.db.idempotency import RequestKey
from cluster.store.rooms import hosting
from cluster.store.rooms.admission import Admission, Overtaken
from cluster.store.rooms.commit import Changes, SeatExit, Settlement, commit
from cluster.store.rooms.isolating import failing_parts
from cluster.store.rooms.shards import Fenced, add_shard
from deploy.drills.fixtures.far_postgres import FarPostgres
from engine.options import read_options
from engine.registry import GAMES
from engine.room.snapshot import save_room
from engine.room.state import empty_room
from engine.room.terms import Clocks, Setup, Terms
from engine.words import Refusal
from tests.support.databases import migrated
from tests.support.real_cluster import eventually

GAME = GAMES["laomazi"]
OPTIONS = read_options(GAME.options, {})
PRICE, CARDS, CLUB, FUND = 3, 7, "123456", fund_of("123456")


def populate(db, people, fund_cards=CARDS, preset_count=3):
    """Shards 1 and 2, and a club. Its members are p0, p1 and so on, and its presets t0, t1 and so on."""
    add_shard(db), add_shard(db)
    for number in range(people):
        players.create(db, 0, f"p{number}", "小李", CARDS, "welcome")
    lifecycle.create(db, 0, "p0", "老友会", [CLUB])
    ledger.grant(db, 0, FUND, fund_cards, "to begin with")
    for number in range(1, people):
        members.add(db, 0, CLUB, f"p{number}", "member")
    for number in range(preset_count):
        presets.add(
            db, 0, membership(db, CLUB, "p0"), f"t{number}", str(number), Setup(GAME.id, OPTIONS, 1, "owner"), 3
        )


def creation(number, host, *, sits=True, preset=None, skip=(), key=None, codes=None, rematch_of=None):
    payer, table = (host, None) if preset is None else (FUND, NewTable(CLUB, preset, skip))
    terms = Terms(f"r{number}", "", GAME.id, OPTIONS, 1, host, payer, 1, 0.0, "ab" * 32, Clocks())
    terms = replace(terms, host_sits=sits, club=table and CLUB, rematch_of=rematch_of)
    request, state = RequestKey(key or f"k{number}", ""), save_room(empty_room(terms, GAME))
    return Admission(terms.id, host, request, 0.0, GAME, state, codes or (f"{number:06}",), payer, sits, table=table)


def joining(outcome, player):
    room = outcome.change[0]
    return Admission(
        room.terms.id, player, RequestKey(f"{player} joins {room.terms.id}", ""), 0.0, GAME, save_room(room)
    )


def closings(outcomes):
    changes = Changes()
    for room in (outcome.change[0] for outcome in outcomes):
        room_id = room.terms.id
        changes.closed[room_id] = {"open_code": None, "shard_id": None, "closed_at": 1.0}
        changes.seat_exits += [SeatExit(seat.player, room_id, "", b"{}", [], 1.0) for _, seat in room.people()]
        changes.settlements += [Settlement(room_id, payer, "charge", cards, 1.0) for payer, cards in room.holds.items()]
    return changes


async def admit(store, *admissions, batch=1, shard_id=1):
    return await store.write(commit, shard_id, 0, batch, Changes(admissions=list(admissions)))


def said(outcomes):
    return [each.code if isinstance(each, Refusal) else each.answer["match"] for each in outcomes]


async def count(store, table, *where):
    return await store.read(lambda db: db.scalar(select(func.count()).select_from(table).where(*where)))


async def test_each_admission_of_a_batch_sees_those_before_it(database, monkeypatch):
    monkeypatch.setattr(hosting, "MOST_ROOMS_FOR_OTHERS", 2)
    await database.write(populate, 8)
    expected = {
        creation(1, "p0"): "r1",
        creation(2, "p0", key="k1"): "r1",
        creation(3, "p0"): "already_seated",
        creation(4, "p0", sits=False): "r4",
        creation(5, "p0", sits=False): "insufficient_cards",
        creation(6, "p1", sits=False): "r6",
        creation(7, "p1", sits=False): "r7",
        creation(8, "p1", sits=False): "too_many_rooms",
        creation(9, "p2", codes=("000001", "000009"), rematch_of="old"): "r9",
        creation(10, "p3", rematch_of="old"): "rematch_exists",
        creation(11, "p3", codes=("000009",)): "cluster_full",
        creation(12, "p4", preset="t0"): "r12",
        creation(13, "p5", preset="t0"): "table_waiting",
        creation(14, "p5", preset="t1"): "r14",
        creation(15, "p6", preset="t2"): "insufficient_cards",
    }
    assert said(await admit(database, *expected)) == list(expected.values())
    assert await database.read(balance, FUND) == (CARDS, 2 * PRICE)
    assert (
        await count(database, schema.rooms) == await count(database, schema.ledger, schema.ledger.c.kind == "hold") == 7
    )
    entries = await database.read(lambda db: db.scalars(select(schema.ledger.c.id)).all())
    moved = select(schema.events.c.about).where(schema.events.c.kind == "cards_moved")
    assert Counter(await database.read(lambda db: db.scalars(moved).all())) == Counter(map(str, entries))


async def test_a_table_opens_in_the_batch_that_fills_the_last_one(database):
    await database.write(populate, 4)
    [first] = await admit(database, creation(1, "p0", preset="t0"))
    [second] = await admit(database, joining(first, "p1"), batch=2)
    batch = creation(2, "p3", preset="t0"), joining(second, "p2"), creation(3, "p3", preset="t0")
    assert said(await admit(database, *batch, batch=3)) == ["table_waiting", "r1", "r3"]


async def test_a_fenced_batch_commits_nothing_at_all(database):
    await database.write(populate, 2)
    changes = closings(await admit(database, creation(1, "p0")))
    for admissions in ([], [creation(2, "p1")]):
        with pytest.raises(Fenced):
            await database.write(commit, 1, 5, 2, replace(changes, admissions=admissions))
    assert [await count(database, table) for table in (schema.seats, schema.snapshots, schema.journal)] == [1, 1, 1]


@pytest.fixture
async def relay(postgres_url):
    migrated(postgres_url).close()
    async with FarPostgres(postgres_url) as relay:
        yield relay


@pytest.fixture
def far(relay):
    with closing(Database(relay.url)) as store:
        yield store


@pytest.mark.parametrize("rooms", [2, 60])
async def test_a_batchs_round_trips_do_not_grow_with_its_rooms(relay, far, rooms):
    await far.write(populate, 2 * rooms, PRICE * rooms)
    counts = [relay.round_trips]
    club_tables = {"preset": "t0", "skip": None}
    opened = await admit(
        far, *(creation(each, f"p{each}", **(club_tables if each % 2 else {})) for each in range(rooms))
    )
    counts.append(relay.round_trips)
    joined = await admit(far, *(joining(each, f"p{number}") for number, each in enumerate(opened, rooms)), batch=2)
    counts.append(relay.round_trips)
    await far.write(commit, 1, 0, 3, closings(joined))
    counts.append(relay.round_trips)

    assert [after - before for before, after in pairwise(counts)] == [2, 2, 1]
    assert await count(far, schema.seat_exits) == 2 * rooms


async def test_a_rejected_room_is_found_among_many_in_few_round_trips(relay, far):
    await far.write(populate, 128)
    changes = closings(await admit(far, *(creation(each, f"p{each}") for each in range(128))))
    changes.settlements.append(Settlement("r77", "p77", "release", CARDS, 1.0))
    with pytest.raises(StoreRejected):
        await far.write(commit, 1, 0, 2, changes)
    before = relay.round_trips
    assert list(await far.write(failing_parts, 1, 0, 2, changes)) == ["r77"]
    assert relay.round_trips - before < 64
    assert await count(far, schema.seats) == 128


@pytest.mark.parametrize(
    ("same", "then"), [({"rematch_of": "old"}, "rematch_exists"), ({"codes": ("000001", "000002")}, "r2")]
)
async def test_a_batch_that_loses_a_race_commits_nothing_and_knows_better_the_next_time(postgres_url, same, then):
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with closing(migrated(postgres_url)) as store:
        await store.write(populate, 2)
        with store.writing() as db:
            commit(db, 1, 0, 1, Changes(admissions=[creation(1, "p0", **same)]))
            loser = asyncio.create_task(admit(store, creation(2, "p1", **same), shard_id=2))
            await eventually(lambda: db.exec_driver_sql(waiting).scalar())
        with pytest.raises(Overtaken):
            await loser
        assert await count(store, schema.idempotency) == 1
        assert said(await admit(store, creation(2, "p1", **same), shard_id=2)) == [then]


async def test_no_batch_waits_for_a_fund(postgres_url):
    with closing(migrated(postgres_url)) as store:
        await store.write(populate, 3)
        changes = closings(await admit(store, creation(1, "p0", preset="t0")))
        changes.admissions += [creation(2, "p1", preset="t1"), creation(3, "p2")]
        with store.writing() as db:
            ledger.lock_accounts(db, [FUND])
            assert said(await store.write(commit, 1, 0, 2, changes)) == ["fund_busy", "r3"]
        assert said(await admit(store, creation(2, "p1", preset="t1"), batch=3)) == ["r2"]
        assert (await store.read(balance, FUND), await count(store, schema.deferred)) == ((CARDS - PRICE, PRICE), 0)
