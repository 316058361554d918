"""RFC 6455, byte by byte."""

import asyncio
import struct
from contextlib import asynccontextmanager
from random import Random

import orjson
import pytest
from sqlalchemy import select
from yarl import URL

from cluster.store.schema import seat_exits
from deploy.client import Client
from engine.room.terms import read_setup
from tests.support.local_cluster import LocalCluster
from tests.support.raw import refusal
from tests.support.real_cluster import eventually

# The key and its answer are the RFC's own example.
UPGRADE = (
    b"GET /api/v1/socket HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n"
    b"Sec-WebSocket-Extensions: permessage-deflate\r\n\r\n"
)
ACCEPT = b"Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"


def frame(first, payload=b"", mask=b"\x37\xfa\x21\x3d"):
    size = len(payload)
    length = bytes([128 + size]) if size < 126 else b"\xfe" + struct.pack("!H", size) if size < 2**16 else None
    masked = bytes(byte ^ mask[index % 4] for index, byte in enumerate(payload))
    return bytes([first]) + (length or b"\xff" + struct.pack("!Q", size)) + mask + masked


def ping(command_id, pad=0):
    return orjson.dumps({"t": "ping", "id": command_id, "pad": "x" * pad})


async def read_frame(reader):
    first, size = await reader.readexactly(2)
    if size == 126:
        [size] = struct.unpack("!H", await reader.readexactly(2))
    payload = await reader.readexactly(size)
    return first, orjson.loads(payload) if first == 0x81 else payload


@pytest.fixture
async def cluster(tmp_path):
    async with LocalCluster(tmp_path) as cluster:
        yield cluster


@asynccontextmanager
async def signed_in(cluster, at_once=b""):
    """`at_once` follows the hello in the same packet."""
    token = (await Client.sign_up(cluster.url, "阿强")).token
    reader, writer = await asyncio.open_connection("127.0.0.1", URL(cluster.url).port)
    try:
        writer.write(UPGRADE)
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 101") and ACCEPT in head and b"deflate" not in head
        writer.write(frame(0x81, orjson.dumps({"t": "hello", "token": token})) + at_once)
        assert (await read_frame(reader))[1]["t"] == "welcome"
        yield reader, writer
    finally:
        writer.close()


async def test_commands_sent_right_behind_the_hello_are_answered_after_the_welcome(cluster):
    async with signed_in(cluster, frame(0x81, ping("1")) + frame(0x81, ping("2"))) as (reader, _):
        assert [(await read_frame(reader))[1]["ack"] for _ in range(2)] == ["1", "2"]


@pytest.mark.parametrize("most_bytes", [1, 7, 5000])
async def test_frames_of_every_length_and_fragments_arrive_however_they_are_cut(cluster, most_bytes):
    parted, rng = ping("牌"), Random(most_bytes)
    cut = parted.index("牌".encode()) + 1
    stream = b"".join(frame(0x81, ping(str(pad), pad)) for pad in (0, 94, 95, 96, 97, 70_000))
    stream += frame(0x01, parted[:cut]) + frame(0x89, b"between") + frame(0x00) + frame(0x80, parted[cut:])
    async with signed_in(cluster) as (reader, _):
        [wire] = cluster.gateways[0].acceptor.wires
        while stream:
            size = rng.randint(1, most_bytes)
            wire.data_received(stream[:size])
            stream = stream[size:]
        answers = [await read_frame(reader) for _ in range(8)]

    assert answers.pop(6) == (0x8A, b"between")
    assert [answer["ack"] for _, answer in answers] == ["0", "94", "95", "96", "97", "70000", "牌"]
    assert answers[5][1]["code"] == "too_large"


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (b"\x81\x02{}", 1002),
        (frame(0xC1, b"{}"), 1002),
        (frame(0x83), 1002),
        (frame(0x80, b"{}"), 1002),
        (frame(0x01, b"{") + frame(0x81, b"{}"), 1002),
        (frame(0x09), 1002),
        (frame(0x89, bytes(126)), 1002),
        (frame(0x81, b'"\xed\xa0\x80"'), 1007),
        (b"\x81\xff" + b"\xff" * 12, 1009),
        (frame(0x01, bytes(60_000)) + frame(0x00, bytes(60_000)) * 2, 1009),
    ],
    ids=range(10),
)
async def test_a_broken_frame_closes_the_socket_with_the_reason(cluster, sent, code):
    async with signed_in(cluster) as (reader, writer):
        writer.write(sent + frame(0x81, ping("too late")))
        (_, error), (first, reason) = await read_frame(reader), await read_frame(reader)

    assert (error["t"], first, struct.unpack("!H", reason[:2])[0]) == ("error", 0x88, code)
    await eventually(lambda: not cluster.gateways[0].acceptor.wires and not cluster.gateways[0].hub.sessions)


async def test_a_close_is_answered_once_and_ends_the_connection(cluster):
    async with signed_in(cluster) as (reader, writer):
        writer.write(frame(0x88, struct.pack("!H", 1001)))

        assert await reader.read() == b"\x88\x02\x03\xe8"


@pytest.mark.parametrize("reads", [False, True], ids=["the close crosses it", "the client reads it and closes"])
async def test_a_last_frame_counts_as_seen_only_if_the_client_was_reading(cluster, reads):
    async with signed_in(cluster) as (reader, writer):
        [session] = cluster.gateways[0].hub.sessions.values()
        await cluster.gateways[0].create_room(session.player_id, read_setup({"game": "laomazi"}), None)
        await read_frame(reader)
        writer.write(frame(0x81, b'{"t":"leave","id":"1"}'))
        (first, payload), (_, last) = await read_frame(reader), await read_frame(reader)
        assert (first, last["phase"]) == (0x89, "closed")
        writer.write((frame(0x8A, payload) if reads else b"") + frame(0x88))
        await reader.read()
    await eventually(lambda: not cluster.gateways[0].hub.sessions and cluster.gateways[0].hub.registry.idle.is_set())

    assert await cluster.database.read(lambda db: db.scalar(select(seat_exits.c.seen))) is reads


async def test_a_plain_request_is_told_that_this_is_a_socket(cluster):
    assert await refusal(cluster.url, "GET", "/socket") == (400, "bad_request")
