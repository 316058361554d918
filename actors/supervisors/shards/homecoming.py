"""After the head's absence: stranded nodes rejoin Ray one at a time, and guests get processes of their own."""

from actors.fleet import is_guest
from actors.supervisors.shards.handovers import Handovers
from actors.supervisors.shards.nodes import Nodes
from actors.supervisors.shards.state import ClusterState, PlannedMove
from cluster.messages.supervisors import Drain

_RESTART_S = 20
"""How long the next node waits for the last one to come back."""


class Homecoming:
    def __init__(self, cluster: ClusterState, nodes: Nodes, handovers: Handovers) -> None:
        self._cluster, self._nodes, self._handovers = cluster, nodes, handovers
        self._joined_before: set[str] = set()
        self._wait_until = float("-inf")

    async def step(self) -> None:
        if not self._cluster.head_away and self._nodes.has_head_to_rejoin:
            self._send_guests_home()
            await self._drain_next()

    async def _drain_next(self) -> None:
        cluster, asking = self._cluster, self._nodes.asking_to_rejoin()
        heard = {actor.node for actor in cluster.actors.values() if cluster.is_fresh(actor)}
        joined = {node_id for node_id in self._open_in_ray() if node_id in heard}
        # A draining node takes no new rooms, so another must be able to first.
        serving = {shard.node for shard in cluster.shards.values() if cluster.is_served(shard)}
        is_ready = any(node_id in serving or cluster.spare_on(node_id) for node_id in joined)
        if any(node_id in cluster.draining for node_id in asking):
            self._joined_before = self._joined_before or joined
            self._wait_until = cluster.now() + _RESTART_S
        elif asking and is_ready and (joined - self._joined_before or cluster.now() > self._wait_until):
            self._joined_before = joined
            await self._nodes.drain(Drain(asking[0]))

    def _open_in_ray(self) -> set[str]:
        return {site.id for site in self._cluster.sites() if site.open and not self._cluster.nodes[site.id].stranded}

    def _send_guests_home(self) -> None:
        cluster = self._cluster
        if cluster.orphans():
            return
        in_ray = self._open_in_ray()
        for actor in cluster.warm_actors():
            if is_guest(actor.id) and actor.node in in_ray:
                self._handovers.retire(actor, None)
        for shard in cluster.shards.values():
            if (owner := cluster.owner(shard)) is None or not is_guest(owner.id) or owner.node not in in_ray:
                continue
            if cluster.is_empty(shard):
                self._handovers.retire(owner, shard)
            elif not shard.work and not shard.moves.exhausted:
                cluster.planned_moves.setdefault(shard.id, PlannedMove(str(owner.node), "rebalance"))
