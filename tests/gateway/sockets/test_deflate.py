"""Small frames: who gets them, that they read back whole, and what their sizes can tell."""

import zlib
from random import Random

import aiohttp
import orjson
import pytest

from deploy.benchmarks.frames import played_match
from deploy.client import Client
from engine.registry import GAMES
from gateway.sockets.deflate import Deflater, Inflater
from tests.support.local_cluster import LocalCluster
from tests.support.playing import play, table
from tests.support.proxies import caddy, nginx
from tests.support.raw import raw_socket


@pytest.fixture(scope="module")
def match():
    return played_match(GAMES["laomazi"], Random(1), hands=2)


def test_sockets_that_began_at_different_times_read_the_same_broadcast(match):
    large = orjson.dumps({"t": "hall", "online": [Random(n).randbytes(8).hex() for n in range(5000)]})
    changes = b'{"t":"hall_changes",' + large[-40:]
    sockets = []
    for frame in [*match.spectator[:9], large, changes, *match.spectator[9:], large, changes, changes]:
        sockets.append((Deflater(), Inflater()))
        assert {inflater.inflated(deflater.deflated(frame)) for deflater, inflater in sockets} == {frame}


def test_a_broadcast_is_compressed_once_and_its_sockets_share_one_dictionary(match, monkeypatch):
    made, make = [], zlib.compressobj
    monkeypatch.setattr(zlib, "compressobj", lambda *args: made.append(args) or make(*args))
    deflaters = [Deflater() for _ in range(50)]
    for frame in match.spectator[:10]:
        for deflater in deflaters:
            deflater.deflated(frame)

    assert len(made) == 10


@pytest.mark.parametrize("kind", ["talk", "spectators", "hall", "hall_changes", "watching", "rematch", "error"])
def test_text_that_others_choose_during_a_hand_is_never_compressed_against_a_seats_cards(match, kind):
    def sizes(guess, states):
        deflater, said = Deflater(), b'{"t":"%b",%b' % (kind.encode(), guess)
        sent = [deflater.deflated(frame) or frame for frame in (states[0], said, states[1])]
        return sent[1], sent[2]

    mine, theirs = match.seats[0][5:7], match.seats[1][5:7]
    right, wrong = (frames[1][frames[1].index(b'"view"') :] for frames in (mine, theirs))

    assert sizes(right, mine)[0] == sizes(right, theirs)[0]
    assert sizes(right, mine)[1] == sizes(wrong, mine)[1]


def test_a_seats_frames_come_in_steps_of_32_bytes(match):
    deflater = Deflater()
    frames = [*match.seats[0], b'{"t":"waits","seq":1,"ready":[]}']

    assert {len(deflater.deflated(frame)) % 32 for frame in frames} == {0}


async def test_only_a_hello_that_asks_gets_binary_frames(tmp_path):
    async def first_state(**asked):
        async with raw_socket(cluster.url, compress=15) as socket:
            await socket.send_json({"t": "hello", "token": player.token, **asked})
            assert (await socket.receive_json())["t"] == "welcome"
            return await socket.receive()

    async with LocalCluster(tmp_path) as cluster:
        player = await Client.sign_up(cluster.url, "阿强")
        code = await player.create_room("laomazi")
        for asked in ({}, {"patches": True}, {"deflate": False}, {"deflate": "yes"}):
            message = await first_state(**asked)
            assert (message.type, message.json()["room"]) == (aiohttp.WSMsgType.TEXT, code)
        message = await first_state(deflate=True)

    # As the protocol's page tells a client to read it.
    assert (message.type, message.data[0]) == (aiohttp.WSMsgType.BINARY, 0)
    assert orjson.loads(zlib.decompressobj(-15).decompress(message.data[1:]))["room"] == code


async def test_a_deflating_seat_plays_through_a_reconnect_and_a_failover_and_sees_what_the_others_see(tmp_path):
    async with LocalCluster(tmp_path) as cluster, table(cluster.url, "baifen") as clients:
        clients[0].deflate = True
        for _ in range(2):
            connections = clients[0].connections
            cluster.gateways[0].hub.sessions[clients[0].player_id].wire.drop()
            await clients[0].wait(lambda before=connections: clients[0].connections > before)
            await play(clients, moves=6)
        cluster.fleet.kill(await cluster.actor_of(clients[0].state["room"]))
        await play(clients)

    assert len({orjson.dumps(client.state["view"]["summary"]) for client in clients}) == 1


@pytest.mark.parametrize("kind", [nginx, caddy])
async def test_small_frames_and_gzip_pass_the_shipped_proxies(tmp_path, kind):
    async with LocalCluster(tmp_path, gateways=2) as cluster, aiohttp.ClientSession() as http:
        player = await Client.sign_up(cluster.url, "阿强")
        code = await player.create_room("laomazi")
        with kind(tmp_path / "proxy", [runner.addresses[0][1] for runner in cluster.runners]) as proxy:
            async with http.ws_connect(f"{proxy.url}/api/v1/socket", ssl=proxy.tls or True) as socket:
                await socket.send_json({"t": "hello", "token": player.token, "deflate": True})
                await socket.receive_json()
                assert orjson.loads(Inflater().inflated(await socket.receive_bytes()))["room"] == code
            async with http.get(f"{proxy.url}/api/v1/games", ssl=proxy.tls or True) as response:
                assert response.headers["Content-Encoding"] == "gzip" and (await response.json())["games"]
