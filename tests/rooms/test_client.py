"""The Python client's own promises: it reconnects, resends and repeats, and says when it cannot go on."""

import asyncio

import pytest

from cluster.store import schema
from cluster.store.db.database import StoreUnavailable
from deploy.client import Client, Refused
from tests.rooms.rig import closed, play_into_hand, purse, refused
from tests.support.playing import play, stored_moves, table


async def test_a_move_whose_socket_breaks_before_the_answer_is_sent_again_and_made_once(cluster):
    async with table(cluster.url) as clients:
        await play_into_hand(clients, 1)
        gate = cluster.hold_back(lambda transaction: transaction.changes and transaction.changes.entries)
        playing = asyncio.ensure_future(play(clients))
        await gate.reached.wait()
        for wire in list(cluster.gateways[0].acceptor.wires):
            wire.drop()
        gate.opened.set()

        made = await playing
        await closed(clients, "finished")
        assert (await stored_moves(clients[0]), [client.connections for client in clients]) == (made, [2] * 3)


async def test_a_request_whose_answer_is_lost_is_repeated_with_its_key(cluster):
    async def lose_the_answer(transaction):
        answer = await transaction.run()
        if transaction.writes and transaction.part == "gateway-0":
            cluster.stop_meddling()
            raise StoreUnavailable("the connection broke")
        return answer

    cluster.meddle = lose_the_answer
    player = await Client.sign_up(cluster.url, "阿强")
    assert "meddle" not in vars(cluster)
    assert (len(await cluster.rows(schema.players)), await purse(player)) == (1, (20, 0))


async def test_it_waits_out_a_rate_limit(start_cluster):
    cluster = await start_cluster(commands_per_s=20)
    owner = await cluster.player()
    await owner.create_room("laomazi")
    assert {(await owner.ready())["t"] for _ in range(50)} == {"state"}


async def test_it_stops_when_it_is_replaced_or_unknown(cluster):
    older = await cluster.player()
    waiting = asyncio.ensure_future(older.until(lambda _: False))
    newer = await cluster.keep(Client(cluster.urls[1], older.token))
    assert await refused(waiting) == await refused(older.send({"t": "ping"})) == "replaced"
    assert ((await newer.send({"t": "ping"}))["t"], newer.connections) == ("pong", 1)
    assert await refused(cluster.keep(Client(cluster.url, "no such token"))) == "unauthorized"


async def test_a_refusal_has_its_code_status_and_words_and_a_command_needs_the_socket(cluster):
    client = await Client.sign_up(cluster.url, "阿强")
    with pytest.raises(Refused, match="room_not_found: There is no such open room") as caught:
        await client.join("000000")
    assert caught.value.status == 404
    with pytest.raises(ConnectionError, match="open the socket first"):
        await client.send({"t": "ping"})
