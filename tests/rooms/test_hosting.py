"""What keeps a table from being held hostage, through the routes and sockets."""

import asyncio

import pytest

from cluster.store.db.database import StoreUnavailable
from engine.room.kinds import KINDS
from tests.rooms.rig import all_see, closed, http, play_into_hand, purse, record, refused
from tests.support.playing import play, table
from tests.support.real_cluster import eventually


async def test_a_seat_that_never_moves_and_refuses_every_vote_is_outlasted(cluster_on_both):
    async with table(cluster_on_both.urls) as clients:
        await play_into_hand(clients, 1)
        staller, proposer, other = sorted(clients, key=lambda client: not client.state["legal"])
        await proposer.send({"t": "dissolve"})
        await staller.send({"t": "vote", "vote": 1, "agree": False})
        await proposer.until(lambda state: state["vote"] is None)

        cluster_on_both.skip(300)
        await cluster_on_both.fail_over(proposer)
        await proposer.send({"t": "dissolve"})
        assert await refused(staller.send({"t": "vote", "vote": 2, "agree": False})) == "stalling"
        await other.send({"t": "vote", "vote": 2, "agree": True})
        await closed(clients, "dissolved")
        assert await purse(clients[0]) == (20, 0)


async def test_a_removed_guest_is_told_and_cannot_return(cluster_on_both):
    async with table(cluster_on_both.urls, people=2, pay="split") as [host, guest]:
        code, frames = host.state["room"], record(guest)
        assert await refused(guest.kick(0)) == await refused(guest.disband()) == "not_owner"
        await host.kick(1)
        await eventually(lambda: {"t": "left", "room": code, "reason": "kicked"} in frames)
        assert await purse(guest) == (20, 0)

        await cluster_on_both.fail_over(host)
        status, body = await http("POST", cluster_on_both.url, f"/rooms/{code}/join", guest.token)
        assert (status, body["error"]["code"]) == (403, "kicked")
        await host.disband()
        await closed([host], "disbanded")
        assert await purse(host) == (20, 0)


async def test_a_guest_who_was_removed_while_away_is_told_on_returning(cluster):
    async with table(cluster.urls, people=2) as [host, guest]:
        await guest.close()
        await host.until(lambda state: state["seats"][1] and not state["seats"][1]["online"])
        await host.kick(1)
        socket = await cluster.socket(guest.token)
        assert (await socket.next(lambda frame: frame["t"] == "left"))["reason"] == "kicked"


async def test_a_repeated_kick_or_disband_has_one_effect_even_if_its_commit_was_unconfirmed(cluster_on_both):
    cluster = cluster_on_both

    async def lose_the_confirmation(transaction):
        result = await transaction.run()
        if transaction.changes and transaction.changes.requests:
            cluster.stop_meddling()
            raise StoreUnavailable("the connection broke")
        return result

    async def post(verb, gateway):
        path = f"/rooms/{host.state['room']}/{verb}"
        return await http("POST", cluster.urls[gateway], path, host.token, verb, json={"seat": 1})

    async with table(cluster.urls, people=1) as [host]:
        await host.send({"t": "add_bot"})
        cluster.meddle = lose_the_confirmation
        assert await post("kick", 0) == (200, {})
        await host.until(lambda state: state["seats"][1] is None)
        await host.send({"t": "add_bot"})
        assert await post("kick", 1) == (200, {})
        assert (await host.ready())["seats"][1]["bot"]

        assert await asyncio.gather(post("disband", 0), post("disband", 1)) == [(200, {})] * 2
        assert await post("disband", 0) == (200, {})


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        ({}, (400, "bad_request")),
        ({"seat": True}, (400, "bad_request")),
        ({"seat": -1}, (400, "bad_request")),
        ({"seat": 0}, (409, "cannot_kick_host")),
        ({"seat": 9}, (409, "seat_empty")),
        ({"seat": 1, "player": "somebody-else"}, (409, "stale")),
        ({"seat": 1, "kept": True}, (409, "stale")),
        ({"seat": 2, "kept": True}, (409, "seat_empty")),
    ],
)
async def test_a_kick_that_names_no_guest_is_refused(cluster, body, answer):
    async with table(cluster.urls, people=2) as [host, _]:
        status, told = await http("POST", cluster.url, f"/rooms/{host.state['room']}/kick", host.token, json=body)
        assert (status, told["error"]["code"]) == answer


async def test_namesakes_differ_at_the_table_and_in_the_invitation(cluster):
    host, guest = await cluster.player("小李"), await cluster.player("小李")
    await guest.join(code := await host.create_room("laomazi"))
    for shown in (guest.state, await guest.request("GET", f"/rooms/{code}")):
        assert [seat and seat["name"] for seat in shown["seats"]] == ["小李", "小李(2)", None]
    assert await refused(guest.request("POST", "/me/name", {"name": "\u2065"})) == "bad_name"


async def test_a_room_without_hints_says_so_and_gives_no_advice(cluster_on_both):
    async with table(cluster_on_both.urls, hints=False) as clients:
        assert (await clients[0].request("GET", f"/rooms/{clients[0].state['room']}"))["hints"] is False
        await play_into_hand(clients, 1)
        await cluster_on_both.fail_over(clients[0])
        await all_see(clients, lambda state: state["hints"] is False)
        assert {await refused(client.send({"t": "hint"})) for client in clients} == {"hints_off"}


async def test_none_of_this_is_offered_while_a_live_process_lacks_it(cluster, monkeypatch):
    async with table(cluster.urls, hands=1) as played, table(cluster.urls, people=2) as [host, _]:
        await play(played)
        await closed(played, "finished")
        with monkeypatch.context() as older:
            older.setattr("engine.room.capabilities.FEATURES", ())
            older.delitem(KINDS, "kick")
            older.delitem(KINDS, "disband")
            cluster.start_supervisor("presence")
            await eventually(lambda: not any(gateway.offers("command:kick") for gateway in cluster.gateways))

        for attempt in (
            host.kick(1),
            host.disband(),
            played[0].rematch(),
            played[0].create_room("baifen", hints=False),
        ):
            assert await refused(attempt) == "unsupported"


async def test_too_few_cards_names_the_price_and_the_balance_and_a_grant_reaches_the_socket(cluster):
    poor = await cluster.player(gateway=1, cards=2)
    frames, create = record(poor), {"game": "laomazi", "hands": 16}
    for _ in range(2):
        error = (await http("POST", cluster.url, "/rooms", poor.token, "one key", json=create))[1]["error"]
        assert (error["code"], error["price"], error["balance"]) == ("insufficient_cards", 6, 2)

    for amount, cards in ((5, 7), (-1, 6)):
        await cluster.admin.request("POST", f"/admin/players/{poor.player_id}/cards", {"amount": amount, "reason": "x"})
        await eventually(lambda cards=cards: frames[-1:] == [{"t": "balance", "cards": cards, "held": 0}])
