"""Which nodes a quiet cluster does without. A parked node keeps only its standby, and takes no new rooms."""

from collections.abc import Sequence

from actors.supervisors.shards.state import ClusterState
from actors.supervisors.shards.timeline_writer import TimelineWriter
from cluster import packing
from cluster.placement import NodeCapacity, ShardLoad
from cluster.store.operators.timeline import Cause

QUIET_S = 180
"""A node is parked once the load has not needed it for this long."""
HOLD_S = 300
"""What an operator or a new node has spread stays spread for this long."""


class Parking:
    def __init__(self, cluster: ClusterState, timeline: TimelineWriter) -> None:
        self._cluster, self._timeline = cluster, timeline
        self.held_until = cluster.now()
        self._spare_since: list[float] = []
        """Since when one node has been spare without a break, since when two have, and so on."""
        self._peak_per_core = 0.0

    def hold(self) -> None:
        self.held_until = self._cluster.now() + HOLD_S

    def unpark_all(self, cause: Cause) -> None:
        self.hold()
        self._peak_per_core = 0
        for node_id in sorted(self._cluster.parked):
            self.unpark(node_id, cause)

    def unpark(self, node_id: str, cause: Cause) -> None:
        if node_id in self._cluster.parked:
            self._cluster.parked.remove(node_id)
            self._spare_since.clear()
            self._timeline.note("unpark", cause, to_node=node_id)
            self._cluster.changed()

    def must_spread(self, sites: Sequence[NodeCapacity], loads: Sequence[ShardLoad]) -> bool:
        """Takes back a node in place of one that is lost or draining. True if the load needs them all."""
        cluster = self._cluster
        if cores := sum(site.cores for site in sites if not site.draining):
            self._peak_per_core = max(self._peak_per_core, sum(load.rooms for load in loads) / cores)
        if not (parked := [site for site in sites if site.id in cluster.parked and not site.doubted]):
            return False
        if sum(site.open for site in sites) < packing.FEWEST_NODES:
            self.unpark(max(parked, key=lambda site: (site.shards, site.cores)).id, "needed")
            return False
        return packing.is_crowded(sites, loads, cluster.settings.rooms_per_actor, self._peak_per_core)

    def park_spare_nodes(self, sites: Sequence[NodeCapacity], loads: Sequence[ShardLoad]) -> None:
        cluster, now = self._cluster, self._cluster.now()
        spare = packing.spare_nodes(sites, loads, cluster.settings.rooms_per_actor, self._peak_per_core)
        self._spare_since = [*self._spare_since, *[now] * len(spare)][: len(spare)]
        while self._spare_since and now >= max(self._spare_since[0] + QUIET_S, self.held_until):
            del self._spare_since[0]
            cluster.parked.add(node_id := spare.pop(0))
            rooms = sum(load.rooms for load in loads if load.node == node_id)
            self._timeline.note("park", "quiet", from_node=node_id, rooms=rooms)
