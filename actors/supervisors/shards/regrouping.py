"""Which rooms should change shards or nodes: to even out the nodes, to empty parked ones, and within each node."""

from collections.abc import Sequence
from dataclasses import dataclass

from actors.supervisors.shards.state import NEVER, ClusterState, PlannedMove
from actors.supervisors.shards.transfers import Transfers
from cluster.packing import plan_packing, plan_reshaping
from cluster.placement import Move, NodeCapacity, ShardLoad
from cluster.spreading import Give, plan_evening, reason_to_even_out, rooms_differ
from cluster.store.operators.timeline import MoveCause

UNEVEN_S = 20
"""Nodes are evened out unasked once they have been uneven for this long."""
REST_S = 60
"""And no sooner than this after the last time."""
SHARD_REST_S = 20
"""A shard that has just changed its actor or its rooms is not split or merged within its node."""

_COUNTED_S = 1.2
"""By then, heartbeats count the rooms where they have gone."""
_LATE_S = 5
_MEASURED_S = 10
_MOST_LOAD_ROUNDS = 3
_MOVES_A_ROUND = 12
_PATIENCE_S = 60


@dataclass
class _Evening:
    """One evening out, which goes round by round until nothing is left to gain."""

    cause: MoveCause
    began_at: float
    by_load: bool = False
    room_rounds: int = 0
    load_rounds: int = 0


class Regrouping:
    def __init__(self, cluster: ClusterState, transfers: Transfers) -> None:
        self._cluster, self._transfers = cluster, transfers
        self._evening: _Evening | None = None
        self._even_at = self._worked_at = cluster.now()
        self._rests_until = self._held_until = NEVER

    def even_out(self, cause: MoveCause) -> None:
        self._evening = _Evening(cause, self._cluster.now())

    def hold_until(self, until: float) -> None:
        """Leave the nodes uneven, unless one runs hot."""
        self._held_until = until

    def give_up(self) -> MoveCause | None:
        """Returns why the nodes were being evened out, if they were."""
        evening, self._evening = self._evening, None
        return None if evening is None else evening.cause

    def plan(self, sites: Sequence[NodeCapacity], loads: Sequence[ShardLoad]) -> None:
        cluster, now = self._cluster, self._cluster.now()
        if cluster.planned_moves or self._transfers.busy or any(shard.in_motion for shard in cluster.shards.values()):
            self._worked_at = now
        if now - self._worked_at < _COUNTED_S:
            return
        if self._take(plan_packing(sites, loads, cluster.settings.rooms_per_actor), "quiet"):
            return
        if self._evening is None:
            self._watch(sites, loads)
        if self._evening is None or not self._continue(self._evening, sites, loads):
            rested = cluster.regrouping_loads(SHARD_REST_S)
            for site in sites:
                if site.open and (planned := plan_reshaping(site, rested, cluster.settings.rooms_per_actor)):
                    self._transfers.add(*planned)

    def _watch(self, sites: Sequence[NodeCapacity], loads: Sequence[ShardLoad]) -> None:
        now, reason = self._cluster.now(), reason_to_even_out(sites, loads)
        if reason is None or (reason == "uneven" and now < self._held_until):
            self._even_at = now
        elif now - self._even_at >= UNEVEN_S and now >= self._rests_until:
            self.even_out(reason)

    def _continue(self, evening: _Evening, sites: Sequence[NodeCapacity], loads: Sequence[ShardLoad]) -> bool:
        """Whether another round has begun. The last look is at measured load, which only settles after a while."""
        cluster, now = self._cluster, self._cluster.now()
        held_up = any(load.rooms and not load.movable for load in loads)
        # A large shard that is late with one heartbeat would leave the work to small ones, each needing an actor.
        if held_up and now - max(evening.began_at, self._worked_at) < _LATE_S:
            return False
        is_measured = not evening.room_rounds + evening.load_rounds or now - self._worked_at >= _MEASURED_S
        if is_measured:
            counting_failed = evening.room_rounds > 0 and evening.by_load
            evening.by_load = evening.cause == "hot_node" or counting_failed or rooms_differ(sites, loads)
        elif evening.by_load:
            return False
        if evening.load_rounds < _MOST_LOAD_ROUNDS:
            steps = plan_evening(sites, loads, cluster.settings.rooms_per_actor, by_load=evening.by_load)
            if self._take(steps, evening.cause):
                evening.load_rounds += evening.by_load
                evening.room_rounds += not evening.by_load
                return True
        held_up = held_up or any(site.doubted for site in sites)
        if is_measured and not (held_up and now - evening.began_at < _PATIENCE_S):
            self._evening, self._rests_until, self._even_at = None, now + REST_S, now
        return False

    def _take(self, steps: Sequence[Move | Give], cause: MoveCause) -> bool:
        for step in steps:
            if isinstance(step, Give):
                self._transfers.add(step, cause)
            elif len(self._cluster.planned_moves) < _MOVES_A_ROUND:
                self._cluster.planned_moves[step.shard_id] = PlannedMove(step.to_node, cause)
        return bool(steps)
