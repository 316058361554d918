"""Steps cut short, rooms that break, and a database that goes away."""

import asyncio

import pytest
from sqlalchemy import update

from cluster.audit import audit
from cluster.messages.shard import InspectRoom
from cluster.store import schema
from cluster.store.db.database import StoreUnavailable
from engine.baifen.hand import BaifenHand
from engine.registry import GAMES
from tests.rooms.rig import (
    all_see,
    closed,
    dissolve,
    http,
    match_of,
    online,
    play_into_hand,
    purse,
    record,
    refused,
    statement,
)
from tests.support.playing import first_of, play, stored_moves, table
from tests.support.real_cluster import eventually

STEPS = {
    "creating": lambda changes: any(admission.codes for admission in changes.admissions),
    "joining": lambda changes: any(not admission.codes for admission in changes.admissions),
    "settling": lambda changes: changes.hands and not changes.closed,
    "closing": lambda changes: changes.closed,
}


@pytest.mark.parametrize("committed", [False, True], ids=["before the commit", "after the commit"])
@pytest.mark.parametrize("killed", [True, False], ids=["the actor is killed", "the connection breaks"])
async def test_half_done_at_each_step_of_creating_joining_settling_and_closing(cluster, killed, committed):
    steps, faults = dict(STEPS), []

    async def cut_short(transaction):
        step = next((step for step, is_it in steps.items() if transaction.changes and is_it(transaction.changes)), None)
        if step is None:
            return await transaction.run()
        del steps[step]
        if committed:
            await transaction.run()
        faults.extend(await cluster.database.read(audit))
        if killed:
            cluster.fleet.kill(transaction.part)
            await asyncio.Event().wait()
        raise StoreUnavailable("the connection broke")

    cluster.meddle = cut_short
    async with table(cluster.urls, hands=2, pay="split") as clients:
        made = await play(clients)
        await closed(clients, "finished")

        assert (steps, faults, len(await cluster.rows(schema.rooms))) == ({}, [], 1)
        assert await stored_moves(clients[0]) == made
        for client in clients:
            assert await statement(client) == [("grant", 20), ("hold", 1), ("charge", 1)]


async def test_stuck_one_room_throws_one_is_left_for_a_day_and_their_neighbour_plays_on(
    start_cluster, monkeypatch, caplog
):
    cluster = await start_cluster(actors_per_node=1)
    async with (
        table(cluster.urls, "baifen") as broken,
        table(cluster.urls, hands=2) as left,
        table(cluster.urls) as neighbours,
    ):
        for clients, hand in ((broken, 1), (left, 2), (neighbours, 1)):
            await play_into_hand(clients, hand)
        assert len({room.shard_id for room in await cluster.rows(schema.rooms)}) == 1
        apply = BaifenHand._apply

        def throw_half_way(hand, seat, move):
            apply(hand, seat, move)
            raise KeyError("a hidden card")

        mover = await first_of(broken, lambda state: state["legal"])
        with monkeypatch.context() as patch:
            patch.setattr(BaifenHand, "_apply", throw_half_way)
            assert await refused(mover.move(mover.state["legal"][0])) == "room_fault"
        for client in left:
            await client.close()
        await eventually(lambda: cluster.rows(schema.rooms, schema.rooms.c.due_at.is_not(None)))
        cluster.skip(86400)
        [ended] = await eventually(lambda: cluster.rows(schema.rooms, schema.rooms.c.closed_at.is_not(None)))

        assert (ended.id, ended.reason, await purse(left[0])) == (left[0].state["match"], "abandoned", (17, 0))
        [flagged] = await cluster.rows(schema.rooms, schema.rooms.c.flag.is_not(None))
        assert flagged.id == mover.state["match"] and "KeyError" in flagged.flag
        assert "hidden card" not in flagged.flag + caplog.text
        for clients in (neighbours, broken):
            made = await play(clients)
            assert await stored_moves(clients[0]) == made


async def spoil_snapshot(cluster, client, spoil):
    """With the room's actor dead, so that no newer snapshot takes its place."""
    snapshots, before = schema.snapshots, client.state
    its_row = snapshots.c.room_id == before["match"]
    cluster.stop_supervisor("shards")
    cluster.fleet.kill(await cluster.actor_of(before["room"]))
    # Behind any commit that was under way.
    await cluster.database.write(lambda db: None)
    [row] = await cluster.rows(snapshots, its_row)
    await cluster.change(update(snapshots).where(its_row).values(state=spoil(row.state)))
    cluster.start_supervisor("shards")
    return row.state


@pytest.mark.parametrize(("hand", "charge", "cards"), [(2, True, 19), (2, False, 20), (1, True, 20)])
async def test_a_room_that_cannot_be_rebuilt_is_set_aside_alone_until_the_operator_ends_it(
    start_cluster, hand, charge, cards
):
    cluster = await start_cluster(actors_per_node=1)
    async with table(cluster.urls, hands=8, pay="split") as clients, table(cluster.urls) as neighbours:
        await play_into_hand(clients, hand)
        before = clients[0].state
        await spoil_snapshot(cluster, clients[0], lambda state: state[:-20])

        assert await refused(clients[0].send({"t": "dissolve"})) == "room_fault"
        assert (await cluster.call_room(before["room"], InspectRoom))["set_aside"]
        [fault] = await cluster.database.read(audit)
        assert before["room"] in fault and "cannot be rebuilt" in fault
        await play(neighbours)
        await closed(neighbours, "finished")

        await cluster.end_room(before["room"], charge)
        last = await closed(clients, "operator")
        assert last["seq"] > before["seq"]
        assert [seat["score"] for seat in last["seats"]] == [seat["score"] for seat in before["seats"]]
        assert [await purse(client) for client in clients] == [(cards, 0)] * 3
        assert len((await match_of(clients[0]))["hands"]) == hand - 1
        assert (await cluster.rows(schema.rooms, schema.rooms.c.id == before["match"]))[0].started


async def test_a_room_set_aside_plays_on_with_no_move_lost_once_it_can_be_rebuilt(cluster):
    async with table(cluster.urls) as clients:
        made = await play(clients, moves=4)
        sound = await spoil_snapshot(cluster, clients[0], lambda _: b"{}")
        assert await refused(clients[0].send({"t": "dissolve"})) == "room_fault"
        await eventually(lambda: cluster.rows(schema.snapshots, schema.snapshots.c.stranded.is_not(None)))

        await spoil_snapshot(cluster, clients[0], lambda _: sound)
        made += await play(clients)
        assert await stored_moves(clients[0]) == made


async def test_a_room_whose_set_aside_entries_are_damaged_fails_alone_and_the_journal_mends_it(start_cluster):
    cluster = await start_cluster(actors_per_node=1)
    async with table(cluster.urls) as clients, table(cluster.urls, people=1) as [neighbour]:
        made = await play(clients, moves=1)
        its_row = schema.snapshots.c.room_id == clients[0].state["match"]
        await cluster.change(update(schema.snapshots).where(its_row).values(stranded=b"[["))
        await cluster.fail_over(neighbour)
        assert await refused(clients[0].send({"t": "dissolve"})) == "room_fault"

        await cluster.fail_over(neighbour)
        made += await play(clients)
        assert await stored_moves(clients[0]) == made


async def test_a_room_whose_last_move_is_in_a_damaged_batch_is_set_aside_and_does_not_go_back(start_cluster):
    cluster = await start_cluster(actors_per_node=1)
    async with table(cluster.urls) as clients, table(cluster.urls, people=1) as [neighbour]:
        await play(clients, moves=1)
        rows = await cluster.database.read(lambda db: db.execute(schema.journal.select()).all())
        [row] = [row for row in rows if b'"t":"move"' in row.entries]
        rewrite = update(schema.journal).where(schema.journal.c.batch == row.batch)
        await cluster.change(rewrite.values(entries=row.entries[:-9]))
        await cluster.fail_over(neighbour)

        assert await refused(clients[0].send({"t": "dissolve"})) == "room_fault"
        assert (await neighbour.ready())["t"] == "state"
        await cluster.admin.request("POST", f"/admin/rooms/{clients[0].state['match']}/end", {"charge": False})
        await cluster.change(rewrite.values(entries=row.entries))


async def test_rooms_wait_for_the_database_players_are_told_and_the_clocks_start_afresh(start_cluster):
    cluster = await start_cluster(outage_s=0.1)

    async def away(_):
        raise StoreUnavailable("connection refused")

    async with table(cluster.urls) as clients:
        made = await play(clients, moves=2)
        await clients[0].send({"t": "dissolve"})
        mover = await first_of(clients, lambda state: state["legal"])
        frames = [record(client) for client in clients]
        cluster.meddle = away
        moving = asyncio.ensure_future(play(clients, moves=1))
        await eventually(lambda: all({"t": "notice", "code": "paused"} in each for each in frames))
        status, body = await http("POST", cluster.url, "/players", json={"name": "小李"})
        assert (status, body["error"]["code"], moving.done()) == (503, "unavailable", False)
        cluster.skip(1000)
        back_at = cluster.now()

        cluster.stop_meddling()
        made += await moving
        assert min(filter(None, mover.state["vote"]["deadlines"])) >= back_at + 300
        await all_see(clients, lambda state: all(online(state)))
        made += await play(clients)
        assert (mover.state["reason"], await stored_moves(mover)) == ("finished", made)


async def test_no_seat_sees_a_move_before_it_is_committed(cluster):
    async with table(cluster.urls) as clients:
        await play_into_hand(clients, 1)
        before, beats = [client.state["seq"] for client in clients], []
        gate = cluster.hold_back(lambda transaction: transaction.changes and transaction.changes.entries)
        moving = asyncio.ensure_future(play(clients, moves=1))
        await gate.reached.wait()
        idle = next(client for client in clients if not client.state["legal"])
        returning = await cluster.socket(idle.token)
        cluster.network.loses = lambda sender, receiver, subject, payload: beats.append(subject)
        await eventually(lambda: any(subject.endswith(".frames") for subject in beats))
        await returning.ask({"t": "ping", "id": "p"})

        assert [client.state["seq"] for client in clients] == before
        assert "state" not in [frame["t"] for frame in returning.frames]
        moving.cancel()
        await asyncio.wait([moving])
        gate.opened.set()
        assert (await returning.state())["seq"] > idle.state["seq"]


@pytest.mark.parametrize("game", GAMES)
async def test_sums_each_game_dissolved_in_each_phase_matches_its_history(cluster, game):
    for phase, hand in (("waiting", 1), ("playing", 1), ("between", 2), ("playing", 2)):
        async with table(cluster.urls, game, hands=8) as clients:

            def reached(state, wanted=(phase, hand)):
                return (state["phase"], state["hand"]) == wanted

            await play(clients, until=reached)
            await all_see(clients, reached)
            last = await (dissolve(clients) if phase != "waiting" else clients[0].send({"t": "dissolve"}))

            match, scores = await match_of(clients[-1]), [seat["score"] for seat in last["seats"]]
            stake = GAMES[game].stake(match["options"])
            played = [[score * stake for score in each["result"]["scores"]] for each in match["hands"]]
            assert (sum(scores), match["totals"], played) == (0, scores, [scores] * (hand - 1))
            assert match["voided"] == (last["revealed"] if phase == "playing" else None)
            assert sum(last["paid"]) == len(clients) * (hand - 1) == 20 - (await purse(clients[0]))[0]
