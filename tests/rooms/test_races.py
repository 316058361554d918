"""Commands that arrive together, twice, or after their room is gone."""

import asyncio

import pytest

from cluster.store import schema
from deploy.client import Refused
from tests.engine.room.rig import DISCARD_3M, WINNER_AND_PUNG, stack_huashui
from tests.rooms.rig import all_see, closed, events, http, match_of, move_of, play_into_hand, purse, refused, statement
from tests.support.playing import first_of, play, stored_moves, table
from tests.support.real_cluster import eventually


def admits(transaction):
    return transaction.changes is not None and transaction.changes.admissions


async def test_race_four_guests_join_three_free_seats_while_the_store_is_slow(cluster_on_both):
    cluster, asked = cluster_on_both, []
    owner = await cluster.player()
    code = await owner.create_room("baifen", pay="split")
    guests = [await cluster.player(gateway=index % 2) for index in range(4)]
    cluster.network.loses = lambda sender, receiver, subject, payload: asked.append(payload)
    gate = cluster.hold_back(admits)

    joining = asyncio.gather(*(guest.join(code) for guest in guests), return_exceptions=True)
    await eventually(lambda: sum(b'"t":"join"' in payload for payload in asked) >= 4)
    gate.opened.set()
    seats = [seat.code if isinstance(seat, Refused) else seat for seat in await joining]

    assert sorted(seats, key=str) == [1, 2, 3, "room_full"]
    roster = (await owner.until(lambda state: None not in state["seats"]))["seats"]
    for guest, seat in zip(guests, seats, strict=True):
        assert await purse(guest) == (20, seat != "room_full")
        assert seat == "room_full" or roster[seat]["player"] == guest.player_id


@pytest.mark.parametrize("order", [(1, 2), (2, 1)], ids=["win first", "pung first"])
async def test_race_two_seats_claim_one_discard_from_the_same_frame(monkeypatch, cluster, order):
    stack_huashui(monkeypatch, *WINNER_AND_PUNG)
    async with table(cluster.urls, "huashui") as clients:
        await play_into_hand(clients, 1)
        await clients[0].move(DISCARD_3M)
        offered = dict(zip((1, 2), await all_see(clients[1:3], lambda state: state["legal"]), strict=True))
        assert [state["legal"][0]["do"] for state in offered.values()] == ["win", "pung"]

        answers = {}
        for seat in order:
            claim = {"t": "move", "ask": offered[seat]["ask"], "move": offered[seat]["legal"][0]}
            [answers[seat]] = await asyncio.gather(clients[seat].send(claim), return_exceptions=True)

        assert answers[1]["phase"] == "between" or answers[2]["phase"] == "between"
        assert not isinstance(answers[2], Exception) or answers[2].code == "stale"
        [hand] = (await match_of(clients[0]))["hands"]
        assert [score > 0 for score in hand["result"]["scores"]] == [False, True, False, False]


@pytest.mark.parametrize("ids", [("a", "a"), ("a", "b")], ids=["one id", "two ids"])
async def test_race_every_seat_sends_ready_twice_at_once(cluster, ids):
    async with table(cluster.urls, hands=2) as clients:
        sockets = [await cluster.socket(client.token, index % 2) for index, client in enumerate(clients)]
    for socket in sockets:
        await socket.state()

    await asyncio.gather(*(socket.send({"t": "ready", "id": each}) for socket in sockets for each in ids))
    for socket in sockets:
        await socket.state(lambda state: state["phase"] == "playing")
        await socket.ask({"t": "talk", "id": "last", "emoji": "👋"})
        dealt = [frame for frame in socket.frames if frame.get("phase") == "playing"]
        assert {frame["ack"] for frame in socket.frames if "ack" in frame} == {*ids, "last"}
        assert len(events(socket.frames, "hand_started")) == len({str(frame["view"]) for frame in dealt}) == 1
        assert not any(seat["ready"] for seat in dealt[-1]["seats"])


@pytest.mark.parametrize("first", ["the join", "the disbanding"])
async def test_race_the_owner_disbands_while_a_guest_is_joining(cluster_on_both, first):
    cluster, sent = cluster_on_both, []
    owner, guest = await cluster.player(), await cluster.player(gateway=1)
    code = await owner.create_room("laomazi", pay="split")
    cluster.network.loses = lambda sender, receiver, subject, payload: sent.append(payload)
    gate = cluster.hold_back(admits if first == "the join" else lambda each: each.changes and each.changes.closed)

    steps = [lambda: guest.request("POST", f"/rooms/{code}/join"), lambda: owner.send({"t": "dissolve"})]
    under_way = []
    for step in steps if first == "the join" else reversed(steps):
        under_way.append(asyncio.ensure_future(step()))
        await gate.reached.wait()
    await eventually(lambda: all(word in b"".join(sent) for word in (b'"t":"join"', b'"t":"dissolve"')))
    gate.opened.set()
    outcomes = await asyncio.gather(*under_way, return_exceptions=True)

    if first == "the join":
        assert outcomes[0] == {"seat": 1}
        await closed([guest], "disbanded")
    else:
        assert outcomes[1].code == "room_not_found"
    await closed([owner], "disbanded")
    assert await refused(guest.request("GET", f"/rooms/{code}")) == "room_not_found"
    for player in (owner, guest):
        assert await purse(player) == (20, 0)
        await player.create_room("laomazi")


async def test_a_join_learns_that_its_room_closed_though_the_shard_no_longer_answers(cluster):
    owner, guest, lost = await cluster.player(), await cluster.player(), asyncio.Event()
    code = await owner.create_room("laomazi")
    cluster.network.loses = lambda sender, receiver, subject, payload: b'"t":"join"' in payload and not lost.set()
    joining = asyncio.ensure_future(http("POST", cluster.url, f"/rooms/{code}/join", guest.token))
    await lost.wait()
    await owner.send({"t": "dissolve"})
    assert (await joining)[0] == 404


async def test_a_command_sent_again_after_a_failover_is_acknowledged_and_not_applied(cluster):
    async with table(cluster.urls) as clients:
        await play_into_hand(clients, 1)
        mover = await first_of(clients, lambda state: state["legal"])
        command, seat = move_of(mover.state, "once"), mover.state["you"]
        answer = await mover.send(command)
        await cluster.fail_over(mover)
        await mover.close()
        mover.url = cluster.urls[1 - seat % 2]
        await cluster.keep(mover)

        assert (await mover.send(command))["view"] == answer["view"]
        made = [{"seat": seat, **command["move"]}, *await play(clients)]
        assert await stored_moves(mover) == made


async def test_a_command_sent_again_after_its_room_closed_or_was_left_touches_no_other_seat(cluster):
    async with table(cluster.urls, people=2) as (owner, guest):
        code = owner.state["room"]
    leave, disband = {"t": "leave", "id": "go"}, {"t": "dissolve", "id": "end"}

    await (await cluster.socket(guest.token)).ask(leave)
    again = await cluster.socket(guest.token, gateway=1)
    assert await again.ask(leave) == {"t": "left", "room": code, "reason": "left", "ack": "go"}
    await guest.join(code)
    await again.state()
    assert (await again.ask(leave))["you"] == 1

    await (await cluster.socket(owner.token)).ask(disband)
    again = await cluster.socket(owner.token, gateway=1)
    assert (await again.ask(disband))["reason"] == "disbanded"
    assert (await again.ask({"t": "ready", "id": "new", "room": code}))["code"] == "stale"
    await owner.create_room("laomazi")
    await again.state(lambda state: state["phase"] == "waiting")
    assert (await again.ask(disband))["phase"] == "waiting"
    assert await statement(owner) == [("grant", 20), ("hold", 3), ("release", 3), ("hold", 3)]


async def test_a_match_is_whole_though_the_bus_loses_a_command_a_frame_and_the_settlement(cluster):
    to_lose = {"commands": b'"t":"move"', "frames": b'"phase":"playing"', ".frames": b'"phase":"closed"'}

    def loses(sender, receiver, subject, payload):
        kind = next((kind for kind, word in to_lose.items() if subject.endswith(kind) and word in payload), None)
        return kind and to_lose.pop(kind)

    async with table(cluster.urls) as clients:
        cluster.network.loses = loses
        made = await play(clients)
        await closed(clients, "finished")
        assert (to_lose, await stored_moves(clients[0])) == ({}, made)


async def test_twin_a_shard_frozen_during_a_create_thaws_after_the_retry(start_cluster, database_url):
    cluster, thaw, frozen = await start_cluster(database=database_url, dead_after_s=1), asyncio.Event(), []

    async def write_after_the_thaw(transaction):
        await thaw.wait()
        return await transaction.run()

    async def freeze(transaction):
        if not admits(transaction):
            return await transaction.run()
        cluster.stop_meddling()
        cluster.buses[transaction.part].disconnect()
        # Ending the actor does not call back a write that it has already sent.
        frozen.append(asyncio.ensure_future(write_after_the_thaw(transaction)))
        return await asyncio.shield(frozen[0])

    owner = await cluster.player()
    cluster.meddle = freeze
    code = await owner.create_room("laomazi")
    thaw.set()
    await asyncio.gather(*frozen, return_exceptions=True)

    assert frozen and [room.code for room in await cluster.rows(schema.rooms)] == [code]
    assert await statement(owner) == [("grant", 20), ("hold", 3)]
    assert (await owner.ready())["seats"][0]["ready"]


async def test_a_code_that_an_open_room_has_is_not_given_again(cluster, monkeypatch):
    draws = iter([111111] * 21 + [222222] * 19 + [111111] * 20)
    monkeypatch.setattr("random.SystemRandom.randrange", lambda *_: next(draws))
    owners = [await cluster.player() for _ in range(2)]
    assert [await owner.create_room("laomazi") for owner in owners] == ["111111", "222222"]
    await owners[0].send({"t": "leave"})
    first = owners[0].state["match"]
    assert await owners[0].create_room("laomazi") == "111111"
    assert (owners[0].state["phase"], owners[0].state["match"] != first) == ("waiting", True)
