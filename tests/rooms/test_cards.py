"""Room cards: what is held, charged and released, and the statement that says so."""

import asyncio

import pytest

from tests.rooms.rig import closed, dissolve, http, play_into_hand, purse, refused, statement
from tests.support.playing import play, table


@pytest.mark.parametrize(("pay", "shares"), [("owner", [3, 0, 0]), ("split", [1, 1, 1])])
async def test_the_price_is_held_from_the_start_and_charged_at_the_end(cluster_on_both, pay, shares):
    async with table(cluster_on_both.urls, hands=2, pay=pay) as clients:
        await play_into_hand(clients, 2)
        assert [await purse(client) for client in clients] == [(20, share) for share in shares]
        await play(clients)

        assert (await closed(clients, "finished"))["paid"] == shares
        for client, share in zip(clients, shares, strict=True):
            assert await purse(client) == (20 - share, 0)
            assert await statement(client) == [("grant", 20), *([("hold", share), ("charge", share)] if share else [])]


@pytest.mark.parametrize(("hand", "last_entry", "cards"), [(1, "release", 20), (2, "charge", 18)])
async def test_a_dissolved_room_is_free_only_in_its_first_hand(cluster, hand, last_entry, cards):
    async with table(cluster.urls, hands=16, pay="split") as clients:
        await play_into_hand(clients, hand)
        await dissolve(clients)
        for client in clients:
            assert (await purse(client), (await statement(client))[-1]) == ((cards, 0), (last_entry, 2))


@pytest.mark.parametrize(("charge", "cards"), [(True, 17), (False, 20)])
async def test_an_operator_ends_a_room_with_or_without_charging(cluster, charge, cards):
    async with table(cluster.urls, hands=2) as clients:
        await play_into_hand(clients, 2)
        await cluster.end_room(clients[0].state["room"], charge)
        await closed(clients, "operator")
        assert await purse(clients[0]) == (cards, 0)


async def test_who_cannot_pay_cannot_create_or_join(cluster):
    poor, broke = await cluster.player(cards=2), await cluster.player(cards=0)
    status, body = await http("POST", cluster.url, "/rooms", poor.token, json={"game": "laomazi"})
    assert (status, body["error"]["code"], body["error"]["message"]) == (402, "insufficient_cards", "房卡不足，请充值")
    assert await refused(broke.create_room("laomazi", pay="split")) == "insufficient_cards"
    assert await refused(broke.join(await poor.create_room("laomazi", pay="split"))) == "insufficient_cards"

    assert (await purse(poor), await statement(broke), poor.state["seats"][1]) == ((2, 1), [], None)
    assert await broke.join(await (await cluster.player()).create_room("laomazi")) == 1


async def test_a_guest_who_leaves_gets_the_share_back_each_time(cluster):
    async with table(cluster.urls, people=2, pay="split") as (owner, guest):
        for _ in range(2):
            assert (await guest.send({"t": "leave"}))["t"] == "left"
            assert await purse(guest) == (20, 0)
            await guest.join(owner.state["room"])
        assert await statement(guest) == [("grant", 20), *[("hold", 1), ("release", 1)] * 2, ("hold", 1)]


async def test_no_correction_takes_held_cards(cluster_on_both):
    owner = await cluster_on_both.player()
    await owner.create_room("laomazi")

    def correct(amount):
        body = {"amount": amount, "reason": "误充"}
        return cluster_on_both.admin.request("POST", f"/admin/players/{owner.player_id}/cards", body)

    assert await refused(correct(-18)) == "insufficient_cards"
    outcomes = await asyncio.gather(*(correct(-17) for _ in range(3)), return_exceptions=True)
    assert outcomes.count({"cards": 3}) == 1
    assert await purse(owner) == (3, 3)


async def test_the_statement_is_paged_and_names_each_room_or_reason(cluster):
    owner = await cluster.player()
    code = await owner.create_room("laomazi")
    await owner.send({"t": "leave"})

    first = await owner.request("GET", "/me/statement?limit=2")
    rest = await owner.request("GET", f"/me/statement?limit=2&before={first['next']}")
    assert [(entry["kind"], entry["room"], entry["match"], entry["reason"]) for entry in first["entries"]] == [
        (kind, code, owner.state["match"], None) for kind in ("release", "hold")
    ]
    assert ([(entry["room"], entry["reason"]) for entry in rest["entries"]], rest["next"]) == (
        [(None, "welcome")],
        None,
    )


@pytest.mark.parametrize(("cards_per_seat", "price"), [(0, 0), (2, 18)])
async def test_the_price_is_a_setting(start_cluster, cards_per_seat, price):
    cluster = await start_cluster(cards_per_seat=cards_per_seat, hands_per_card=1)
    async with table(cluster.urls, hands=3) as clients:
        assert (await clients[1].request("GET", f"/rooms/{clients[1].state['room']}"))["price"] == price
        await play_into_hand(clients, 2)
        await dissolve(clients)
        assert await purse(clients[0]) == (20 - price, 0)
