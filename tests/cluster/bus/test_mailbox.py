"""Typed calls, between processes that may be of different releases."""

import asyncio
from dataclasses import dataclass

import pytest

from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.actor import Retire, Take, Taken
from cluster.messages.base import Message
from cluster.settings import Settings
from cluster.wiring import Wiring
from engine.words import Refusal
from tests.support.memory_bus import MemoryNetwork
from tests.support.virtual_time import on_virtual_time


@dataclass(frozen=True)
class LaterTake(Message[Taken], kind="take"):
    shard_id: object
    epoch: int
    outage_s: float
    urgent: bool


def connected(handlers):
    network = MemoryNetwork()
    caller, callee = (Mailbox(Wiring(Settings(), network.connect(name), None)) for name in ("caller", "callee"))
    callee.serve("subject", handlers)
    return caller, callee


async def code_of(call):
    with pytest.raises(Refusal) as caught:
        await call
    return caught.value.code


@on_virtual_time
async def test_both_sides_get_their_own_types_and_ignore_further_fields():
    received = []
    caller, _ = connected({Take: lambda take: received.append(take) or {"epoch": 4, "rooms": 2, "mood": "calm"}})

    assert await caller.call("subject", LaterTake(1, 3, 0.5, urgent=True), 1) == Taken(epoch=4, rooms=2)
    assert received == [Take(1, 3, 0.5)]


@on_virtual_time
async def test_a_call_that_cannot_be_read_or_whose_handler_throws_is_answered():
    caller, _ = connected({Take: lambda _: 1 / 0})

    assert await code_of(caller.call("subject", Retire(), 1)) == "unsupported"
    assert await code_of(caller.call("subject", LaterTake("one", 3, 0, urgent=True), 1)) == "unsupported"
    assert await code_of(caller.call("subject", Take(1, 3, 0), 1)) == "internal"


@on_virtual_time
async def test_a_mailbox_that_has_stopped_listening_leaves_the_answer_to_the_next_owner():
    caller, callee = connected({Retire: lambda _: None})
    callee.stop_listening("subject")

    with pytest.raises(NoAnswer):
        await caller.call("subject", Retire(), 1)


@on_virtual_time
async def test_a_listener_skips_what_has_another_shape():
    caller, callee, heard = *connected({}), []
    callee.listen("news", Taken, heard.append)
    for value in ({"epoch": "soon"}, Taken(1, 2)):
        caller.publish("news", value)
    await asyncio.sleep(1)

    assert heard == [Taken(1, 2)]
