"""Keeping the right actors: one for each orphaned shard, a standby a node, two for new rooms, and no more."""

from collections import Counter
from math import ceil

from actors.supervisors.shards.failure_detector import FailureDetector
from actors.supervisors.shards.handovers import Handovers
from actors.supervisors.shards.state import NEVER, ActorRecord, ClusterState, ShardRecord
from cluster.placement import READY_ACTORS, NodeCapacity, failover_targets, plan_starts, standbys

LINGER_S = 15
"""An actor that is not needed stays this long, since it is costly to start another."""
_UNCLAIMED_S = 10


class ActorPool:
    def __init__(self, cluster: ClusterState, detector: FailureDetector, handovers: Handovers) -> None:
        self._cluster, self._detector, self._handovers = cluster, detector, handovers

    def recover_orphans(self) -> None:
        cluster = self._cluster
        for shard in cluster.orphans():
            if (actor := self._rescuer(shard)) is None:
                break
            self._handovers.recover(shard, actor)
        for shard in list(cluster.shards.values()):
            # One that never had an owner may be about to get its first.
            settled = shard.epoch or cluster.now() - shard.known_at > _UNCLAIMED_S
            if settled and not shard.rooms and not shard.work and not cluster.owner(shard):
                self._handovers.drop(shard)

    def start_actors(self, waiting_rooms: int) -> None:
        cluster = self._cluster
        orphans = len(cluster.orphans())
        # An actor that nobody waits for must not take the CPU from one that players do.
        if not orphans and not waiting_rooms and cluster.now() < self._handovers.recovering_until:
            return
        starting = Counter(actor.node for actor in cluster.actors.values() if actor.heard_at == NEVER)
        with_rooms = {shard.node for shard in cluster.shards.values() if shard.rooms}
        for node_id in plan_starts(cluster.sites(), orphans, waiting_rooms):
            # An actor that is retiring counts as a shard. A standby for it would be retired next, and so on for ever.
            if node_id in cluster.draining and not orphans and node_id not in with_rooms:
                continue
            record = cluster.nodes[node_id]
            # Starting is all CPU: more at once than there are cores only makes the first one later.
            if starting[node_id] < max(2, ceil(record.node.cores)) and record.can_start(cluster.now()):
                starting[node_id] += 1
                self._detector.launch(node_id)

    def retire_one(self, waiting_rooms: int) -> None:
        cluster, sites = self._cluster, self._cluster.sites()
        if waiting_rooms or cluster.orphans():
            return
        surplus = sum(site.ready for site in sites if site.open) > READY_ACTORS
        by_id: dict[str | None, NodeCapacity] = {site.id: site for site in sites}
        for shard in cluster.shards.values():
            site, owner = by_id.get(shard.node), cluster.owner(shard)
            if site and owner and cluster.is_empty(shard) and cluster.is_served(shard):
                unwanted = surplus or site.shards > site.limit
                if site.draining or site.parked or (unwanted and cluster.now() - shard.used_at > LINGER_S):
                    self._handovers.retire(owner, shard)
                    return
        warm = cluster.warm_actors()
        for actor in warm:
            site = by_id.get(actor.node)
            if site and min(site.idle, sum(other.node == site.id for other in warm)) > standbys(site, sites):
                # Empty shards go first: an actor that has none can also take an orphan.
                spares = sum(other.ready - other.empty_shards for other in sites if other.open)
                unwanted = spares > READY_ACTORS or site.shards + site.idle - 1 > site.limit
                if site.draining or site.parked or (unwanted and cluster.now() - actor.known_at > LINGER_S):
                    self._handovers.retire(actor, None)
                    return

    def _rescuer(self, shard: ShardRecord) -> ActorRecord | None:
        """The best warm actor. Players are waiting, so even one that is draining or lacks a game will do."""
        cluster = self._cluster
        sites = cluster.sites()
        welcome: dict[str | None, NodeCapacity] = {site.id: site for site in failover_targets(sites)}
        suspect_node = shard.node if shard.lost and shard.lost[0] == "node_lost" else None

        def drawbacks(actor: ActorRecord) -> tuple[bool, int, bool, float]:
            site = welcome.get(actor.node)
            lacking = len(shard.needs - actor.supports)
            return actor.node == suspect_node, lacking, site is None, site.shards / site.cores if site else 0

        usable = [
            actor for actor in cluster.warm_actors() if actor.node in welcome or not cluster.is_shunned(actor.node)
        ]
        return min(usable, key=drawbacks, default=None)
