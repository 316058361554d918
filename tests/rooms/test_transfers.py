"""Rooms that go from one shard to another while they play."""

import asyncio

import pytest

from cluster.audit import audit
from cluster.bus import subjects
from cluster.bus.mailbox import NoAnswer
from cluster.messages.transfers import GiveRooms
from cluster.recovery import Recovery
from cluster.store import schema
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms import transfers
from cluster.store.rooms.journal import read_shard
from cluster.store.rooms.shards import Fenced, add_shard, drop_empty_shard, list_shards
from engine.words import Refusal
from tests.rooms.rig import closed, play_into_hand, record
from tests.support.playing import play, stored_moves, table
from tests.support.real_cluster import eventually


async def shard_of(cluster, client):
    shard_id = await cluster.database.read(transfers.shard_of, client.state["match"])
    return next(shard for shard in await cluster.database.read(list_shards) if shard.id == shard_id)


async def another_shard(cluster):
    """A shard that a lobby keeps open."""
    owner = await cluster.player()
    await owner.create_room("laomazi")
    return await shard_of(cluster, owner)


async def give(cluster, giver, taker, keep=0):
    return await cluster.call(subjects.shard(giver.id), GiveRooms(taker.id, keep, giver.epoch))


def loses(kind):
    return lambda sender, receiver, subject, payload: kind in payload


def losing_word_of_the_move(sender, receiver, subject, payload):
    return receiver.startswith("gateway") and b",null,5]" in payload


@pytest.mark.parametrize("lost", [None, loses(b'"collect"'), losing_word_of_the_move], ids=["", "collect", "moved"])
async def test_a_table_plays_on_in_another_shard_with_its_sockets_open(cluster_on_both, lost):
    cluster = cluster_on_both
    async with table(cluster.urls, hands=2) as clients:
        giver, taker = await shard_of(cluster, clients[0]), await another_shard(cluster)
        made, frames = await play(clients, moves=3), [record(client) for client in clients]
        cluster.network.loses = lost or cluster.network.loses
        giving = asyncio.ensure_future(give(cluster, giver, taker))
        made += await play(clients, moves=3)
        assert ((await giving).given, (await shard_of(cluster, clients[0])).id) == (1, taker.id)
        made += await play(clients)
        await closed(clients, "finished")
        assert await stored_moves(clients[0]) == made
    for seen in frames:
        numbers = [frame["seq"] for frame in seen if frame["t"] == "state"]
        assert numbers == sorted(numbers)
        assert "welcome" not in {frame["t"] for frame in seen}


@pytest.mark.parametrize("step", ["hand_over", "collect"])
@pytest.mark.parametrize("committed", [False, True], ids=["before the commit", "after the commit"])
@pytest.mark.parametrize("killed", [True, False], ids=["the actor is killed", "the connection breaks"])
async def test_a_move_of_rooms_that_is_cut_short_loses_nothing(cluster, monkeypatch, step, committed, killed):
    real, cut, faults = cluster.database.write, asyncio.Event(), []

    async def write(work, /, *args):
        if work is not getattr(transfers, step) or cut.is_set():
            return await real(work, *args)
        cut.set()
        if committed:
            await real(work, *args)
        faults.extend(await cluster.database.read(audit))
        if killed:
            cluster.fleet.kill((giver if step == "hand_over" else taker).actor_id)
            await asyncio.Event().wait()
        raise StoreUnavailable("the connection broke")

    async with table(cluster.urls, hands=2) as clients:
        giver, taker = await shard_of(cluster, clients[0]), await another_shard(cluster)
        made = await play(clients, moves=3)
        monkeypatch.setattr(cluster.database, "write", write)
        giving = asyncio.ensure_future(give(cluster, giver, taker))
        await cut.wait()
        made += await play(clients, moves=3)
        stayed = step == "hand_over" and not committed
        assert (await shard_of(cluster, clients[0])).id == (giver if stayed else taker).id
        made += await play(clients)
        await closed(clients, "finished")
        assert (await stored_moves(clients[0]), faults) == (made, [])
        giving.cancel()
        ended = (await asyncio.gather(giving, return_exceptions=True))[0]
        assert not isinstance(ended, Exception) or isinstance(ended, Refusal | NoAnswer)


async def test_a_join_that_reaches_the_old_shard_is_seated_in_the_new_one(cluster):
    host, guest = await cluster.player(), await cluster.player(gateway=1)
    code = await host.create_room("laomazi")
    giver, taker = await shard_of(cluster, host), await another_shard(cluster)
    asked = asyncio.Event()

    def lose_joins(sender, receiver, subject, payload):
        if is_join := b'"join"' in payload:
            asked.set()
        return is_join

    cluster.network.loses = lose_joins
    joining = asyncio.ensure_future(guest.join(code))
    await asked.wait()
    await give(cluster, giver, taker)
    cluster.network.loses = loses(b"nothing of the kind")
    await joining
    await host.until(lambda state: state["seats"][1] and state["seats"][1]["online"])


async def test_spectators_follow_a_room_to_a_shard_of_a_lower_epoch(cluster):
    async with table(cluster.urls, hands=2, spectators=True) as clients:
        taker = await another_shard(cluster)
        await cluster.fail_over(clients[0])
        giver = await shard_of(cluster, clients[0])
        assert giver.epoch > taker.epoch
        watcher = await cluster.socket((await cluster.player()).token)
        await watcher.ask({"t": "watch", "id": "w", "room": clients[0].state["room"]})
        frames = record(clients[0])
        await give(cluster, giver, taker)
        await play_into_hand(clients, 1)
        await watcher.next(lambda frame: frame["t"] == "watching" and frame["phase"] == "playing")
        assert all(frame["spectators"] for frame in frames if frame["t"] == "spectators")


async def test_a_shard_gives_only_its_surplus_and_no_more_than_the_other_can_hold(start_cluster):
    cluster = await start_cluster(rooms_per_actor=4)
    for _ in range(6):
        await (await cluster.player()).create_room("laomazi")
    taker, giver = sorted(await cluster.database.read(list_shards), key=lambda shard: shard.rooms)
    assert (await give(cluster, giver, taker, keep=giver.rooms)).given == 0
    assert (await give(cluster, giver, taker)).rooms == 2
    assert {shard.id: shard.rooms for shard in await cluster.database.read(list_shards)} == {giver.id: 2, taker.id: 4}


async def test_a_room_does_not_return_at_once_and_a_stale_order_moves_nothing(cluster):
    async with table(cluster.urls) as clients:
        giver, taker = await shard_of(cluster, clients[0]), await another_shard(cluster)
        with pytest.raises(Refusal, match="unavailable"):
            await cluster.call(subjects.shard(giver.id), GiveRooms(taker.id, 0, giver.epoch - 1))
        await give(cluster, giver, taker)
        assert (await give(cluster, taker, giver)).given == 1
        assert (await shard_of(cluster, clients[0])).id == taker.id


async def test_an_actor_that_loaded_the_shard_in_advance_finds_a_room_that_came_later(cluster):
    async with table(cluster.urls, hands=2) as clients:
        giver, taker = await shard_of(cluster, clients[0]), await another_shard(cluster)
        await play(clients, moves=2)
        recovery = Recovery(taker.id)
        recovery.advance(await cluster.database.read(read_shard, taker.id))
        await give(cluster, giver, taker)
        for _ in range(2):
            await play(clients, moves=2)
            recovery.advance(await cluster.database.read(read_shard, taker.id, recovery.batch))
        afresh = Recovery(taker.id)
        afresh.advance(await cluster.database.read(read_shard, taker.id))
        match = clients[0].state["match"]
        assert recovery.rooms[match].room.entries == afresh.rooms[match].room.entries


async def test_the_store_fences_both_steps_and_keeps_a_shard_that_awaits_rooms(cluster_on_both):
    cluster, store = cluster_on_both, cluster_on_both.database
    host = await cluster.player()
    await host.create_room("laomazi")
    giver, match = await shard_of(cluster, host), host.state["match"]

    def check(db):
        with db.begin_nested() as trial:
            taker = add_shard(db)
            with pytest.raises(Fenced), db.begin_nested():
                transfers.hand_over(db, giver.id, giver.epoch - 1, taker, [match])
            assert not transfers.hand_over(db, giver.id, giver.epoch, taker + 1, [match])
            assert transfers.hand_over(db, giver.id, giver.epoch, taker, [match])
            assert [read_shard(db, each).open_ids for each in (giver.id, taker)] == [[], []]
            assert not drop_empty_shard(db, taker)
            with pytest.raises(Fenced), db.begin_nested():
                transfers.collect(db, taker, 1)
            assert [[each.room_id for each in transfers.collect(db, taker, 0)] for _ in range(2)] == [[match], []]
            trial.rollback()

    await store.write(check)


async def test_a_gateway_finds_a_room_whose_old_shard_ended_without_a_word(cluster, monkeypatch):
    monkeypatch.setattr("gateway.sockets.hub._SESSIONS_A_SWEEP", 0)
    monkeypatch.setattr("gateway.sockets.router._SILENT_S", 1)
    async with table(cluster.urls) as clients:
        giver, taker = await shard_of(cluster, clients[0]), await another_shard(cluster)
        await play(clients, moves=1)
        cluster.network.loses = lambda sender, receiver, *_: (
            sender in (giver.actor_id, "presence") and "gateway" in receiver
        )
        await give(cluster, giver, taker)
        cluster.stop_supervisor("shards")
        cluster.fleet.kill(giver.actor_id)
        sessions = [session for gateway in cluster.gateways for session in gateway.hub.sessions.values()]
        await eventually(lambda: {session.seating.shard_id for session in sessions} == {taker.id})
        cluster.network.loses = loses(b"nothing of the kind")
        assert not await cluster.rows(schema.snapshots, schema.snapshots.c.shard_id != taker.id)
