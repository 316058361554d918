"""Which shards should move: to a release that has their games, off draining nodes, on request, and for balance."""

from actors.supervisors.shards.handovers import Handovers
from actors.supervisors.shards.state import ClusterState, PlannedMove
from cluster.messages.supervisors import MoveShard
from cluster.placement import MOVES_AT_ONCE, Move, NodeCapacity, ShardLoad, plan_drain, plan_rebalance, runs_hot
from cluster.store.operators.timeline import MoveCause
from engine.words import Refusal, Text

REST_S = 60
"""A shard that has moved is not moved again this soon for the sake of balance."""
_RETRY_S = 2


class Balancing:
    def __init__(self, cluster: ClusterState, handovers: Handovers) -> None:
        self._cluster, self._handovers = cluster, handovers
        self._asked: tuple[MoveCause, str | None] | None = None

    def rebalance(self, cause: MoveCause, new_node: str | None = None) -> None:
        """Even out the load until no move is worth making, once the new node is heard."""
        self._asked = (cause, new_node)

    def ask_move(self, message: MoveShard) -> None:
        cluster, shard_id, node_id = self._cluster, message.shard_id, message.node_id
        if shard_id not in cluster.shards:
            raise Refusal("shard_not_found", Text("没有这个分片", "There is no such shard"))
        shard = cluster.shards[shard_id]
        sites = [site for site in cluster.sites() if node_id in (None, site.id)]
        if not sites:
            raise no_such_node()
        if not (sites := [site for site in sites if site.open]):
            raise Refusal("node_closed", Text("目标节点正在排空或没有响应", "The target node is draining or silent"))
        unfit = cluster.unfit_nodes(shard)
        if not (sites := [site for site in sites if site.id not in unfit]):
            why = Text(
                "目标节点的版本不支持这个分片里的房间", "The target node's release cannot serve this shard's rooms"
            )
            raise Refusal("unsupported", why)
        cluster.retry_everything()
        target = min(sites, key=lambda site: (site.id == shard.node, site.shards / site.cores))
        if shard.work != "moving":
            cluster.planned_moves[shard_id] = PlannedMove(target.id, "operator")
        cluster.changed()

    def plan(self) -> None:
        cluster, sites = self._cluster, self._cluster.sites()
        self._drop_stale_moves(sites)
        if cluster.orphans():
            return
        self._plan_upgrades(sites)
        self._plan_moves(plan_drain(sites, self._loads(_RETRY_S), MOVES_AT_ONCE - len(cluster.planned_moves)), "drain")
        if cluster.planned_moves or any(shard.work for shard in cluster.shards.values()):
            return
        cause, new_node = self._asked or ("hot_node", None)
        loads = self._loads(_RETRY_S if cause == "operator" else REST_S)
        if self._asked or any(site.open and runs_hot(site, loads) for site in sites):
            moves = plan_rebalance(sites, loads, MOVES_AT_ONCE)
            self._plan_moves(moves, "rebalance" if cause == "operator" else cause)
            if not moves and not (new_node in cluster.nodes and cluster.is_doubted(new_node)):
                self._asked = None

    def begin_moves(self) -> None:
        cluster = self._cluster
        for shard_id, planned in cluster.planned_moves.items():
            shard = cluster.shards[shard_id]
            old = cluster.owner(shard)
            if sum(other.work == "moving" for other in cluster.shards.values()) >= MOVES_AT_ONCE:
                return
            can_leave = (
                not shard.work
                and shard.moves.allows(cluster.now())
                and cluster.is_served(shard)
                and cluster.now() - shard.moved_at > 0.2
            )
            if old and can_leave and (new := cluster.spare_on(planned.to_node)):
                self._handovers.move(shard, old, new, planned)

    def _plan_upgrades(self, sites: list[NodeCapacity]) -> None:
        """A shard with rooms that its actor has set aside goes to a node that can serve more of them."""
        cluster = self._cluster
        for shard in cluster.shards.values():
            owner = cluster.owner(shard)
            if owner is None or shard.needs <= owner.supports or not cluster.is_served(shard):
                continue
            served = shard.needs & owner.supports
            better = [
                site for site in sites if site.open and served < shard.needs & (cluster.supports(site.id) or served)
            ]
            if better and not shard.work and not shard.moves.exhausted:
                target = min(better, key=lambda site: site.shards / site.cores)
                cluster.planned_moves.setdefault(shard.id, PlannedMove(target.id, "upgrade"))

    def _drop_stale_moves(self, sites: list[NodeCapacity]) -> None:
        cluster, open_nodes = self._cluster, {site.id for site in sites if site.open}
        for shard_id, planned in list(cluster.planned_moves.items()):
            shard = cluster.shards[shard_id]
            undrained = planned.cause == "drain" and shard.node not in cluster.draining
            if (
                undrained
                or shard.moves.exhausted
                or planned.to_node not in open_nodes
                or (shard.work != "moving" and not cluster.owner(shard))
            ):
                del cluster.planned_moves[shard_id]

    def _plan_moves(self, moves: list[Move], cause: MoveCause) -> None:
        for move in moves:
            self._cluster.planned_moves[move.shard_id] = PlannedMove(move.to_node, cause)

    def _loads(self, rest_s: float) -> list[ShardLoad]:
        """A shard that is to move counts where it is going."""
        cluster, loads = self._cluster, []
        for shard in cluster.shards.values():
            planned, owner = cluster.planned_moves.get(shard.id), cluster.owner(shard)
            if owner is not None and shard.node is not None:
                rested = cluster.now() - shard.moved_at > rest_s
                movable = (
                    rested and not shard.moves.exhausted and not planned and not shard.work and cluster.is_served(shard)
                )
                node = planned.to_node if planned else shard.node
                loads.append(
                    ShardLoad(shard.id, node, shard.rooms, owner.cores_used, movable, cluster.unfit_nodes(shard))
                )
        return loads


def no_such_node() -> Refusal:
    return Refusal("node_not_found", Text("没有这个节点", "There is no such node"))
