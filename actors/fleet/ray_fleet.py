"""The fleet on Ray. Ray's own calls block, so they run on threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import ray
from ray.exceptions import ActorDiedError, ActorUnschedulableError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from actors.fleet import FleetError, Node, process_of
from actors.fleet.ray_shells import NAMESPACE, RoomShell, live_nodes, short_node_id
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.nodes import StartGuest, process_subject
from cluster.wiring import Wiring
from engine.words import Refusal

T = TypeVar("T")

_NAME_PREFIX = "room-actor-"
_RETRY_S = 0.1
_GUEST_S = 3
_HEAD_RESOURCE = "node:__internal_head__"
_NODE_GIVEN_UP = "its node has died"
"""Ray says this of every actor on a node that it cannot reach, as when the head itself was cut off."""

_RemoteRoom: Any = ray.remote(RoomShell)


class RayFleet:
    def __init__(self, wiring: Wiring) -> None:
        self._mailbox = Mailbox(wiring)
        self._threads = ThreadPoolExecutor(4, "ray-fleet")
        # Its answer shows that the head is there, so it must not queue behind slower calls.
        self._lister = ThreadPoolExecutor(1, "ray-nodes")
        self._started_here: set[str] = set()
        self._ray_node_ids: dict[str, str] = {}
        self._starts: dict[str, asyncio.Task[None]] = {}
        self._deaths: dict[str, asyncio.Task[bool]] = {}

    async def nodes(self) -> list[Node]:
        alive = await self._ask(live_nodes, self._lister)
        self._ray_node_ids = {short_node_id(ray_id): ray_id for ray_id in alive}
        return [
            Node(node_id, alive[ray_id].node_manager_address, has["CPU"], int(has["memory"]), _HEAD_RESOURCE in has)
            for node_id, ray_id in self._ray_node_ids.items()
            if (has := alive[ray_id].resources_total)
        ]

    async def actors(self) -> list[str]:
        names: list[Any] = await self._ask(ray.util.list_named_actors)
        return [name.removeprefix(_NAME_PREFIX) for name in names if name.startswith(_NAME_PREFIX)]

    async def start_actor(self, actor_id: str, node_id: str) -> None:
        if node_id not in self._ray_node_ids:
            await self.nodes()
        if node_id not in self._ray_node_ids:
            raise FleetError(f"there is no node {node_id}")
        ray_node_id = self._ray_node_ids[node_id]
        self._started_here.add(actor_id)
        # A thread cannot be cancelled, so the start stays known until it has ended.
        start = self._starts[actor_id] = asyncio.create_task(self._ask(lambda: _start(actor_id, ray_node_id)))
        start.add_done_callback(lambda _: self._starts.pop(actor_id, None))
        await asyncio.shield(start)

    async def start_guest(self, actor_id: str, node_id: str) -> None:
        try:
            await self._mailbox.call(process_subject(process_of(actor_id)), StartGuest(actor_id), _GUEST_S)
        except (NoAnswer, Refusal) as error:
            raise FleetError(str(error)) from error

    async def stop_actor(self, actor_id: str) -> None:
        if (actor := await self._find(process_of(actor_id))) is not None:
            await self._ask(lambda: ray.kill(actor))
            await asyncio.shield(self._death_of(process_of(actor_id)))

    def watch(self, actor_id: str, on_death: Callable[[], None]) -> None:
        def report(death: asyncio.Task[bool]) -> None:
            if not death.cancelled() and death.result():
                on_death()

        self._death_of(process_of(actor_id)).add_done_callback(report)

    def _death_of(self, actor_id: str) -> asyncio.Task[bool]:
        if actor_id not in self._deaths:
            death = self._deaths[actor_id] = asyncio.create_task(self._wait_for_death(actor_id))
            death.add_done_callback(lambda _: self._deaths.pop(actor_id))
            death.add_done_callback(lambda _: self._started_here.discard(actor_id))
        return self._deaths[actor_id]

    async def _wait_for_death(self, actor_id: str) -> bool:
        """Returns once Ray has no such actor. False if it may be at work all the same."""
        while True:
            with suppress(FleetError, RayError):
                if (actor := await self._find(actor_id)) is None:
                    # Any other may be an earlier head's.
                    return actor_id in self._started_here
                try:
                    # This call waits behind the first, which never returns.
                    await (await self._ask(lambda: actor.run.remote(actor_id)))
                except (ActorDiedError, ActorUnschedulableError) as error:
                    return _NODE_GIVEN_UP not in str(error)
            await asyncio.sleep(_RETRY_S)

    async def _find(self, actor_id: str) -> Any:
        if actor_id in self._starts:
            await asyncio.wait([self._starts[actor_id]])
        return await self._ask(lambda: _find(actor_id))

    async def _ask(self, call: Callable[[], T], threads: ThreadPoolExecutor | None = None) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(threads or self._threads, call)
        except Exception as error:
            # Ray has no one type for its failures.
            raise FleetError(str(error)) from error


def _start(actor_id: str, ray_node_id: str) -> None:
    actor = _RemoteRoom.options(
        name=_NAME_PREFIX + actor_id,
        namespace=NAMESPACE,
        lifetime="detached",
        get_if_exists=True,
        num_cpus=0,
        scheduling_strategy=NodeAffinitySchedulingStrategy(ray_node_id, soft=False),
    ).remote()
    actor.run.remote(actor_id)


def _find(actor_id: str) -> Any:
    try:
        return ray.get_actor(_NAME_PREFIX + actor_id, NAMESPACE)
    except ValueError:
        return None
