import asyncio
from contextlib import asynccontextmanager

import pytest

from deploy.drills.chaos.relay import Relay


class Echo:
    def __init__(self):
        self.heard = asyncio.Queue()

    async def serve(self, reader, writer):
        while line := await reader.readline():
            self.heard.put_nowait(line)
            writer.write(line)
        writer.close()


@pytest.fixture
async def rig():
    echo = Echo()
    server = await asyncio.start_server(echo.serve, "127.0.0.1", 0)
    async with server, Relay(server.sockets[0].getsockname()[1]) as relay:
        yield relay, echo


class Caller:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.port = writer.get_extra_info("sockname")[1]

    async def ask(self, line):
        self.writer.write(line)
        return await self.reader.readline()


@asynccontextmanager
async def calling(relay, echo):
    caller = Caller(*await asyncio.open_connection("127.0.0.1", relay.port))
    assert await caller.ask(b"hello\n") == await echo.heard.get() == b"hello\n"
    yield caller
    caller.writer.close()


async def test_a_silent_link_delivers_late_and_spares_the_others(rig):
    relay, echo = rig
    async with calling(*rig) as cut, calling(*rig) as spared:
        async with relay.cut("silent", lambda ports: {cut.port} & set(ports)) as links:
            cut.writer.write(b"early\n")
            for _ in range(20):
                assert await spared.ask(b"late\n") == await echo.heard.get() == b"late\n"
        assert links == 1
        assert await cut.reader.readline() == b"early\n"


async def test_a_deaf_link_passes_the_call_and_loses_the_answer(rig):
    relay, echo = rig
    async with calling(*rig) as caller:
        async with relay.cut("deaf", list):
            caller.writer.write(b"commit\n")
            assert await echo.heard.get() == b"commit\n"
        assert await caller.reader.read() == b""


async def test_a_reset_closes_and_a_new_call_waits_for_its_end(rig):
    relay, echo = rig
    chosen = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def choose(ports):
        loop.call_soon_threadsafe(chosen.put_nowait, ports)
        return ports

    async with calling(*rig) as caller:
        async with relay.cut("reset", choose):
            assert await chosen.get() == [caller.port]
            assert await caller.reader.read() == b""
            again = Caller(*await asyncio.open_connection("127.0.0.1", relay.port))
            again.writer.write(b"again\n")
            assert await chosen.get() == [again.port]
            assert echo.heard.empty()
        assert await again.reader.readline() == b"again\n"
        again.writer.close()
