"""A gateway's timers do no more in one step for having more sockets or halls."""

import asyncio
from collections import Counter
from types import SimpleNamespace

from gateway.sockets.hall import Rereads
from gateway.sockets.silence import check_silence
from tests.support.virtual_time import on_virtual_time


@on_virtual_time
async def test_quiet_sockets_are_pinged_a_few_at_a_time_and_all_within_a_second():
    clock, pings = asyncio.get_running_loop().time, Counter()
    await asyncio.sleep(10)
    wires = [SimpleNamespace(heard_at=0, pinged_at=0, ping=lambda: pings.update([clock()])) for _ in range(10_000)]
    await check_silence(wires, 25)
    assert (pings.total(), max(pings.values())) == (10_000, 200)
    assert max(pings) < 11


@on_virtual_time
async def test_many_halls_take_turns_to_read_everything():
    rereads = Rereads()
    assert [rereads.book(1000) for _ in range(100)] == [10 + each / 2 for each in range(100)]
