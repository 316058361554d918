"""Splits and merges: one served shard gives rooms to another. The store settles whatever is cut short."""

import logging
from dataclasses import dataclass
from functools import partial
from typing import Literal

from actors.supervisors.shards.handovers import Handovers
from actors.supervisors.shards.state import START_TIMEOUT_S, ActorRecord, ClusterState, ShardRecord
from cluster.bus.mailbox import NoAnswer
from cluster.placement import ShardLoad
from cluster.spreading import Give, receiver
from cluster.store.operators.timeline import MoveCause
from engine.words import Refusal

log = logging.getLogger(__name__)

_ROOMS_A_CALL = 200
"""Between two calls the transfer may be called off."""
_MOST_UNANSWERED = 3
_RETRY_S = 3
"""Eight tries outlast the 20 s for which a room may not return to a shard."""


@dataclass(eq=False)
class _Transfer:
    give: Give
    cause: MoveCause
    giver: ShardRecord
    waiting_since: float | None = None
    opener: ActorRecord | None = None
    """The actor that is getting a new shard for these rooms."""
    taker: ShardRecord | None = None

    @property
    def is_opening(self) -> bool:
        return self.opener is not None and self.opener.job is not None


class Transfers:
    def __init__(self, cluster: ClusterState, handovers: Handovers) -> None:
        self._cluster, self._handovers = cluster, handovers
        self._planned: list[_Transfer] = []

    @property
    def busy(self) -> bool:
        return bool(self._planned)

    def add(self, give: Give, cause: MoveCause) -> None:
        self._planned.append(_Transfer(give, cause, self._cluster.shards[give.shard_id]))
        self._cluster.changed()

    def call_off(self) -> None:
        """Those under way stop after their next few rooms."""
        self._planned = []
        self._cluster.wanting_actor.clear()

    def begin(self) -> None:
        """A node takes part in one at a time, since rooms that pause together wait for each other."""
        cluster = self._cluster
        cluster.wanting_actor.clear()
        self._planned = [each for each in self._planned if each.taker or self._is_wanted(each)]
        if not self._planned:
            return
        giving = [shard for shard in cluster.shards.values() if shard.giving_to is not None]
        engaged = {shard.node for giver in giving for shard in (giver, giver.giving_to) if shard is not None}
        for transfer in self._planned:
            if transfer.is_opening:
                engaged |= {transfer.giver.node, transfer.give.to_node}
        for transfer in [each for each in self._planned if each.taker is None]:
            nodes = {transfer.giver.node, transfer.give.to_node}
            if self._prepare(transfer, may_start=engaged.isdisjoint(nodes)):
                engaged |= nodes

    def _prepare(self, transfer: _Transfer, *, may_start: bool) -> bool:
        """Whether it has begun. An actor is asked for while the transfer still waits for its turn."""
        cluster, give = self._cluster, transfer.give
        if any(other.is_opening and other.give.to_node == give.to_node for other in self._planned):
            return False
        loads = {load.id: load for load in cluster.loads(0)}
        chosen: ShardLoad | Literal["new"] | None
        if give.to_shard is not None:
            chosen = loads[give.to_shard] if give.to_shard in loads and loads[give.to_shard].movable else None
        elif give.to_node == transfer.giver.node:
            chosen = "new"
        else:
            site = next(site for site in cluster.sites() if site.id == give.to_node)
            chosen = receiver(loads[give.shard_id], site, list(loads.values()), cluster.settings.rooms_per_actor)
        if chosen == "new":
            spare = cluster.spare_on(give.to_node)
            if may_start and spare is not None:
                transfer.opener = spare
                self._handovers.open_for(spare, partial(self._start, transfer))
                return True
            cluster.wanting_actor.add(give.to_node)
        elif may_start and chosen is not None:
            self._start(transfer, cluster.shards[chosen.id])
            return True
        if may_start:
            transfer.waiting_since = transfer.waiting_since or cluster.now()
            if chosen is None or cluster.now() - transfer.waiting_since > START_TIMEOUT_S:
                self._planned.remove(transfer)
                self._note_failure(transfer.giver)
        return False

    def _is_wanted(self, transfer: _Transfer) -> bool:
        cluster, giver = self._cluster, transfer.giver
        return (
            cluster.shards.get(giver.id) is giver
            and cluster.is_served(giver)
            and giver.rooms > 0
            and not giver.work
            and giver.id not in cluster.planned_moves
            and any(site.open and site.id == transfer.give.to_node for site in cluster.sites())
            and cluster.can_move_rooms()
        )

    def _start(self, transfer: _Transfer, taker: ShardRecord) -> None:
        if transfer in self._planned and transfer.giver.giving_to is None:
            transfer.taker = transfer.giver.giving_to = taker
            # Like a room that is being created, this keeps the shard from passing for empty.
            taker.creating += 1
            self._handovers.tasks.spawn(self._carry_out(transfer, taker))

    async def _carry_out(self, transfer: _Transfer, taker: ShardRecord) -> None:
        cluster, giver = self._cluster, transfer.giver
        began_at, had, from_node = cluster.now(), giver.rooms, giver.node
        cores_before = [(owner, owner.cores_used) for shard in (giver, taker) if (owner := cluster.owner(shard))]
        try:
            given, left = await self._give(transfer, taker)
        finally:
            giver.giving_to = None
            taker.creating -= 1
            giver.regrouped_at = taker.regrouped_at = taker.used_at = cluster.now()
            if transfer in self._planned:
                self._planned.remove(transfer)
            cluster.changed()
        if not given:
            self._note_failure(giver)
            return
        giver.gives.reset()
        if len(cores_before) == 2:
            # Measuring it would take many seconds.
            (old, old_cores), (new, new_cores) = cores_before
            moved = old_cores * min(1, given / max(had, 1))
            old.cores_used, new.cores_used = old_cores - moved, new_cores + moved
        self._handovers.timeline.note(
            "split" if left else "merge",
            transfer.cause,
            shard_id=giver.id,
            from_node=from_node,
            to_node=taker.node,
            rooms=given,
            duration_s=round(cluster.now() - began_at, 4),
        )

    async def _give(self, transfer: _Transfer, taker: ShardRecord) -> tuple[int, int]:
        """Returns how many rooms went, and how many are left."""
        cluster, giver = self._cluster, transfer.giver
        left, taker_had, given, unanswered = giver.rooms, taker.rooms, 0, 0
        keep = max(0, left - transfer.give.rooms)
        while left > keep and transfer in self._planned and self._is_wanted(transfer) and cluster.is_served(taker):
            keep_now = max(keep, left - _ROOMS_A_CALL)
            try:
                answer = await self._handovers.give_rooms(giver, taker, keep_now)
            except (NoAnswer, Refusal) as error:
                if (unanswered := unanswered + 1) < _MOST_UNANSWERED and isinstance(error, NoAnswer):
                    continue
                log.warning("Gave up moving a shard's rooms for now: %r", error, extra={"shard": giver.id})
                break
            # The answer to a repeat does not count what the first try gave.
            given += max(answer.given, left - answer.rooms if unanswered else 0)
            left = giver.rooms = answer.rooms
            taker.rooms, unanswered = max(taker.rooms, taker_had + given), 0
            if left > keep_now:
                break
        return given, left

    def _note_failure(self, giver: ShardRecord) -> None:
        now = self._cluster.now()
        giver.gives.failed(now)
        giver.gives.not_before = now + _RETRY_S
