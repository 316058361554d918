"""A shard supervisor that waits for its lease. It listens already, so it knows who is dead as soon as it leads."""

import asyncio
from collections.abc import Callable

from actors.fleet import Fleet, FleetError, Node
from actors.supervisors.lease import Lease
from actors.supervisors.shards.listing import LIST_NODES_S, NodeListing
from actors.supervisors.shards.supervisor import ShardSupervisor
from cluster.bus import subjects
from cluster.bus.listening import ListeningSpan
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import ActorHeartbeat
from cluster.runtime.tasks import Tasks
from cluster.store.db.database import StoreUnavailable
from cluster.wiring import Wiring

_KEPT_SILENCES = 5


class ShardStandby:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._listing = fleet, NodeListing(fleet)
        self._now = asyncio.get_running_loop().time
        self._tasks = Tasks()
        self._mailbox: Mailbox | None = None
        self._heard: dict[str, tuple[float, ActorHeartbeat]] = {}

    def stand_by(self, wiring: Wiring) -> None:
        self._mailbox = Mailbox(wiring)
        self._mailbox.listen(subjects.ACTOR_HEARTBEATS, ActorHeartbeat, self._keep)
        self._tasks.every(LIST_NODES_S, self._listing.refresh)
        self._tasks.every(LIST_NODES_S, lambda: self._forget(_KEPT_SILENCES * wiring.settings.dead_after_s))

    def build(self, lease: Lease, listening: ListeningSpan) -> ShardSupervisor:
        supervisor = ShardSupervisor(lease.wiring, _FencedFleet(self._fleet, lease), self._listing, lease.term)
        supervisor.inherit(sorted(self._heard.values(), key=lambda heard: heard[0]), listening)
        return supervisor

    def stop(self) -> None:
        self._tasks.cancel()
        self._heard.clear()
        if self._mailbox is not None:
            self._mailbox.close()

    def _keep(self, beat: ActorHeartbeat) -> None:
        self._heard[beat["id"]] = self._now(), beat

    def _forget(self, after_s: float) -> None:
        self._heard = {key: heard for key, heard in self._heard.items() if self._now() - heard[0] < after_s}


class _FencedFleet:
    """Ray knows of no term, so the store is asked before each start and each kill."""

    def __init__(self, fleet: Fleet, lease: Lease) -> None:
        self._fleet, self._lease = fleet, lease

    async def nodes(self) -> list[Node]:
        return await self._fleet.nodes()

    async def actors(self) -> list[str]:
        return await self._fleet.actors()

    async def start_actor(self, actor_id: str, node_id: str) -> None:
        await self._check()
        await self._fleet.start_actor(actor_id, node_id)

    async def start_guest(self, actor_id: str, node_id: str) -> None:
        await self._check()
        await self._fleet.start_guest(actor_id, node_id)

    async def stop_actor(self, actor_id: str) -> None:
        await self._check()
        await self._fleet.stop_actor(actor_id)

    def watch(self, actor_id: str, on_death: Callable[[], None]) -> None:
        self._fleet.watch(actor_id, on_death)

    async def _check(self) -> None:
        try:
            is_held = await self._lease.confirm()
        except StoreUnavailable as error:
            raise FleetError(f"the lease cannot be checked: {error}") from error
        if not is_held:
            raise FleetError("this supervisor has been replaced")
