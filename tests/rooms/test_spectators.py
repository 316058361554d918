"""R25: spectators see what every seat sees and no more, and the table sees them."""

import asyncio

import pytest

from cluster.bus import subjects
from engine.registry import GAMES
from tests.rooms.rig import closed, play_into_hand, record, refused
from tests.support.playing import play, table


def names(frames):
    return [[each["name"] for each in frame["spectators"]] for frame in frames if frame["t"] == "spectators"]


def public_part(state):
    own = ("t", "you", "seq", "ask", "legal", "deadline", "ack", "view", "events")
    shared = {key: value for key, value in state.items() if key not in own}
    return shared, [event for event in state["events"] if "to" not in event]


@pytest.mark.parametrize("game", GAMES)
async def test_a_spectator_gets_each_public_change_and_nothing_that_a_seat_lacks(cluster, game):
    spectator = await cluster.player("看客", 1)
    async with table(cluster.url, game, hands=2, spectators=True) as clients:
        await spectator.watch(clients[0].state["room"])
        seen, sent = record(spectator), [record(client) for client in clients]
        await play(clients, until=lambda state: state["hand"] == 2)
        await clients[0].send({"t": "talk", "text": "悄悄话"})
        if clients[0].state["phase"] != "closed":
            await cluster.end_room(clients[0].state["room"], charge=False)
        for client in clients:
            await client.until(lambda state: state["phase"] == "closed")
        await spectator.wait(lambda: spectator.watching["phase"] == "closed")

    assert {frame["t"] for frame in seen} == {"watching"}
    for frames in sent:
        public = [frame for frame in frames if frame["t"] == "state" and public_part(frame)[1]]
        assert [public_part(frame) for frame in public] == [public_part(frame) for frame in seen]
        for own, shown in zip(public, seen, strict=True):
            assert "hand" not in (shown["view"] or {}) and (shown["view"] or {}).items() <= (own["view"] or {}).items()
            assert not any("to" in event for event in shown["events"])
            assert not {"legal", "ask", "seq", "deadline"} & shown.keys()


async def test_it_is_off_by_default_and_a_spectator_can_do_nothing(cluster):
    spectator, other = await cluster.player("看客", 1), await cluster.player()
    assert await refused(spectator.watch(await other.create_room("laomazi"))) == "spectators_off"
    assert await refused(spectator.watch("*.>")) == "room_not_found"
    async with table(cluster.url, people=2, spectators=True) as clients:
        code, heard = clients[0].state["room"], record(clients[0])
        assert await refused(other.watch(code)) == "already_seated"
        await spectator.watch(code)
        for command in ({"t": "talk", "text": "出三万"}, {"t": "ready"}, {"t": "hint"}, {"t": "dissolve"}):
            assert await refused(spectator.send(command)) == "not_seated"
        await spectator.watch(None)
        await clients[0].wait(lambda: names(heard)[-2:] == [["看客"], []])

        await spectator.watch(code)
        told = record(spectator)
        await spectator.join(code)
        await spectator.wait(lambda: names(told)[-1:] == [[]])
        assert spectator.watching is None


async def test_fifty_watch_through_two_gateways_and_the_next_waits_for_a_place(cluster):
    crowd = [await cluster.player(f"s{number}", number % 2) for number in range(51)]
    async with table(cluster.url, people=1, spectators=True) as [host]:
        code, heard = host.state["room"], record(host)
        outcomes = await asyncio.gather(*(each.watch(code) for each in crowd), return_exceptions=True)
        [(late, why)] = [(each, why) for each, why in zip(crowd, outcomes, strict=True) if why is not None]
        assert why.code == "spectators_full"
        await host.wait(lambda: names(heard) and len(names(heard)[-1]) == 50)
        await next(each for each in crowd if each is not late).close()
        await host.wait(lambda: len(names(heard)[-1]) == 49)
        await late.watch(code)


async def test_watching_outlasts_lost_frames_and_a_failover_and_a_dead_gateways_spectators_go(cluster, monkeypatch):
    monkeypatch.setattr("gateway.sockets.watching._RENEW_EVERY_S", 0.1)
    spectator, gone = await cluster.player("看客"), await cluster.player("断线", 1)
    async with table(cluster.url, "baifen", spectators=True) as clients:
        state, heard = clients[0].state, record(clients[0])
        await spectator.watch(state["room"])
        await cluster.fail_over(clients[0])
        cluster.network.loses = lambda _sender, _receiver, to, _payload: to == subjects.spectators(state["match"])
        await play_into_hand(clients, 1)
        await spectator.wait(lambda: spectator.watching["phase"] == "playing")

        monkeypatch.setattr("actors.room.onlookers._FORGOTTEN_AFTER_S", 1)
        await gone.watch(state["room"])
        cluster.buses["gateway-1"].disconnect()
        await clients[0].wait(lambda: "断线" in str(names(heard)) and names(heard)[-1] == ["看客"])
        await cluster.end_room(state["room"], charge=False)
        await closed(clients, "operator")
        await spectator.wait(lambda: spectator.watching is None)
