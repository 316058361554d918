"""Where actors start and where shards go. Pure functions: the shard supervisor carries out what they return."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

READY_ACTORS = 2
MOVES_AT_ONCE = 3
HOT_SHARE = 0.7
"""A node runs hot when its shards use this much of its cores."""

# More busy actors than this only take the cores from each other, and each commits smaller batches.
_ACTORS_PER_CORE = 2
# An idle actor takes about 1% of a core, so these leave two thirds of the cores and half the memory for play.
_LONE_ACTORS_PER_CORE = 32
_LONE_ACTOR_BYTES = 2 * 120 * 2**20
# What a shard is expected to use besides what it was measured to, so that quiet rooms are spread as well.
_ACTOR_CORES = 0.01
_ROOM_CORES = 0.0001
# A move must leave its target this far below where its source was. The gap is what keeps a shard from moving back.
_WORTHWHILE = 0.8


@dataclass(frozen=True)
class NodeCapacity:
    """A node, as far as placement cares."""

    id: str
    cores: float
    limit: int
    """The most actors, the standby aside."""
    shards: int = 0
    """Those on their way here included."""
    empty_shards: int = 0
    idle: int = 0
    """Actors that are warm or starting, less one for each shard that waits to move here. May be negative."""
    draining: bool = False
    doubted: bool = False
    """Listed as alive, but none of its actors is heard, or they cannot reach the store."""
    parked: bool = False
    """The cluster is quiet and does without it."""
    is_head: bool = False

    @property
    def open(self) -> bool:
        return not self.draining and not self.doubted and not self.parked

    @property
    def ready(self) -> int:
        """The new rooms that could each get an actor of their own here."""
        return self.empty_shards + max(0, min(self.idle - 1, self.limit - self.shards))

    @property
    def crowding(self) -> float:
        return (self.shards + max(0, self.idle)) / self.cores


@dataclass(frozen=True)
class ShardLoad:
    id: int
    node: str
    rooms: int
    cores_used: float
    movable: bool = True
    unfit_nodes: frozenset[str] = frozenset()
    """Those whose release would set some of its rooms aside."""
    divisible: bool = True
    """Whether it can give rooms to another shard."""

    @property
    def shared(self) -> bool:
        return self.rooms > 1

    @property
    def work(self) -> float:
        """The cores that its rooms use, beyond what an idle actor does."""
        return max(0, self.cores_used - _ACTOR_CORES) if self.rooms else 0

    @property
    def weight(self) -> float:
        return self.cores_used + _ACTOR_CORES + self.rooms * _ROOM_CORES


@dataclass(frozen=True)
class Move:
    shard_id: int
    to_node: str


def default_actor_limit(cores: float, memory_bytes: int, rooms_per_actor: int) -> int:
    if rooms_per_actor > 1:
        return max(1, ceil(cores * _ACTORS_PER_CORE))
    return max(1, min(int(cores * _LONE_ACTORS_PER_CORE), memory_bytes // _LONE_ACTOR_BYTES))


def failover_targets(sites: Sequence[NodeCapacity]) -> list[NodeCapacity]:
    """Where a shard with no owner may go: any node is better than none."""
    return (
        [site for site in sites if site.open]
        or [site for site in sites if not site.doubted]
        or [site for site in sites if not site.draining]
        or list(sites)
    )


def plan_starts(sites: Sequence[NodeCapacity], orphans: int, waiting_rooms: int) -> list[str]:
    """The node of each actor to start, the most urgent first. Only orphans and arriving shards go beyond a limit."""
    planned = {site.id: site for site in sites}
    starts: list[str] = []

    def start_on(site: NodeCapacity) -> None:
        planned[site.id] = replace(site, idle=site.idle + 1)
        starts.append(site.id)

    while (hosts := failover_targets(list(planned.values()))) and sum(max(0, site.idle) for site in hosts) < orphans:
        start_on(min(hosts, key=lambda site: site.crowding))
    for site in sites:
        while planned[site.id].idle < standbys(site, sites):
            start_on(planned[site.id])
    while True:
        hosts = [site for site in failover_targets(list(planned.values())) if not site.draining]
        with_space = [site for site in hosts if site.shards + site.idle <= site.limit]
        if not with_space or sum(site.ready for site in hosts) >= READY_ACTORS + waiting_rooms:
            return starts
        start_on(min(with_space, key=lambda site: site.crowding))


def standbys(site: NodeCapacity, sites: Sequence[NodeCapacity]) -> int:
    """A draining node keeps its standby only while its shards have nowhere else to go."""
    return int(not site.draining or (site.shards > site.empty_shards and not any(other.open for other in sites)))


def plan_drain(sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], most: int) -> list[Move]:
    """The heaviest shard first, to the node that it burdens least. An unfit or full node is taken only if all are."""
    draining = {site.id for site in sites if site.draining}
    weights = _NodeWeights(sites, shards)
    leaving = [shard for shard in shards if shard.node in draining and shard.movable and shard.rooms]
    moves = []
    for shard in sorted(leaving, key=lambda shard: -shard.weight)[: max(0, most) if weights.open else 0]:
        target = min(
            (node in shard.unfit_nodes, not weights.has_space(node), weights.share(node, shard.weight), node)
            for node in weights.open
        )[-1]
        moves.append(weights.move(shard, target))
    return moves


def plan_rebalance(sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], most: int) -> list[Move]:
    """For a cluster that can only move whole shards: moves that each relieve the busiest node that can be relieved."""
    weights = _NodeWeights(sites, shards)
    movable = [shard for shard in shards if shard.node in weights.open and shard.movable and shard.rooms]
    moves: list[Move] = []
    while len(moves) < most:
        options = [
            (-before, max(after, weights.share(shard.node, -shard.weight)), index, node)
            for index, shard in enumerate(movable)
            for node in weights.open
            if weights.has_space(node)
            and node not in shard.unfit_nodes
            and (after := weights.share(node, shard.weight)) <= _WORTHWHILE * (before := weights.share(shard.node))
        ]
        if not options:
            break
        *_, index, node = min(options)
        moves.append(weights.move(movable.pop(index), node))
    return moves


def runs_hot(site: NodeCapacity, shards: Sequence[ShardLoad]) -> bool:
    return sum(shard.cores_used for shard in shards if shard.node == site.id) >= HOT_SHARE * site.cores


class _NodeWeights:
    """The weight on each open node, as a plan moves shards about."""

    def __init__(self, sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad]) -> None:
        self.open = {site.id: site for site in sites if site.open}
        self._counts = Counter(shard.node for shard in shards)
        self._weights = {node: sum(shard.weight for shard in shards if shard.node == node) for node in self.open}

    def share(self, node: str, extra_weight: float = 0) -> float:
        return (self._weights[node] + extra_weight) / self.open[node].cores

    def has_space(self, node: str) -> bool:
        return self._counts[node] < self.open[node].limit

    def move(self, shard: ShardLoad, node: str) -> Move:
        if shard.node in self.open:
            self._weights[shard.node] -= shard.weight
        self._weights[node] += shard.weight
        self._counts[shard.node] -= 1
        self._counts[node] += 1
        return Move(shard.id, node)
