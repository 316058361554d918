"""Actors that are heard but cannot reach the store. While this supervisor cannot either, nobody is to blame."""

from actors.supervisors.shards.failure_detector import FailureDetector
from actors.supervisors.shards.state import ActorRecord, ClusterState
from cluster.store.rooms.shards import try_writing
from cluster.wiring import Wiring

STALL_TIMEOUT_S = 10
"""Longer than an actor takes to notice that its connection is broken and to make another."""
_SHUNNED_S = 60
_LONGEST_GAP_S = 3


class Stalls:
    def __init__(self, wiring: Wiring, cluster: ClusterState, detector: FailureDetector) -> None:
        self._store, self._cluster, self._detector = wiring.store, cluster, detector
        self._stuck_since: dict[ActorRecord, float] = {}
        """Since then this supervisor has been able to write, without a gap."""
        self._wrote_at = 0.0

    async def check(self) -> None:
        cluster = self._cluster
        if not self._stuck():
            self._stuck_since.clear()
            return
        await self._store.write(try_writing)
        now = cluster.now()
        known = self._stuck_since if now - self._wrote_at <= _LONGEST_GAP_S else {}
        self._stuck_since, self._wrote_at = {actor: known.get(actor, now) for actor in self._stuck()}, now
        for actor, since in self._stuck_since.items():
            can_go_elsewhere = any(site.open and site.id != actor.node for site in cluster.sites())
            if now - since > STALL_TIMEOUT_S * max(1, actor.timeout_factor / 2) and can_go_elsewhere:
                # Its neighbours probably share the broken link.
                if record := cluster.nodes.get(actor.node or ""):
                    record.shunned_until = now + _SHUNNED_S
                self._detector.end(actor, "store_unreachable", since=since)

    def _stuck(self) -> list[ActorRecord]:
        cluster = self._cluster
        stalled = {shard.owner_id for shard in cluster.shards.values() if shard.stalled}
        return [
            actor
            for actor in cluster.actors.values()
            if cluster.is_fresh(actor) and (actor.job == "taking" or actor.id in stalled)
        ]
