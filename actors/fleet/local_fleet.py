"""A fleet whose room actors run in this process, for tests and simulation."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from actors.fleet import FleetError, Node
from actors.room.actor import RoomActor
from cluster.runtime.tasks import Tasks
from cluster.wiring import Wiring


@dataclass
class _Running:
    actor: RoomActor
    node_id: str
    watchers: list[Callable[[], None]] = field(default_factory=list)


class LocalFleet:
    """`wiring_for` is given each new actor's id. Nodes are named node-1, node-2 and so on."""

    def __init__(self, wiring_for: Callable[[str], Wiring], nodes: int = 1) -> None:
        self._wiring_for = wiring_for
        self._nodes: dict[str, Node] = {}
        self._nodes_added = 0
        self._running: dict[str, _Running] = {}
        self._tasks = Tasks()
        self.unreachable: set[str] = set()
        """Nodes on which nothing can be started or stopped, and of whose deaths no word comes."""
        for _ in range(nodes):
            self.add_node()

    async def nodes(self) -> list[Node]:
        return list(self._nodes.values())

    async def actors(self) -> list[str]:
        return list(self._running)

    async def start_actor(self, actor_id: str, node_id: str) -> None:
        if node_id not in self._nodes:
            raise FleetError(f"there is no node {node_id}")
        if node_id not in self.unreachable:
            actor = RoomActor(self._wiring_for(actor_id), actor_id, node_id)
            self._running[actor_id] = _Running(actor, node_id)
            actor.start()
            self._tasks.spawn(self._exit_when_finished(actor_id, actor))

    async def stop_actor(self, actor_id: str) -> None:
        while actor_id in self._running and self.node_of(actor_id) in self.unreachable:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        self.kill(actor_id)

    def watch(self, actor_id: str, on_death: Callable[[], None]) -> None:
        if actor_id in self._running:
            self._running[actor_id].watchers.append(on_death)
        else:
            asyncio.get_running_loop().call_soon(on_death)

    @property
    def running(self) -> dict[str, RoomActor]:
        return {actor_id: running.actor for actor_id, running in self._running.items()}

    def node_of(self, actor_id: str) -> str:
        return self._running[actor_id].node_id

    def kill(self, actor_id: str) -> None:
        running = self._running.pop(actor_id, None)
        if running is None:
            return
        running.actor.stop()
        if running.node_id not in self.unreachable:
            for on_death in running.watchers:
                asyncio.get_running_loop().call_soon(on_death)
        # Lets the task that waits for its exit end.
        running.actor.finished.set()

    def add_node(self, cores: float = 2, memory_bytes: int = 8 * 2**30) -> str:
        self._nodes_added += 1
        node = Node(f"node-{self._nodes_added}", "127.0.0.1", cores, memory_bytes)
        self._nodes[node.id] = node
        return node.id

    def lose_node(self, node_id: str, *, noticed: bool = False) -> None:
        """Its actors die. As on Ray, the node stays listed and no death is reported, unless it is `noticed`."""
        if noticed:
            self._nodes.pop(node_id, None)
        else:
            self.unreachable.add(node_id)
        for actor_id in [actor_id for actor_id in self._running if self.node_of(actor_id) == node_id]:
            self.kill(actor_id)

    def close(self) -> None:
        for actor_id, running in list(self._running.items()):
            running.watchers.clear()
            self.kill(actor_id)
        self._tasks.cancel()

    async def _exit_when_finished(self, actor_id: str, actor: RoomActor) -> None:
        await actor.finished.wait()
        self.kill(actor_id)
