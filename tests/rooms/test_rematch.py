"""A match has one successor, whoever asks and however often."""

import asyncio

import pytest
from sqlalchemy import update

from cluster.audit import audit
from cluster.store import schema
from cluster.store.db.database import StoreUnavailable
from tests.rooms.rig import all_see, closed, dissolve, http, match_of, play_into_hand, purse, refused
from tests.support.playing import play, table
from tests.support.real_cluster import eventually


async def ended(cluster, **fields):
    """The players of a match that they have dissolved, and its id."""
    clients = await cluster.keep(table(cluster.urls, **fields))
    await play_into_hand(clients, 1)
    return clients, (await dissolve(clients))["match"]


async def successors(cluster):
    return await cluster.rows(schema.rooms, schema.rooms.c.rematch_of.is_not(None))


async def test_a_guest_hosts_the_same_terms_at_todays_price_and_the_others_are_invited(cluster_on_both):
    cluster = cluster_on_both
    (first, second, third), match = await ended(cluster, hands=2, hints=False, options={"king_forces_ace": False})
    before = second.state
    await third.close()
    await cluster.admin.request("POST", "/admin/settings", {"cards_per_seat": 2})
    for actor in list(cluster.fleet.running):
        cluster.fleet.kill(actor)

    code = await second.rematch()
    assert (await first.request("GET", f"/matches/{match}"))["rematch"] == {"room": code, "pay": "owner", "price": 6}
    assert all(second.state[key] == before[key] for key in ("game", "options", "hands", "pay", "hints"))
    assert (second.state["you"], second.state["price"], await purse(second)) == (0, 6, (20, 6))
    invitation = await eventually(lambda: first.invitation)
    assert (invitation["match"], invitation["room"], invitation["by"]) == (
        match,
        code,
        second.state["seats"][0]["name"],
    )
    returned = await cluster.socket(third.token)
    assert await returned.next(lambda frame: frame["t"] == "rematch") == invitation

    stranger = await cluster.player()
    assert await refused(stranger.join(code)) == "room_full"
    assert await refused(stranger.rematch(match)) == "match_not_found"
    assert (await first.rematch(), first.state["you"]) == (code, 2)

    cluster.skip(120)
    await second.until(lambda state: "kept" not in state)
    assert (await returned.next(lambda frame: frame["t"] == "rematch"))["room"] is None
    assert await stranger.join(code) == 1


async def test_everyone_asking_twice_at_once_gets_the_one_successor(cluster_on_both):
    cluster = cluster_on_both
    clients, match = await ended(cluster, pay="split")
    asks = [http("POST", url, f"/matches/{match}/rematch", each.token) for each in clients for url in cluster.urls]
    answers = await asyncio.gather(*asks)

    [room] = await successors(cluster)
    assert {(status, body.get("code")) for status, body in answers} == {(200, room.code)}
    seats = [state["you"] for state in await all_see(clients, lambda state: state["match"] == room.id)]
    assert [body["seat"] for _, body in answers] == [seat for seat in seats for _ in cluster.urls]
    assert [await purse(client) for client in clients] == [(20, 1)] * 3
    await play(clients)
    await closed(clients, "finished")
    assert await clients[2].rematch() == (await eventually(lambda: clients[0].invitation))["room"]


@pytest.mark.parametrize("committed", [True, False])
async def test_an_actor_that_dies_while_opening_it_leaves_one_successor(cluster_on_both, committed):
    cluster = cluster_on_both
    clients, match = await ended(cluster)

    async def die(transaction):
        if not (transaction.changes and transaction.changes.admissions):
            return await transaction.run()
        cluster.stop_meddling()
        if committed:
            await transaction.run()
        cluster.fleet.kill(transaction.part)
        raise StoreUnavailable("the actor died")

    cluster.meddle = die
    first, again = [await http("POST", url, f"/matches/{match}/rematch", clients[1].token, "k") for url in cluster.urls]
    [room] = await successors(cluster)
    assert first == again == (200, {"code": room.code, "match": room.id, "seat": 0})
    assert await purse(clients[1]) == (20, 3)


async def test_only_a_match_that_ended_well_has_one_and_never_a_second(cluster):
    async with table(cluster.urls) as clients:
        await play_into_hand(clients, 1)
        assert await refused(clients[0].rematch()) == "match_unfinished"
        await cluster.end_room(clients[0].state["room"], charge=False)
        assert await refused(clients[0].rematch()) == "no_rematch"

    (first, second, third), match = await ended(cluster)
    await cluster.admin.request("POST", f"/admin/players/{third.player_id}/cards", {"amount": -20, "reason": "x"})
    assert await refused(third.rematch()) == "insufficient_cards"
    assert (await match_of(second))["rematch"] == {"room": None, "pay": "owner", "price": 3}
    await first.rematch()
    await third.rematch()
    await first.disband()
    assert await refused(second.rematch(match)) == "no_rematch"
    assert (await match_of(second))["rematch"] is None


async def test_the_bots_come_along_if_asked_and_the_audit_knows_a_false_successor(cluster):
    async with table(cluster.url, people=1) as [host]:
        for _ in range(2):
            await host.send({"t": "add_bot"})
        await play_into_hand([host], 1)
        await dissolve([host])
        await host.rematch(bots=True)
        assert (await host.ready())["phase"] == "playing"

    [room] = await successors(cluster)
    earlier = update(schema.rooms).where(schema.rooms.c.id == room.rematch_of)
    await cluster.change(earlier.values(hints=False, reason="dissolved"))
    assert ["other terms" in fault for fault in await cluster.database.read(audit)] == [True]
    await cluster.change(earlier.values(hints=True))
