"""Compares what should be with what is, on every tick and whenever something has changed."""

import asyncio
import os
from collections.abc import Awaitable, Callable

from actors.fleet import Fleet
from actors.shard_supervisor.balancing import Balancing
from actors.shard_supervisor.census import NEVER, Census
from actors.shard_supervisor.chronicle import Chronicle
from actors.shard_supervisor.creating import Creating
from actors.shard_supervisor.handovers import Handovers
from actors.shard_supervisor.nodes import Nodes
from actors.shard_supervisor.report import describe
from actors.shard_supervisor.staffing import Staffing
from actors.shard_supervisor.stalls import Stalls
from actors.shard_supervisor.watch import Watch
from cluster import refusals, subjects
from cluster.beats import BEAT_INTERVAL_S, SupervisorBeat
from cluster.mailbox import Handler, Mailbox
from cluster.tasks import Tasks
from cluster.totals import Totals
from cluster.wiring import Wiring
from engine.game import Json

_TICK_S = 0.25
_LIST_NODES_S = 1
_CHECK_STALLS_S = 1
_READ_STORE_S = 5
_COUNT_FLEET_S = 15
_FEW_ROOMS = 10


class ShardSupervisor:
    def __init__(self, wiring: Wiring, fleet: Fleet) -> None:
        self._tasks = tasks = Tasks()
        self._mailbox = mailbox = Mailbox(wiring)
        self._changed = asyncio.Event()
        self._census = census = Census(wiring.settings, self._changed.set)
        self._chronicle = Chronicle(wiring)
        self._watch = Watch(wiring, fleet, census, mailbox, tasks)
        handovers = Handovers(wiring, census, self._watch, self._chronicle, mailbox, tasks)
        self._creating = Creating(wiring, census, handovers, mailbox)
        self._staffing = Staffing(census, self._watch, handovers)
        self._balancing = Balancing(census, handovers)
        self._nodes = Nodes(wiring, fleet, census, self._chronicle, self._balancing)
        self._stalls = Stalls(wiring, census, self._watch)
        self._totals = Totals()
        self._store_read_at = self._beaten_at = NEVER
        self._all_served = self._said_ready = False
        self._said_outline: object = None

    def start(self) -> None:
        self._watch.start()
        # Added up in one place, so that every gateway gives Prometheus the same counters.
        self._mailbox.listen(subjects.ACTOR_BEATS, self._totals.add_actor)
        self._mailbox.listen(subjects.GATEWAY_BEATS, self._totals.add_gateway)
        self._mailbox.serve(
            subjects.SHARD_SUPERVISOR,
            {
                "create": self._shown_first(self._creating.create),
                "drain": self._shown_first(self._nodes.drain),
                "undrain": self._shown_first(self._nodes.undrain),
                "drains_changed": lambda _: self._nodes.read_store(),
                "move": self._move,
                "rebalance": lambda _: self._balancing.rebalance("operator"),
            },
        )
        steps: list[tuple[float, Callable[[], Awaitable[None] | None]]] = [
            (_TICK_S, self._tick),
            (_TICK_S, self._read_store),
            (_TICK_S, self._chronicle.write),
            (_LIST_NODES_S, self._nodes.list_fleet),
            (_CHECK_STALLS_S, self._stalls.check),
            (_COUNT_FLEET_S, self._watch.count_fleet),
            (0, self._act_on_change),
        ]
        for interval_s, step in steps:
            self._tasks.every(interval_s, step)

    def stop(self) -> None:
        """The actors play on."""
        self._watch.stop()
        self._mailbox.close()
        self._tasks.cancel()

    @property
    def detail(self) -> Json:
        informed = self._informed
        described = describe(self._census, lambda node_id: informed and self._nodes.is_empty(node_id))
        return {"ready": self._is_ready(), **described}

    @property
    def _informed(self) -> bool:
        return self._nodes.store_read and self._watch.settled

    def _shown_first(self, handle: Callable[[Json], Awaitable[Json | None]]) -> Handler:
        """Whoever gets the answer and then looks at the cluster sees its effect."""

        async def answer(message: Json) -> Json | None:
            answered = await handle(message)
            if self._outline() != self._said_outline:
                self._beat()
            return answered

        return answer

    def _outline(self) -> object:
        """What is worth a heartbeat of its own when it changes."""
        shards = self._census.shards.values()
        return [(shard.id, shard.epoch, min(shard.rooms, _FEW_ROOMS)) for shard in shards], list(self._census.draining)

    def _move(self, message: Json) -> None:
        if not self._informed:
            raise refusals.unavailable()
        self._balancing.ask_move(message)

    async def _read_store(self) -> None:
        if self._census.now() - self._store_read_at >= _READ_STORE_S:
            await self._watch.read_store()
            await self._nodes.read_store()
            self._store_read_at = self._census.now()

    def _tick(self) -> None:
        self._watch.send_echo()
        self._creating.expire_waiting()
        if self._informed and self._watch.hears:
            self._balancing.plan()
            self._staffing.retire_one(self._creating.waiting)
        self._changed.set()
        if self._census.now() - self._beaten_at > BEAT_INTERVAL_S - _TICK_S / 2:
            self._beat()

    async def _act_on_change(self) -> None:
        await self._changed.wait()
        self._changed.clear()
        if not self._watch.store_read or not self._watch.hears:
            return
        # The order is who gets a warm actor first.
        self._staffing.recover_orphans()
        if self._informed:
            self._nodes.note_changes()
            self._balancing.begin_moves()
            self._creating.place_waiting()
            self._staffing.start_actors(self._creating.waiting)
            if (not self._said_ready and self._is_ready()) or self._outline() != self._said_outline:
                self._beat()

    def _is_ready(self) -> bool:
        census = self._census
        if not self._informed:
            return False
        self._all_served = self._all_served or all(
            shard.served_at > NEVER for shard in census.shards.values() if shard.rooms
        )
        # A cluster that makes each room wait for its actor can create one for as long as it can start actors.
        can_start = census.settings.rooms_per_actor == 1 and self._said_ready and any(s.open for s in census.sites())
        return self._all_served and (self._creating.can_place() or can_start or self._creating.is_full())

    def _beat(self) -> None:
        detail: Json = self.detail | {"totals": self._totals.counts}
        self._beaten_at, self._said_ready = self._census.now(), detail["ready"]
        self._said_outline = self._outline()
        self._mailbox.send(subjects.SUPERVISOR_BEATS, SupervisorBeat(name="shards", pid=os.getpid(), detail=detail))
