"""Heartbeats: what each process says of itself twice a second."""

import asyncio
from typing import Literal, TypedDict

from cluster.runtime.metrics import Durations

HEARTBEAT_INTERVAL_S = 0.5


class ShardStatus(TypedDict):
    id: int
    epoch: int
    rooms: int
    phases: dict[str, dict[str, int]]
    """Rooms by game, then by phase."""
    stalled: str | None
    """Why commits have stopped, while they have."""


class ActorHeartbeat(TypedDict):
    id: str
    node: str
    pid: int
    shard: ShardStatus | None
    """The shard that it serves. None for a warm actor, and while it only loads one."""
    cpu_s: float
    moves: int
    commits: Durations


class GatewayHeartbeat(TypedDict):
    id: str
    pid: int
    sockets: int
    draining: bool
    cpu_s: float
    commands: Durations
    """From a command's arrival until its answer is written."""


class SupervisorHeartbeat(TypedDict):
    name: Literal["shards", "votes", "presence"]
    pid: int
    detail: dict[str, object]
    """What that supervisor has to tell operators."""


class ListeningSpan:
    """How long heartbeats have been arriving without a break.

    Silence from others means nothing to a process that was itself frozen, or cut off from the bus.
    """

    def __init__(self, break_s: float) -> None:
        self._break_s = break_s
        self._loop = asyncio.get_running_loop()
        self._since = self._last = float("-inf")

    def heard(self) -> None:
        now = self._loop.time()
        if now - self._last > self._break_s:
            self._since = now
        self._last = now

    @property
    def silent_s(self) -> float:
        return self._loop.time() - self._last

    @property
    def unbroken_s(self) -> float:
        return 0.0 if self.silent_s > self._break_s else self._loop.time() - self._since
