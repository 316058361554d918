"""What the shard supervisor needs of Ray: nodes, and room actors to start, stop and watch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol


class FleetError(Exception):
    """The fleet did not answer, or could not do it. The supervisor tries again later."""


@dataclass(frozen=True)
class Node:
    id: str
    """New each time a node starts. Its actors give the same id in their heartbeats."""
    address: str
    cores: float
    memory_bytes: int
    is_head: bool = False


def guest_id(host_id: str, suffix: str) -> str:
    """A guest is an actor that runs in another actor's process, which its id names."""
    return f"{process_of(host_id)}+{suffix}"


def process_of(actor_id: str) -> str:
    return actor_id.partition("+")[0]


def is_guest(actor_id: str) -> bool:
    return process_of(actor_id) != actor_id


class Fleet(Protocol):
    """No method blocks the event loop. The supervisor sets its own time limits, so any call may be cancelled."""

    async def nodes(self) -> list[Node]:
        """The nodes believed to be alive. A dead one may stay listed for many seconds. Asked about once a second."""

    async def actors(self) -> list[str]:
        """The ids of all room actors not known to be dead, whoever started them. Asked rarely, to find silent ones."""

    async def start_actor(self, actor_id: str, node_id: str) -> None:
        """Start `RoomActor(wiring, actor_id, node_id)` on that node. It outlives the caller and is never restarted.

        May return before the actor runs: its first heartbeat says when it does.
        """

    async def start_guest(self, actor_id: str, node_id: str) -> None:
        """As `start_actor`, but in the running process that the id names. Only this needs no head."""

    async def stop_actor(self, actor_id: str) -> None:
        """Kill the actor's process at once, even a frozen one, with all its actors. An unknown one is no error.

        Returns when the process is dead, as far as the fleet can tell; on an unreachable node that may be never.
        """

    def watch(self, actor_id: str, on_death: Callable[[], None]) -> None:
        """Call `on_death` once, on this event loop, as soon as the actor is known to be dead.

        Works for actors that an earlier supervisor started. A fleet that cannot be reached reports no death. Nor need
        it for an actor that it does not know, or whose node it has given up: that one may be at work.
        """
