"""Which JSON answers are compressed."""

import asyncio
import gzip
import re

import aiohttp
import orjson
import pytest

from deploy.client import Client
from gateway.http import compression
from gateway.http.api import description
from tests.support.local_cluster import LocalCluster
from tests.support.playing import play, table


@pytest.fixture
async def cluster(tmp_path):
    async with LocalCluster(tmp_path) as cluster:
        yield cluster


async def fetched(url, token=None, accept="gzip, deflate, br", method="GET", **more):
    """The encoding, and the body as it came."""
    headers = {"Accept-Encoding": accept} | ({"Authorization": f"Bearer {token}"} if token else {})
    async with aiohttp.request(method, url, headers=headers, auto_decompress=False, **more) as response:
        assert response.ok
        return response.headers.get("Content-Encoding"), await response.read()


async def test_a_client_that_accepts_gzip_gets_the_same_json_in_far_fewer_bytes(cluster):
    async with table(cluster.url, "baifen") as clients:
        await play(clients)
    match, token = f"/api/v1/matches/{clients[0].state['match']}", clients[0].token
    for path in ("/api/v1/games", "/api/v1/openapi.json", match, f"{match}/hands/1/replay", "/rulebooks/baifen.json"):
        encoding, packed = await fetched(cluster.url + path, token)
        plain = gzip.decompress(packed)

        assert encoding == "gzip" and len(packed) < len(plain) / 2 and orjson.loads(plain)
        assert await fetched(cluster.url + path, token, "identity") == (None, plain)


async def test_the_offer_is_read_with_its_weights_and_a_small_answer_stays_plain(cluster):
    offers = {"GZIP": "gzip", "br, gzip ; q=0.5": "gzip", "gzip;q=0": None, "gzip;q=0.00, br": None, "": None}
    assert {offer: (await fetched(f"{cluster.url}/api/v1/games", accept=offer))[0] for offer in offers} == offers
    player = await Client.sign_up(cluster.url, "阿强")
    assert (await fetched(f"{cluster.url}/api/v1/me", player.token))[0] is None


async def test_answers_with_tokens_or_room_codes_beside_names_stay_plain(cluster, monkeypatch):
    monkeypatch.setattr(compression, "_LEAST_BYTES", 0)
    api, host = f"{cluster.url}/api/v1", await Client.sign_up(cluster.url, "阿强")
    await host.create_room("laomazi", sit=False)

    assert (await fetched(f"{api}/me", host.token))[0] == "gzip"
    assert (await fetched(f"{api}/players", method="POST", json={"name": "小芳"}))[0] is None
    assert (await fetched(f"{api}/me/rooms", host.token))[0] is None
    assert (await fetched(f"{api}/admin/rooms", cluster.admin_token))[0] is None


def test_no_get_answers_with_a_credential():
    schemas = description()["components"]["schemas"]
    names = set()
    texts = [str(ways["get"]["responses"].get("200")) for ways in description()["paths"].values() if "get" in ways]
    for text in texts:
        new = set(re.findall(r"schemas/([^']+)'", text)) - names
        names |= new
        texts += [str(schemas[name]) for name in new]
    keys = {key for name in names for key in schemas[name].get("properties", ())}

    assert "share_code" in keys
    assert not keys & {"token", "recovery_code", "secret", "link", "qr", "password"}


async def test_a_large_answer_leaves_the_event_loop_to_others(cluster, monkeypatch):
    turns, pieces, gzipped = [], [], compression._gzipped
    monkeypatch.setattr("gateway.computing._SLICE_S", 0)

    def noted(body):
        for piece in gzipped(body):
            pieces.append(len(turns))
            asyncio.get_running_loop().call_soon(turns.append, None)
            yield piece

    monkeypatch.setattr(compression, "_gzipped", noted)
    await fetched(f"{cluster.url}/api/v1/openapi.json")

    assert len(set(pieces)) == len(pieces) > 5
