"""Rooms whose host does not sit, and whose payer is not a player, in the store and the ledger."""

import pytest

from cluster.bus import subjects
from cluster.messages.shard import CreateRoom
from cluster.store import schema
from cluster.store.accounts import ledger
from cluster.store.db.idempotency import RequestKey
from engine.words import Refusal
from tests.rooms.rig import closed, purse
from tests.support.playing import play
from tests.support.setups import read_setup


async def open_fund(cluster, cards):
    await cluster.database.write(ledger.open_account, "fund")
    await cluster.database.write(ledger.grant, 0, "fund", cards, "a test")


async def create(cluster, host, name, payer="fund"):
    setup = read_setup({"game": "laomazi", "hands": 1})
    message = CreateRoom(name, host.player_id, setup, RequestKey(name, ""), payer, host_sits=False)
    return (await cluster.call(subjects.SHARD_SUPERVISOR, message)).answer["code"]


async def fund(cluster):
    [account] = await cluster.rows(schema.accounts, schema.accounts.c.id == "fund")
    return account.cards, account.held


async def test_an_account_that_is_no_player_pays_for_the_rooms_of_a_host_who_does_not_sit(cluster_on_both):
    cluster, host = cluster_on_both, await cluster_on_both.player()
    await open_fund(cluster, 8)
    played, unused = await create(cluster, host, "played"), await create(cluster, host, "unused")
    assert await fund(cluster) == (8, 6)
    for payer, code in (("fund", "insufficient_cards"), ("nobody", "account_not_found")):
        with pytest.raises(Refusal) as caught:
            await create(cluster, host, f"paid by {payer}", payer)
        assert caught.value.code == code

    guests = [await cluster.player(cards=0) for _ in range(3)]
    for guest in guests:
        await guest.join(played)
    await play(guests, moves=1)
    await cluster.fail_over(guests[0])
    await play(guests)
    assert (await closed(guests, "finished"))["paid"] == [0, 0, 0]
    await cluster.end_room(unused, charge=True)

    assert (await fund(cluster), await purse(host)) == ((5, 0), (20, 0))
    entries = (await cluster.admin.request("GET", "/admin/rooms/played"))["ledger"]
    assert [(each["kind"], each["player"], each["name"]) for each in entries] == [
        ("hold", "fund", None),
        ("charge", "fund", None),
    ]
