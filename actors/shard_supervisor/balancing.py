"""Which shards should move: off draining nodes, where an operator says, and to even out the load."""

from actors.shard_supervisor.census import Census, Wish
from actors.shard_supervisor.handovers import Handovers
from cluster.placement import MOVES_AT_ONCE, Move, ShardLoad, Site, plan_drain, plan_rebalance, runs_hot
from engine.game import Json
from engine.words import Refusal, Text

REST_S = 60
"""A shard that has moved is not moved again this soon for the sake of balance."""
_RETRY_S = 2


class Balancing:
    def __init__(self, census: Census, handovers: Handovers) -> None:
        self._census, self._handovers = census, handovers
        self._asked: tuple[str, str | None] | None = None

    def rebalance(self, cause: str, new_node: str | None = None) -> None:
        """Even out the load until no move is worth making, once the new node is heard."""
        self._asked = (cause, new_node)

    def ask_move(self, message: Json) -> None:
        census, shard_id, node_id = self._census, message.get("shard"), message.get("node")
        if not isinstance(shard_id, int) or shard_id not in census.shards:
            raise Refusal("shard_not_found", Text("没有这个分片", "There is no such shard"))
        shard = census.shards[shard_id]
        sites = [site for site in census.sites() if node_id in (None, site.id)]
        if not sites:
            raise no_such_node()
        if not (sites := [site for site in sites if site.open]):
            raise Refusal("node_closed", Text("目标节点正在排空或没有响应", "The target node is draining or silent"))
        target = min(sites, key=lambda site: (site.id == shard.node, site.shards / site.cores))
        if shard.work != "moving":
            census.wishes[shard_id] = Wish(target.id, "operator")
        census.changed()

    def plan(self) -> None:
        census, sites = self._census, self._census.sites()
        self._drop_stale_wishes(sites)
        if census.orphans():
            return
        self._wish(plan_drain(sites, self._loads(_RETRY_S), MOVES_AT_ONCE - len(census.wishes)), "drain")
        if census.wishes or any(shard.work for shard in census.shards.values()):
            return
        cause, new_node = self._asked or ("hot_node", None)
        loads = self._loads(_RETRY_S if cause == "operator" else REST_S)
        if self._asked or any(site.open and runs_hot(site, loads) for site in sites):
            moves = plan_rebalance(sites, loads, MOVES_AT_ONCE)
            self._wish(moves, "rebalance" if cause == "operator" else cause)
            if not moves and not (new_node in census.hosts and census.is_doubted(new_node)):
                self._asked = None

    def begin_moves(self) -> None:
        census = self._census
        for shard_id, wish in census.wishes.items():
            shard = census.shards[shard_id]
            old = census.owner(shard)
            if sum(other.work == "moving" for other in census.shards.values()) >= MOVES_AT_ONCE:
                return
            can_leave = not shard.work and census.is_served(shard) and census.now() - shard.moved_at > 0.2
            if old and can_leave and (new := census.spare_on(wish.to_node)):
                self._handovers.move(shard, old, new, wish)

    def _drop_stale_wishes(self, sites: list[Site]) -> None:
        census, open_nodes = self._census, {site.id for site in sites if site.open}
        for shard_id, wish in list(census.wishes.items()):
            shard = census.shards[shard_id]
            undrained = wish.cause == "drain" and shard.node not in census.draining
            if undrained or wish.to_node not in open_nodes or (shard.work != "moving" and not census.owner(shard)):
                del census.wishes[shard_id]

    def _wish(self, moves: list[Move], cause: str) -> None:
        for move in moves:
            self._census.wishes[move.shard_id] = Wish(move.to_node, cause)

    def _loads(self, rest_s: float) -> list[ShardLoad]:
        """A shard that is to move counts where it is going."""
        census, loads = self._census, []
        for shard in census.shards.values():
            wish, owner = census.wishes.get(shard.id), census.owner(shard)
            if owner is not None and shard.node is not None:
                rested = census.now() - shard.moved_at > rest_s
                movable = rested and not wish and not shard.work and census.is_served(shard)
                node = wish.to_node if wish else shard.node
                loads.append(ShardLoad(shard.id, node, shard.rooms, owner.cores_used, movable))
        return loads


def no_such_node() -> Refusal:
    return Refusal("node_not_found", Text("没有这个节点", "There is no such node"))
