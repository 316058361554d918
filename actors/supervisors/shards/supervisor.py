"""Compares what should be with what is, on every tick and whenever something has changed."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from actors.fleet import Fleet
from actors.supervisors.shards.actor_pool import ActorPool
from actors.supervisors.shards.balancing import Balancing
from actors.supervisors.shards.failure_detector import FailureDetector
from actors.supervisors.shards.handovers import Handovers
from actors.supervisors.shards.homecoming import Homecoming
from actors.supervisors.shards.listing import LIST_NODES_S, NodeListing
from actors.supervisors.shards.nodes import Nodes
from actors.supervisors.shards.report import describe
from actors.supervisors.shards.room_placer import RoomPlacer
from actors.supervisors.shards.stalls import Stalls
from actors.supervisors.shards.state import NEVER, ClusterState
from actors.supervisors.shards.timeline_writer import TimelineWriter
from cluster import refusals
from cluster.bus import subjects
from cluster.bus.listening import ListeningSpan
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import (
    HEARTBEAT_INTERVAL_S,
    ActorHeartbeat,
    ClusterMap,
    GatewayHeartbeat,
    SupervisorHeartbeat,
)
from cluster.messages.nodes import Rejoin
from cluster.messages.shard import CreateRoom
from cluster.messages.supervisors import Drain, DrainsChanged, MoveShard, Rebalance, Undrain
from cluster.runtime.tasks import Tasks
from cluster.runtime.totals import Totals
from cluster.wiring import Wiring

M = TypeVar("M")
T = TypeVar("T")

_TICK_S = 0.25
_CHECK_STALLS_S = 1
_READ_STORE_S = 5
_COUNT_FLEET_S = 15
_FEW_ROOMS = 10


class ShardSupervisor:
    def __init__(
        self, wiring: Wiring, fleet: Fleet, listing: NodeListing | None = None, term: int | None = None
    ) -> None:
        self._tasks = tasks = Tasks()
        self._mailbox = mailbox = Mailbox(wiring)
        self._changed = asyncio.Event()
        self._cluster = cluster = ClusterState(wiring.settings, self._changed.set, wiring.steady_clock)
        cluster.term = term
        self._timeline = TimelineWriter(wiring)
        self._detector = FailureDetector(wiring, fleet, cluster, mailbox, tasks)
        handovers = Handovers(wiring, cluster, self._detector, self._timeline, mailbox, tasks)
        self._placer = RoomPlacer(wiring, cluster, handovers, mailbox)
        self._pool = ActorPool(cluster, self._detector, handovers)
        self._balancing = Balancing(cluster, handovers)
        self._nodes = Nodes(wiring, listing or NodeListing(fleet), cluster, self._timeline, self._balancing)
        self._homecoming = Homecoming(cluster, self._nodes, handovers)
        self._stalls = Stalls(wiring, cluster, self._detector)
        self._totals, self._supports = Totals(), wiring.supports
        self._store_read_at = self._heartbeat_sent_at = NEVER
        self._all_served = self._said_ready = False
        self._said_outline: object = None

    def inherit(self, heard: Iterable[tuple[float, ActorHeartbeat]], listening: ListeningSpan) -> None:
        """What this process heard while it stood by."""
        self._detector.inherit(heard, listening)
        self._nodes.update()

    def start(self) -> None:
        # The totals are added up in one place, so that every gateway gives Prometheus the same counters.
        self._detector.start(self._totals.add_actor)
        self._mailbox.listen(
            subjects.GATEWAY_HEARTBEATS, GatewayHeartbeat, self._totals.add_gateway, self._cluster.note_gateway
        )
        self._mailbox.serve(
            subjects.SHARD_SUPERVISOR,
            {
                CreateRoom: self._shown_first(self._placer.create),
                Drain: self._shown_first(self._nodes.drain),
                Undrain: self._shown_first(self._nodes.undrain),
                DrainsChanged: lambda _: self._nodes.read_store(),
                Rejoin: self._nodes.ask_to_rejoin,
                MoveShard: self._move,
                Rebalance: self._rebalance,
            },
        )
        steps: list[tuple[float, Callable[[], Awaitable[None] | None]]] = [
            (_TICK_S, self._tick),
            (_TICK_S, self._read_store),
            (_TICK_S, self._timeline.write),
            (LIST_NODES_S, self._nodes.list_fleet),
            (_TICK_S, self._bring_home),
            (_CHECK_STALLS_S, self._stalls.check),
            (_COUNT_FLEET_S, self._detector.count_fleet),
            (0, self._act_on_change),
        ]
        for interval_s, step in steps:
            self._tasks.every(interval_s, step)

    def stop(self) -> None:
        """The actors play on."""
        self._detector.stop()
        self._mailbox.close()
        self._tasks.cancel()

    @property
    def map(self) -> ClusterMap:
        informed, nodes = self._informed, self._nodes
        return describe(
            self._cluster, self._is_ready(), lambda node_id: informed and nodes.is_empty(node_id), self._totals.counts
        )

    @property
    def _informed(self) -> bool:
        return self._nodes.store_read and self._detector.settled

    def _shown_first(self, handle: Callable[[M], Awaitable[T]]) -> Callable[[M], Awaitable[T]]:
        """Whoever gets the answer and then looks at the cluster sees its effect."""

        async def answer(message: M) -> T:
            answered = await handle(message)
            if self._outline() != self._said_outline:
                self._send_heartbeat()
            return answered

        return answer

    def _outline(self) -> object:
        """What is worth a heartbeat of its own when it changes."""
        shards = self._cluster.shards.values()
        return [(shard.id, shard.epoch, min(shard.rooms, _FEW_ROOMS)) for shard in shards], list(self._cluster.draining)

    def _move(self, message: MoveShard) -> None:
        if not self._informed:
            raise refusals.unavailable()
        self._balancing.ask_move(message)

    def _rebalance(self, _: Rebalance) -> None:
        self._cluster.retry_everything()
        self._balancing.rebalance("operator")

    async def _read_store(self) -> None:
        if self._cluster.now() - self._store_read_at >= _READ_STORE_S:
            await self._detector.read_store()
            await self._nodes.read_store()
            self._store_read_at = self._cluster.now()

    async def _bring_home(self) -> None:
        if self._informed and self._detector.hears:
            await self._homecoming.step()

    def _tick(self) -> None:
        self._nodes.update()
        self._detector.abandon_starts()
        self._detector.send_echo()
        self._placer.expire_waiting()
        if self._informed and self._detector.hears:
            self._balancing.plan()
            self._pool.retire_one(self._placer.waiting)
        self._changed.set()
        if self._cluster.now() - self._heartbeat_sent_at > HEARTBEAT_INTERVAL_S - _TICK_S / 2:
            self._send_heartbeat()

    async def _act_on_change(self) -> None:
        await self._changed.wait()
        self._changed.clear()
        if not self._detector.store_read or not self._detector.hears:
            return
        # The order is who gets a warm actor first.
        self._pool.recover_orphans()
        if self._informed:
            self._nodes.note_changes()
            self._balancing.begin_moves()
            self._placer.place_waiting()
            self._pool.start_actors(self._placer.waiting)
            if (not self._said_ready and self._is_ready()) or self._outline() != self._said_outline:
                self._send_heartbeat()

    def _is_ready(self) -> bool:
        cluster = self._cluster
        if not self._informed:
            return False
        self._all_served = self._all_served or all(
            shard.served_at > NEVER or shard.takes.exhausted for shard in cluster.shards.values() if shard.rooms
        )
        # A cluster that makes each room wait for its actor can create one for as long as it can start actors.
        can_start = cluster.settings.rooms_per_actor == 1 and self._said_ready and any(s.open for s in cluster.sites())
        return self._all_served and (self._placer.can_place() or can_start or self._placer.is_full())

    def _send_heartbeat(self) -> None:
        mapped, own = self.map, self._supports
        self._heartbeat_sent_at, self._said_ready = self._cluster.now(), mapped["ready"]
        self._said_outline = self._outline()
        supports = own & (self._cluster.supports() or own)
        heartbeat = SupervisorHeartbeat(name="shards", pid=os.getpid(), supports=supports, map=mapped, leased=True)
        self._mailbox.publish(subjects.SUPERVISOR_HEARTBEATS, heartbeat)
