"""A room actor's process. While Ray can start no more of them, it also runs guests: further room actors."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from actors.room.actor import RoomActor
from cluster import refusals
from cluster.bus.mailbox import Mailbox
from cluster.messages.nodes import StartGuest, process_subject
from cluster.runtime.tasks import Tasks
from cluster.wiring import Wiring

Connect = Callable[[str], Awaitable[tuple[Wiring, Callable[[], Awaitable[None]]]]]
"""Gives a guest a bus and a store of its own, so that its commits queue behind nobody's, and the way to close them."""


class ActorProcess:
    def __init__(self, wiring: Wiring, actor_id: str, node_id: str, connect: Connect) -> None:
        self._wiring, self._id, self._node_id, self._connect = wiring, actor_id, node_id, connect
        self._tasks, self._mailbox = Tasks(), Mailbox(wiring)
        self._actors: dict[str, RoomActor] = {}
        self._ever_asked: set[str] = set()
        self._cpu_s: dict[str, float] = {}
        self._cpu_shared_s = 0.0
        self.finished = asyncio.Event()
        """Set when its last actor has finished."""

    def start(self) -> None:
        self._mailbox.serve(process_subject(self._id), {StartGuest: self._start_guest})
        self._tasks.spawn(self._run(self._wiring, self._id))

    async def release(self) -> None:
        self._mailbox.stop_listening(process_subject(self._id))
        await asyncio.gather(*(actor.release() for actor in self._actors.values()))

    def _start_guest(self, message: StartGuest) -> None:
        if self.finished.is_set():
            raise refusals.unavailable()
        # A repeated message must not bring back an actor that has served a shard.
        if message.actor_id not in self._ever_asked:
            self._ever_asked.add(message.actor_id)
            self._tasks.spawn(self._run_guest(message.actor_id))

    async def _run_guest(self, actor_id: str) -> None:
        wiring, close = await self._connect(actor_id)
        try:
            await self._run(wiring, actor_id)
        finally:
            await close()

    async def _run(self, wiring: Wiring, actor_id: str) -> None:
        self._cpu_s[actor_id] = 0
        wiring = replace(wiring, cpu_clock=lambda: self._cpu_of(actor_id))
        actor = self._actors[actor_id] = RoomActor(wiring, actor_id, self._node_id)
        actor.start()
        await actor.finished.wait()
        actor.stop()
        del self._actors[actor_id], self._cpu_s[actor_id]
        if not self._actors:
            self.finished.set()

    def _cpu_of(self, actor_id: str) -> float:
        """Equal shares, so that the process is counted once in its node's load."""
        before, self._cpu_shared_s = self._cpu_shared_s, self._wiring.cpu_clock()
        for each in self._cpu_s:
            self._cpu_s[each] += (self._cpu_shared_s - before) / len(self._cpu_s)
        return self._cpu_s[actor_id]
