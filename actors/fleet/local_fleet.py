"""A fleet whose room actors run in this process, for tests and simulation."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from actors.fleet import Fleet, FleetError, Node, is_guest, process_of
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
        self.head_away = False
        """It answers no call, and reports no death."""
        self.stranded: set[str] = set()
        """Nodes of an earlier head. Their actors run on, unknown to this one."""
        for _ in range(nodes):
            self.add_node()

    async def nodes(self) -> list[Node]:
        await self._ask_head()
        return list(self._nodes.values())

    async def actors(self) -> list[str]:
        await self._ask_head()
        return [each for each in self._running if not is_guest(each) and self.node_of(each) not in self.stranded]

    async def start_actor(self, actor_id: str, node_id: str) -> None:
        await self._ask_head()
        if node_id not in self._nodes:
            raise FleetError(f"there is no node {node_id}")
        if node_id not in self.unreachable:
            self._run(actor_id, node_id)

    async def start_guest(self, actor_id: str, node_id: str) -> None:
        if not self.in_process_of(actor_id):
            raise FleetError(f"{process_of(actor_id)} does not answer")
        self._run(actor_id, node_id)

    async def stop_actor(self, actor_id: str) -> None:
        await self._ask_head()
        while actor_id in self._running and self.node_of(actor_id) in self.unreachable:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        for each in self.in_process_of(actor_id):
            if each in self._running and self.node_of(each) not in self.stranded:
                self.kill(each)

    def watch(self, actor_id: str, on_death: Callable[[], None]) -> None:
        if actor_id in self._running:
            self._running[actor_id].watchers.append(on_death)
        elif not self.head_away:
            asyncio.get_running_loop().call_soon(on_death)

    def seen_from(self, node_id: str) -> Fleet:
        """For a supervisor on that node, which has no head once the node is stranded."""
        return _View(self, node_id)

    def replace_head(self) -> str:
        """A new head starts, with a node of its own and no other."""
        self.stranded.update(self._nodes)
        self._nodes.clear()
        self.head_away = False
        return self.add_node()

    def in_process_of(self, actor_id: str) -> list[str]:
        return [each for each in self._running if process_of(each) == process_of(actor_id)]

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
        if not self.head_away and running.node_id not in self.unreachable | self.stranded:
            for on_death in running.watchers:
                asyncio.get_running_loop().call_soon(on_death)
        # Lets the task that waits for its exit end.
        running.actor.finished.set()

    def add_node(self, cores: float = 2, memory_bytes: int = 8 * 2**30) -> str:
        self._nodes_added += 1
        node = Node(f"node-{self._nodes_added}", "127.0.0.1", cores, memory_bytes, is_head=not self._nodes)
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

    def _run(self, actor_id: str, node_id: str) -> None:
        actor = RoomActor(self._wiring_for(actor_id), actor_id, node_id)
        self._running[actor_id] = _Running(actor, node_id)
        actor.start()
        self._tasks.spawn(self._exit_when_finished(actor_id, actor))

    async def _ask_head(self) -> None:
        while self.head_away:  # noqa: ASYNC110
            await asyncio.sleep(0.1)

    async def _exit_when_finished(self, actor_id: str, actor: RoomActor) -> None:
        await actor.finished.wait()
        self.kill(actor_id)


class _View:
    def __init__(self, fleet: LocalFleet, node_id: str) -> None:
        self._fleet, self._node_id = fleet, node_id

    async def nodes(self) -> list[Node]:
        await self._reach_head()
        return await self._fleet.nodes()

    async def actors(self) -> list[str]:
        await self._reach_head()
        return await self._fleet.actors()

    async def start_actor(self, actor_id: str, node_id: str) -> None:
        await self._reach_head()
        await self._fleet.start_actor(actor_id, node_id)

    async def start_guest(self, actor_id: str, node_id: str) -> None:
        await self._fleet.start_guest(actor_id, node_id)

    async def stop_actor(self, actor_id: str) -> None:
        await self._reach_head()
        await self._fleet.stop_actor(actor_id)

    def watch(self, actor_id: str, on_death: Callable[[], None]) -> None:
        self._fleet.watch(actor_id, lambda: None if self._node_id in self._fleet.stranded else on_death())

    async def _reach_head(self) -> None:
        while self._fleet.head_away or self._node_id in self._fleet.stranded:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
