"""Votes and clocks through the supervisors, whichever part dies meanwhile."""

import asyncio

import pytest

from cluster.bus import subjects
from cluster.messages.shard import OfferCommands
from cluster.messages.supervisors import MoveShard
from cluster.store import schema
from cluster.store.rooms import listing
from engine.room.commands import Evict
from tests.engine.room.rig import DISCARD_3M, TWO_WINNERS, stack_huashui
from tests.rooms.rig import (
    all_see,
    closed,
    events,
    match_of,
    online,
    play_into_hand,
    purse,
    record,
    refused,
)
from tests.support.playing import play, table
from tests.support.real_cluster import eventually


async def test_a_vote_keeps_its_deadline_when_its_actor_and_its_supervisor_die(cluster):
    async with table(cluster.urls, hands=8) as clients:
        await play_into_hand(clients, 1)
        vote = (await clients[1].send({"t": "dissolve"}))["vote"]
        cluster.skip(200)
        cluster.stop_supervisor("votes")
        await cluster.fail_over(clients[0])
        await play(clients, moves=2)
        assert [client.state["vote"] for client in clients] == [vote] * 3

        cluster.skip(100)
        cluster.start_supervisor("votes")
        await closed(clients, "dissolved")


async def test_a_refusal_ends_a_vote_though_all_word_of_it_is_lost_at_first(cluster):
    lost = []

    def loses(sender, _, subject, payload):
        first_verdict = sender == "votes" and b"verdict" in payload and not lost
        lost.extend([payload] * first_verdict)
        return first_verdict or subject == subjects.VOTE_SUPERVISOR

    cluster.network.loses = loses
    async with table(cluster.urls) as clients:
        await play_into_hand(clients, 1)
        await clients[0].send({"t": "dissolve"})
        await clients[1].send({"t": "vote", "vote": 1, "agree": False})
        await clients[0].until(lambda state: state["vote"] is None)
        assert lost
        cluster.skip(30)
        assert (await clients[0].send({"t": "dissolve"}))["vote"]["id"] == 2


async def test_a_person_among_bots_dissolves_alone(cluster):
    async with table(cluster.urls, "baifen", people=1) as [owner]:
        while None in owner.state["seats"]:
            await owner.send({"t": "add_bot"})
        await owner.ready()
        await owner.send({"t": "dissolve"})
        assert (await closed([owner], "dissolved"))["paid"] == [0] * 4


@pytest.mark.parametrize("dropped", [1, 0], ids=["a voter", "the proposer"])
async def test_vote_with_a_seat_dropped_and_the_shard_moved(start_cluster, dropped):
    cluster = await start_cluster(nodes=2, stall_s=10_000)
    async with table(cluster.urls, "baifen") as clients:
        await play_into_hand(clients, 1)
        watcher, frames = clients[3], record(clients[3])
        await clients[0].send({"t": "dissolve"})
        await clients[dropped].close()
        await watcher.until(lambda state: not online(state)[dropped])
        cluster.skip(200)
        for seat in (2, 3):
            await clients[seat].close()
            await clients[1 - dropped].until(lambda state, seat=seat: not online(state)[seat])
            await cluster.keep(clients[seat])
            await clients[1 - dropped].until(lambda state, seat=seat: online(state)[seat])

        code = watcher.state["room"]
        owner, room = await cluster.actor_of(code), await cluster.database.read(listing.open_room, code)
        await cluster.call(subjects.SHARD_SUPERVISOR, MoveShard(room["shard_id"]))
        await eventually(lambda: owner not in cluster.fleet.running)
        await watcher.send({"t": "talk", "emoji": "👋"})
        cluster.skip(100)
        state = await watcher.until(lambda state: state["vote"]["answers"][1])
        assert (state["phase"], state["vote"]["answers"]) == ("playing", [True, True, None, None])

        await cluster.fail_over(watcher)
        await clients[2].send({"t": "vote", "vote": 1, "agree": False})
        assert (await watcher.until(lambda state: state["vote"] is None))["phase"] == "playing"
        assert [event["seat"] for event in events(frames, "vote_answered")] == [1, 2]


@pytest.mark.parametrize("away_s", [50, 59.999, 60, 61])
async def test_deadline_a_guest_returns_around_the_minute_of_grace(cluster, away_s):
    """The clock stands still, so that the return falls on the very moment."""
    stopped_at = cluster.now()
    cluster.stop_clock(stopped_at)
    async with table(cluster.urls, pay="split") as (owner, guest, other):
        code, frames = owner.state["room"], record(guest)
        await guest.close()
        await owner.until(lambda state: online(state) == [True, False, True])
        cluster.stop_clock(stopped_at + away_s)
        if away_s > 60:
            await owner.until(lambda state: state["seats"][1] is None)
        returning = asyncio.ensure_future(cluster.keep(guest))
        evicting = cluster.call_room(code, lambda room_id: OfferCommands([(room_id, Evict(player=guest.player_id))]))
        await asyncio.gather(returning, evicting)

        seated = (await owner.until(lambda state: online(state)[1] is not False))["seats"][1] is not None
        assert seated == (away_s < 60) or away_s == 60
        await all_see(
            [other, guest] if seated else [other], lambda state: online(state) == [True, seated or None, True]
        )
        if not seated:
            await eventually(lambda: {"t": "left", "room": code, "reason": "offline"} in frames)
        me = await guest.request("GET", "/me")
        assert (me["room"], me["held"], bool(guest.state)) == ((code, 1, True) if seated else (None, 0, False))


async def test_the_grace_outlives_the_actor_and_the_presence_supervisor(cluster):
    async with table(cluster.urls) as (owner, guest, _):
        await guest.close()
        await owner.until(lambda state: not online(state)[1])
        cluster.skip(30)
        cluster.stop_supervisor("presence")
        await cluster.fail_over(owner)
        cluster.skip(30)
        cluster.start_supervisor("presence")
        await owner.until(lambda state: online(state) == [True, None, True])


async def test_a_setting_keeps_offline_guests(start_cluster):
    cluster = await start_cluster(keep_offline_guests=True)
    async with table(cluster.urls) as (owner, guest, _):
        await guest.close()
        await owner.until(lambda state: not online(state)[1])
        cluster.skip(3600)
        assert online(await closed([owner], "expired")) == [True, False, True]


async def test_deadline_play_starts_a_second_before_the_hour_and_another_room_does_not(cluster):
    created_at = cluster.now()
    cluster.stop_clock(created_at)
    async with table(cluster.urls, pay="split") as started, table(cluster.urls, pay="split") as unstarted:
        cluster.stop_clock(created_at + 3599)
        await play_into_hand(started, 1)
        await cluster.fail_over(unstarted[0])
        cluster.start_supervisor("votes")
        assert unstarted[0].state["phase"] == "waiting"

        cluster.stop_clock(created_at + 3600)
        await closed(unstarted, "expired")
        assert [await purse(client) for client in unstarted] == [(20, 0)] * 3
        assert await refused(unstarted[1].join(unstarted[1].state["room"])) == "room_not_found"
        [row] = await cluster.rows(schema.rooms, schema.rooms.c.id == started[0].state["match"])
        assert row.due_at is None
        await play(started)
        await closed(started, "finished")


async def test_a_timed_choice_runs_out_also_after_a_failover(monkeypatch, start_cluster):
    stack_huashui(monkeypatch, *TWO_WINNERS)
    cluster = await start_cluster(claim_clock_s=0.1)
    cluster.stop_clock(stopped_at := cluster.now())
    async with table(cluster.urls, "huashui") as clients:
        await play_into_hand(clients, 1)
        await clients[0].move(DISCARD_3M)
        await clients[1].move((await clients[1].until(lambda state: state["legal"]))["legal"][0])
        assert (await clients[2].until(lambda state: state["legal"]))["deadline"] == stopped_at + 0.1
        await cluster.fail_over(clients[0])

        cluster.stop_clock(None)
        await all_see(clients, lambda state: state["phase"] == "between")
        [hand] = (await match_of(clients[0]))["hands"]
        assert hand["moves"][-1] == {"seat": 2, "do": "pass"}
