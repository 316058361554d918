"""Clients that stop reading or vanish, more work than the store can take, and a full disk."""

import asyncio
import os
import socket
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
import pytest
from yarl import URL

from actors.room import committer
from cluster.audit import audit
from cluster.bus import subjects
from cluster.messages.shard import OfferCommands
from deploy.drills.load.socket import BareSocket
from engine.room.commands import Lapse
from gateway.sockets.intake import MOST_UNANSWERED
from tests.support.local_cluster import LocalCluster
from tests.support.playing import first_of, play, stored_moves, table
from tests.support.raw import next_frame, raw_socket, refusal
from tests.support.real_cluster import eventually


def shows_online(index, online):
    return lambda state: state["seats"][index]["online"] == online


@asynccontextmanager
async def deaf_socket(url, client):
    """Takes over the client's seat, and then neither reads nor answers."""
    await client.close()
    url, seated, loop = URL(url), asyncio.Event(), asyncio.get_running_loop()
    plain = socket.socket()
    plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    plain.connect((url.host, url.port))
    hello = b'{"t":"hello","token":"%b"}' % client.token.encode()
    transport, _ = await loop.create_connection(
        lambda: BareSocket(url, hello, lambda frame: b'"t":"state"' in frame and seated.set(), lambda _: None),
        sock=plain,
    )
    await seated.wait()
    transport.pause_reading()
    try:
        yield
    finally:
        transport.abort()


async def test_slow_reader_is_dropped_while_the_table_talks_and_can_return(tmp_path):
    settings = {"talk_per_min": 10**7, "socket_silence_s": 1000}
    async with LocalCluster(tmp_path, **settings) as cluster, table(cluster.url) as clients:
        talker, _, slow = clients
        made = await play(clients, moves=2)
        most_unread = 0
        async with deaf_socket(cluster.url, slow):
            await talker.until(shows_online(2, True))
            transport = cluster.gateways[0].hub.sessions[slow.player_id].wire._transport
            while talker.state["seats"][2]["online"]:
                await asyncio.gather(*(talker.send({"t": "talk", "text": "🀄" * 200}) for _ in range(30)))
                most_unread = max(most_unread, 0 if transport.is_closing() else transport.get_write_buffer_size())

        assert 0 < most_unread < 260 * 1024
        assert talker.connections == 1
        async with slow:
            made += await play(clients)
        assert await stored_moves(talker) == made


async def test_cut_link_shows_offline_while_a_quiet_player_stays(tmp_path):
    async with LocalCluster(tmp_path, socket_silence_s=3) as cluster, table(cluster.url) as clients:
        async with deaf_socket(cluster.url, clients[2]):
            await clients[0].until(shows_online(2, True))
            state = await clients[0].until(shows_online(2, False))

        assert [seat["online"] for seat in state["seats"]] == [True, True, False]
        assert [client.connections for client in clients[:2]] == [1, 1]


async def test_cut_link_does_not_hold_up_a_stopping_gateway(tmp_path):
    settings = {"gateways": 2, "socket_silence_s": 10**6}
    async with (
        LocalCluster(tmp_path, **settings) as cluster,
        table(cluster.url) as clients,
        deaf_socket(cluster.urls[1], clients[2]),
    ):
        await clients[0].until(shows_online(2, True))
        await cluster.runners.pop().cleanup()

        assert (await clients[0].until(shows_online(2, False)))["phase"] == "waiting"


@asynccontextmanager
async def writes_held_up(cluster):
    gate, write = asyncio.Event(), cluster.database.write

    async def held_up(*args, **kwargs):
        await gate.wait()
        return await write(*args, **kwargs)

    cluster.database.write = held_up
    try:
        yield
    finally:
        gate.set()
        del cluster.database.write


async def test_a_socket_has_a_bounded_number_of_unanswered_commands(tmp_path):
    async with LocalCluster(tmp_path) as cluster, table(cluster.url, people=1) as [owner]:
        await owner.close()
        async with raw_socket(cluster.url, owner.token) as raw:
            await next_frame(raw, "state")
            async with writes_held_up(cluster):
                for number in range(2 * MOST_UNANSWERED):
                    await raw.send_json({"t": "ready", "id": str(number)})
                refused = [await next_frame(raw, "error") for _ in range(MOST_UNANSWERED)]

            assert {frame["code"] for frame in refused} == {"rate_limited"}
            assert [int(frame["ack"]) for frame in refused] == list(range(MOST_UNANSWERED, 2 * MOST_UNANSWERED))
            for number in range(MOST_UNANSWERED):
                assert (await next_frame(raw, ack=str(number)))["t"] == "state"


async def test_a_flood_from_the_supervisors_leaves_a_shard_time_for_its_heartbeats(tmp_path, monkeypatch):
    async with LocalCluster(tmp_path, actors_per_node=1) as cluster, table(cluster.url):
        [actor] = [actor for actor in cluster.fleet.running.values() if actor._shard]
        shard, order = actor._shard, []

        def offer(room_id, _):
            if room_id.startswith("flood"):
                order.append(room_id)
                asyncio.get_running_loop().call_soon(order.append, "other work")

        monkeypatch.setattr(shard._runner, "offer", offer)
        rooms = [f"flood {number}" for number in range(20)]
        for room_id in rooms:
            actor._mailbox.send(subjects.shard(shard.id), OfferCommands([(room_id, Lapse())]))

        await eventually(lambda: len(order) == 2 * len(rooms))
        assert order == [each for room_id in rooms for each in (room_id, "other work")]


async def test_a_shard_with_a_full_queue_sheds_commands_and_loses_none(tmp_path, monkeypatch):
    monkeypatch.setattr(committer, "_MOST_QUEUED_FRAMES", 5)
    async with LocalCluster(tmp_path, actors_per_node=1) as cluster, AsyncExitStack() as stack:
        tables = [await stack.enter_async_context(table(cluster.url)) for _ in range(8)]
        made = [await play(clients, moves=1) for clients in tables]
        [shard] = [actor._shard for actor in cluster.fleet.running.values() if actor._shard]
        moves_before, games = shard.moves, []

        async with writes_held_up(cluster):
            for clients in tables:
                mover, frames = await first_of(clients, lambda state: state["legal"]), []
                mover.on_frame = frames.append
                games.append(asyncio.create_task(play(clients)))
                await eventually(lambda mover=mover: cluster.gateways[0].hub.sessions[mover.player_id].pending)
            await eventually(lambda: {"t": "notice", "code": "paused"} in frames)
            assert shard.moves - moves_before <= 3

        for clients, earlier, game in zip(tables, made, games, strict=True):
            assert earlier + await game == await stored_moves(clients[0])


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("mounting a small file system needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


async def test_a_full_disk_stops_commits_says_so_and_loses_nothing(small_disk):
    async with LocalCluster(small_disk) as cluster, table(cluster.url, hands=32) as clients:
        made, frames = await play(clients, moves=3), []
        clients[0].on_frame = frames.append
        with suppress(OSError), open(small_disk / "ballast", "wb", buffering=0) as ballast:  # noqa: ASYNC230
            while ballast.write(bytes(4096)):
                pass
        game = asyncio.create_task(play(clients, until=lambda state: state["hand"] == 3))

        await eventually(lambda: {"t": "notice", "code": "paused"} in frames)
        heard = cluster.gateways[0].heartbeats
        stalled = [beat["shard"]["stalled"] for beat in heard.fresh(heard.actors).values() if beat["shard"]]
        assert stalled == ["database or disk is full"]
        assert await refusal(cluster.url, "POST", "/players", json={"name": "x"}) == (503, "unavailable")
        async with aiohttp.request("GET", f"{cluster.url}/readyz") as response:
            assert response.status == 503

        os.unlink(small_disk / "ballast")
        assert made + await game == await stored_moves(clients[0])
        assert await cluster.database.read(audit) == []
