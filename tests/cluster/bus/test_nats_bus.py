"""The bus against real NATS servers."""

import asyncio
import os
import signal
import time
from contextlib import AsyncExitStack

import pytest
from nats.aio.client import Client

from cluster.bus import MOST_MESSAGE_BYTES, nats_connection
from cluster.bus.nats_bus import NatsBus
from cluster.bus.nats_connection import NatsConnection
from cluster.settings import Settings, SettingsError
from deploy.drills.fixtures.nats_cluster import NatsCluster
from tests.support.real_cluster import eventually


@pytest.fixture
def nats():
    with NatsCluster(1) as servers:
        yield servers


@pytest.fixture
async def connect():
    async with AsyncExitStack() as stack:

        async def connected(servers):
            bus = await NatsBus.connect(Settings(**servers.settings), "test")
            stack.push_async_callback(bus.close)
            return bus

        yield connected


async def round_trip(bus):
    """All that the bus sent before has then been handled by its server."""
    echoes = []
    unsubscribe = bus.subscribe(f"echo.{id(echoes)}", echoes.append)
    await eventually(lambda: bus.publish(f"echo.{id(echoes)}", b"") or echoes)
    unsubscribe()


async def test_payloads_of_any_size_and_content_arrive_whole_and_in_order_across_subjects(nats, connect):
    sender, receiver, got = await connect(nats), await connect(nats), []
    for subject in ("one", "two"):
        receiver.subscribe(subject, got.append)
    await round_trip(receiver)
    payloads = [b"", b"\r\n", b"MSG one 1 3\r\nabc\r\nPING\r\n", os.urandom(MOST_MESSAGE_BYTES), "牌".encode()] * 8

    for number, payload in enumerate(payloads):
        sender.publish(("one", "two")[number % 2], payload)

    await eventually(lambda: len(got) == len(payloads))
    assert got == payloads


async def test_the_makers_own_client_and_ours_hear_each_other(nats, connect):
    ours, theirs, settings = await connect(nats), Client(), nats.settings
    await theirs.connect(settings["nats_urls"], user=settings["nats_user"], password=settings["nats_password"])
    ours.subscribe("there", lambda payload: ours.publish("back", payload[::-1]))
    await round_trip(ours)
    answers, payload = await theirs.subscribe("back"), os.urandom(300_000)

    await theirs.publish("there", payload, reply="unused")

    assert (await answers.next_msg(timeout=60)).data == payload[::-1]
    await theirs.close()


async def test_a_stream_may_be_cut_anywhere(monkeypatch):
    monkeypatch.setattr(nats_connection, "_TURN_S", 3600)
    stream = b"MSG a 1 4\r\n\r\n\r\n\r\nMSG a 2 1\r\nx\r\nMSG a 1 reply 2\r\nok\r\n"
    for size in range(1, len(stream) + 1):
        got = []
        connection = NatsConnection({b"1": got.append})
        for start in range(0, len(stream), size):
            connection.data_received(stream[start : start + size])
        assert got == [b"\r\n\r\n", b"ok"]


async def test_what_the_server_would_refuse_and_a_receiver_that_throws_cost_only_their_message(nats, connect, caplog):
    bus, got, breaks = await connect(nats), [], []
    bus.on_reconnect(lambda: breaks.append(True))
    bus.subscribe("s", lambda payload: got.append(int(payload)))

    for subject, payload in (("s", b"1" * 2**21), ("s 1\r\n7\r\nPUB s", b"8"), ("s", b"no number"), ("s", b"9")):
        bus.publish(subject, payload)

    await eventually(lambda: got)
    assert (got, breaks) == ([9], [])
    assert [record.levelname for record in caplog.records].count("ERROR") == 3


async def test_nothing_is_delivered_after_an_unsubscribe(nats, connect):
    bus, kept, dropped = await connect(nats), [], []
    unsubscribe = bus.subscribe("s", dropped.append)
    bus.subscribe("s", kept.append)

    bus.publish("s", b"on its way")
    unsubscribe()

    await round_trip(bus)
    assert (kept, dropped) == ([b"on its way"], [])


async def test_a_backlog_lets_other_work_run(nats, connect, monkeypatch):
    monkeypatch.setattr(nats_connection, "_TURN_S", 0.001)
    bus, order = await connect(nats), []

    def slowly(payload):
        order.append(int(payload))
        asyncio.get_running_loop().call_soon(order.append, "other")
        time.sleep(0.002)

    bus.subscribe("s", slowly)
    for number in range(50):
        bus.publish("s", b"%d" % number)

    await eventually(lambda: len(order) == 100)
    assert order == [each for number in range(50) for each in (number, "other")]


async def test_after_a_restart_subscriptions_stand_and_nothing_is_sent_late(nats, connect):
    bus, got, back = await connect(nats), [], asyncio.Event()
    bus.on_reconnect(back.set)
    bus.subscribe("s", got.append)

    nats.kill(0)
    await eventually(lambda: not bus.connected)
    bus.publish("s", b"lost")
    nats.start(0)
    await back.wait()
    bus.publish("s", b"new")

    await eventually(lambda: got)
    assert got == [b"new"]


async def test_a_frozen_server_is_left_for_another(connect):
    with NatsCluster(2) as nats:
        nats.kill(1)
        bus, back = await connect(nats), asyncio.Event()
        bus.on_reconnect(back.set)
        os.kill(nats.pids[0], signal.SIGSTOP)
        nats.start(1)

        await back.wait()

        await round_trip(bus)
        assert bus.connected


@pytest.mark.parametrize(
    ("scheme", "changed", "complaint"),
    [("nats", {"nats_password": "wrong"}, "NATS refuses them"), ("tls", {}, "TLS, which NATS does not offer")],
)
async def test_a_login_that_can_never_work_names_its_cause(nats, connect, scheme, changed, complaint):
    await connect(nats)
    url = nats.settings["nats_urls"][0].replace("nats", scheme)

    with pytest.raises(SettingsError, match=complaint):
        await NatsConnection.open(url, Settings(**nats.settings | changed), "test", {})


@pytest.mark.parametrize("greeting", [b"", b"HTTP/1.1 400 Bad Request\r\n", b"INFO []\r\n", b"x" * 100_000], ids=len)
async def test_a_server_that_is_not_nats_is_told_no_password(greeting):
    heard = asyncio.get_running_loop().create_future()

    async def greet(reader, writer):
        writer.write(greeting)
        try:
            heard.set_result(await reader.read())
        except ConnectionResetError:
            heard.set_result(b"")
        writer.close()

    async with await asyncio.start_server(greet, "127.0.0.1", 0) as server:
        url = f"nats://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        with pytest.raises(OSError):
            await NatsConnection.open(url, Settings(nats_password="secret"), "test", {})
        assert await heard == b""
