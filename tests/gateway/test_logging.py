"""What a cluster logs while people play, err and fail."""

import asyncio
import json
import logging
import re
from urllib.parse import urlsplit

import pytest

from cluster.runtime.logs import JsonFormatter
from engine.registry import GAMES
from tests.support.local_cluster import LocalCluster
from tests.support.operating import post
from tests.support.playing import play, table
from tests.support.raw import refusal


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.DEBUG, "aiohttp.server")
    # A real gateway has no access log.
    caplog.set_level(logging.WARNING, "aiohttp.access")
    caplog.handler.setLevel(logging.DEBUG)
    return lambda: [json.loads(JsonFormatter("test").format(record)) for record in caplog.records]


async def test_a_played_hand_logs_its_room_and_shard_and_no_token_or_card(tmp_path, lines):
    async with LocalCluster(tmp_path) as cluster, table(cluster.url) as clients:
        await play(clients, moves=1)
        code, cards = clients[0].state["room"], [card for client in clients for card in client.state["view"]["hand"]]
        named = (await post(cluster, "/tokens", name="小李", read_only=True))["token"]
        await refusal(cluster.url, "GET", "/admin/me", clients[0].token)
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(cluster.url).port)
        writer.write(f"GET /api/v1/me HTTP/1.1\r\nAuthorization: Bearer {clients[1].token}\0\r\n\r\n".encode())
        assert b" 400 " in await reader.readline()
        writer.close()
        cluster.fleet.kill(await cluster.actor_of(code))
        await play(clients)

    of_room = [(line["message"], line["shard"]) for line in lines() if line.get("room") == code]
    assert of_room == [("Room opened: laomazi", 1), ("Room closing: finished", 1)]
    assert [line["shard"] for line in lines() if line["message"].startswith("failover")] == [1]
    assert any(line["logger"] == "aiohttp.server" and "traceback" in line for line in lines())
    text = json.dumps(lines())
    secrets = [cluster.admin_token, named, clients[0].state["revealed"]["seed"], *(client.token for client in clients)]
    assert not [secret for secret in secrets if secret in text]
    assert not [card for card in cards if re.search(rf"\b{card}\b", text)]


def test_an_error_out_of_the_rules_is_logged_by_its_place_alone(lines):
    class Telltale(dict):
        def __getitem__(self, _):
            raise KeyError(hidden)

    hidden = "".join(["A", "S"])
    try:
        try:
            GAMES["laomazi"].bot(Telltale(), [{"do": "play", "cards": ["3H"]}, {"do": "pass"}])
        except KeyError as error:
            raise RuntimeError(f"while handling {error}") from error
    except RuntimeError:
        logging.getLogger("rooms").exception("Background work failed")
    [line] = lines()
    assert re.search(r"laomazi.*KeyError.*RuntimeError", line["traceback"], re.S)
    assert hidden not in line["traceback"]
