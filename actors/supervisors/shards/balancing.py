"""Which shards should move: to a release that has their games, off draining nodes, on request, and for balance."""

from actors.supervisors.shards.handovers import Handovers
from actors.supervisors.shards.parking import Parking
from actors.supervisors.shards.regrouping import Regrouping
from actors.supervisors.shards.state import ClusterState, PlannedMove
from actors.supervisors.shards.transfers import Transfers
from cluster.messages.supervisors import MoveShard
from cluster.placement import MOVES_AT_ONCE, Move, NodeCapacity, plan_drain, plan_rebalance, runs_hot
from cluster.store.operators.timeline import MoveCause
from engine.words import Refusal, Text

REST_S = 60
"""Where only whole shards can move, one that has moved is not moved again this soon for the sake of balance."""
_RETRY_S = 2


class Balancing:
    def __init__(self, cluster: ClusterState, handovers: Handovers) -> None:
        self._cluster, self._handovers = cluster, handovers
        self._transfers = Transfers(cluster, handovers)
        self._regrouping = Regrouping(cluster, self._transfers)
        self._parking = Parking(cluster, handovers.timeline)
        self._asked: tuple[MoveCause, str | None] | None = None

    def rebalance(self, cause: MoveCause, new_node: str | None = None) -> None:
        """Even out the load until no move is worth making, once the new node is heard."""
        self._asked = (cause, new_node)
        self._parking.unpark_all(_shown(cause))

    def ask_move(self, message: MoveShard) -> None:
        cluster, shard_id, node_id = self._cluster, message.shard_id, message.node_id
        if shard_id not in cluster.shards:
            raise Refusal("shard_not_found", Text("没有这个分片", "There is no such shard"))
        shard = cluster.shards[shard_id]
        sites = [site for site in cluster.sites() if node_id in (None, site.id)]
        if not sites:
            raise no_such_node()
        if not (sites := [site for site in sites if site.open or (node_id and site.parked and not site.doubted)]):
            raise Refusal("node_closed", Text("目标节点正在排空或没有响应", "The target node is draining or silent"))
        unfit = cluster.unfit_nodes(shard)
        if not (sites := [site for site in sites if site.id not in unfit]):
            why = Text(
                "目标节点的版本不支持这个分片里的房间", "The target node's release cannot serve this shard's rooms"
            )
            raise Refusal("unsupported", why)
        cluster.retry_everything()
        target = min(sites, key=lambda site: (site.id == shard.node, site.shards / site.cores))
        self._parking.unpark(target.id, "operator")
        self._parking.hold()
        self._regrouping.hold_until(self._parking.held_until)
        if shard.work != "moving":
            cluster.planned_moves[shard_id] = PlannedMove(target.id, "operator")
        cluster.changed()

    def plan(self) -> None:
        cluster, sites = self._cluster, self._cluster.sites()
        loads = cluster.regrouping_loads()
        if self._parking.must_spread(sites, loads):
            self.rebalance("busy")
        sites = cluster.sites()
        self._drop_stale_moves(sites)
        if cluster.orphans():
            return
        self._plan_upgrades(sites)
        if cluster.draining:
            most = MOVES_AT_ONCE - len(cluster.planned_moves)
            self._plan_moves(plan_drain(sites, cluster.loads(_RETRY_S), most), "drain")
        if cluster.head_away or any(record.stranded for record in cluster.nodes.values()):
            self._transfers.call_off()
        elif cluster.can_move_rooms():
            if self._asked:
                self._regrouping.even_out(_shown(self._asked[0]))
                self._asked = None
            self._regrouping.plan(sites, loads)
            self._parking.park_spare_nodes(sites, loads)
        elif cluster.has_older_release():
            self._plan_whole_shards(sites)

    def _plan_whole_shards(self, sites: list[NodeCapacity]) -> None:
        cluster = self._cluster
        if unfinished := self._regrouping.give_up():
            self._asked = self._asked or (unfinished, None)
        self._parking.unpark_all("needed")
        if cluster.planned_moves or any(shard.work for shard in cluster.shards.values()):
            return
        cause, new_node = self._asked or ("hot_node", None)
        loads = cluster.loads(_RETRY_S if cause == "operator" else REST_S)
        if self._asked or any(site.open and runs_hot(site, loads) for site in sites):
            moves = plan_rebalance(sites, loads, MOVES_AT_ONCE)
            self._plan_moves(moves, _shown(cause))
            if not moves and not (new_node in cluster.nodes and cluster.is_doubted(new_node)):
                self._asked = None

    def begin_moves(self) -> None:
        self._begin_whole_moves()
        self._transfers.begin()

    def _begin_whole_moves(self) -> None:
        cluster = self._cluster
        for shard_id, planned in cluster.planned_moves.items():
            shard = cluster.shards[shard_id]
            old = cluster.owner(shard)
            if sum(other.work == "moving" for other in cluster.shards.values()) >= MOVES_AT_ONCE:
                return
            can_leave = (
                not shard.work
                and not any(other.giving_to and shard in (other, other.giving_to) for other in cluster.shards.values())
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


def _shown(cause: MoveCause) -> MoveCause:
    """On the timeline, `operator` stands for the move of one shard."""
    return "rebalance" if cause == "operator" else cause


def no_such_node() -> Refusal:
    return Refusal("node_not_found", Text("没有这个节点", "There is no such node"))
