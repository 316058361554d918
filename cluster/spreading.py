"""Keeping the nodes' loads alike, room by room. Pure functions, like those of `placement.py`."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from cluster.placement import Move, NodeCapacity, ShardLoad, runs_hot

SPLIT_CORES = 0.75
"""An actor can use one core at most."""
ROOMY_SHARE = 0.8
"""Of `SPLIT_CORES` and of `rooms_per_actor`. Rooms gather in a shard up to here."""
BUSY_ROOMS_PER_CORE = 50

# Evening out aims this near the mean, and starts unasked only this far from it.
_NEAR = 0.05
_FAR = 0.2
# Below this share of the cluster's cores, measured load is mostly noise.
_TELLING_SHARE = 0.05
# Like rooms can cost twice as much, with the size of their shard and with what else their machine does.
_DIFFER_MUCH = 3
# By measured load, a step must gain more than noise could give back.
_LOAD_MARGIN = 1.25


@dataclass(frozen=True)
class Give:
    """Some or all of a shard's rooms go to another shard."""

    shard_id: int
    to_node: str
    rooms: int
    to_shard: int | None = None
    """By default a new shard if the node is the giver's own, and otherwise what `receiver` picks."""


def rooms_differ(sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad]) -> bool:
    """Whether a room costs so much more on one node than on another that counting rooms would mislead."""
    rooms, work = _shares(sites, shards, by_load=False), _shares(sites, shards, by_load=True)
    if _mean(sites, work) < _TELLING_SHARE:
        return False
    few_rooms, little_work = _mean(sites, rooms) / 4, _mean(sites, work) / 4
    costs = [work[node] / rooms[node] for node in rooms if rooms[node] > few_rooms or work[node] > little_work]
    return max(costs) > _DIFFER_MUCH * min(costs)


def reason_to_even_out(
    sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad]
) -> Literal["hot_node", "uneven"] | None:
    """Nodes that are even in load are left alone, or the two measures would undo each other's work."""
    rooms, work = _shares(sites, shards, by_load=False), _shares(sites, shards, by_load=True)
    if not _is_far(sites, work) and _mean(sites, work) >= _TELLING_SHARE / 2:
        return None
    if any(site.open and runs_hot(site, shards) for site in sites):
        return "hot_node"
    is_busy = _mean(sites, rooms) >= BUSY_ROOMS_PER_CORE
    return "uneven" if is_busy and (_is_far(sites, rooms) or rooms_differ(sites, shards)) else None


def plan_evening(
    sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], rooms_per_actor: int, *, by_load: bool
) -> list[Move | Give]:
    """Steps that bring each open node near the mean. A lone room keeps its own actor where the budget allows."""
    evening = _Evening(sites, shards, rooms_per_actor, by_load)
    return list(iter(evening.next_step, None))


def home_for_room(
    sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], with_space: Collection[int], rooms_per_actor: int
) -> int | None:
    """An empty shard if there is one. Otherwise one on the least loaded node, where rooms gather in few shards."""
    shares = _shares(sites, shards, by_load=False)
    if rooms_differ(sites, shards):
        # Measured load lags by seconds, and alone it would send the whole of a burst to one node.
        work = _shares(sites, shards, by_load=True)
        cost = _mean(sites, work) / _mean(sites, shares)
        shares = {node: work[node] + rooms * cost for node, rooms in shares.items()}

    def drawbacks(shard: ShardLoad) -> tuple[bool, float, tuple[int, int]]:
        return shard.rooms > 0, shares.get(shard.node, float("inf")), _gathering_order(shard, rooms_per_actor)

    best = min((shard for shard in shards if shard.id in with_space), key=drawbacks, default=None)
    return None if best is None else best.id


def receiver(
    giver: ShardLoad, site: NodeCapacity, shards: Sequence[ShardLoad], rooms_per_actor: int
) -> ShardLoad | Literal["new"] | None:
    """The shard on a node that should get another node's rooms. A lone room gets company only if there is no other."""
    here = [shard for shard in shards if shard.node == site.id]
    usable = [shard for shard in here if shard.movable and shard.rooms < rooms_per_actor]
    best = min(usable, key=lambda shard: _gathering_order(shard, rooms_per_actor), default=None)
    if best is not None and best.shared and giver.shared and _is_roomy(best, rooms_per_actor):
        return best
    if empty := next((shard for shard in usable if not shard.rooms), None):
        return empty
    return "new" if len(here) < site.limit else best


class Places:
    """What each open node can still take, as a plan sends rooms there."""

    def __init__(self, sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], rooms_per_actor: int) -> None:
        self._may_share = rooms_per_actor > 1
        counts, rooms = Counter(shard.node for shard in shards), rooms_by_node(shards)
        self._actors = {site.id: site.limit - counts[site.id] for site in sites}
        self._rooms = {site.id: max(site.limit, counts[site.id]) * rooms_per_actor - rooms[site.id] for site in sites}
        self._gathering = {shard.node for shard in shards if shard.shared or not shard.rooms}

    def step(self, shard: ShardLoad, node: str, rooms: int) -> Move | Give | None:
        """How up to this many of the shard's rooms would get there. One that cannot be divided goes whole."""
        if node in shard.unfit_nodes:
            return None
        if not (shard.shared and shard.divisible) and self._actors[node] > 0:
            return Move(shard.id, node)
        rooms = min(rooms, self._rooms[node])
        return Give(shard.id, node, rooms) if shard.divisible and rooms > 0 else None

    def take(self, shard: ShardLoad, step: Move | Give) -> None:
        self._rooms[step.to_node] -= rooms_in(step, shard)
        if isinstance(step, Move):
            self._actors[step.to_node] -= 1
        elif self._may_share and step.to_node not in self._gathering:
            self._actors[step.to_node] -= 1
            self._gathering.add(step.to_node)


def rooms_by_node(shards: Sequence[ShardLoad]) -> Counter[str]:
    rooms = Counter[str]()
    for shard in shards:
        rooms[shard.node] += shard.rooms
    return rooms


def rooms_in(step: Move | Give, shard: ShardLoad) -> int:
    return step.rooms if isinstance(step, Give) else shard.rooms


class _Evening:
    def __init__(
        self, sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], rooms_per_actor: int, by_load: bool
    ) -> None:
        self._by_load, self._places = by_load, Places(sites, shards, rooms_per_actor)
        self._cores = {site.id: site.cores for site in sites}
        self._shares = _shares(sites, shards, by_load=by_load)
        self._mean = _mean(sites, self._shares)
        self._left = {shard.id: shard.rooms for shard in shards}
        # No node both gives and takes in one plan.
        self._takers = [node for node, share in self._shares.items() if share < self._mean]
        self._givers: dict[str, list[ShardLoad]] = {
            node: [] for node, share in self._shares.items() if share > self._mean
        }
        for shard in sorted(shards, key=lambda shard: -_weight(shard, by_load)):
            is_idle = by_load and shard.work < _NEAR * self._mean / 4
            if shard.node in self._givers and shard.movable and shard.rooms and not is_idle:
                self._givers[shard.node].append(shard)

    def next_step(self) -> Move | Give | None:
        shares, mean = self._shares, self._mean
        for giver in sorted(self._givers, key=lambda node: -shares[node]):
            for taker in sorted(self._takers, key=lambda node: shares[node]):
                if (
                    shares[giver] > mean > shares[taker]
                    and max(shares[giver] - mean, mean - shares[taker]) > _NEAR * mean
                ):
                    for shard in self._givers[giver]:
                        if self._left[shard.id] and (step := self._try(shard, taker)):
                            return step
        return None

    def _try(self, shard: ShardLoad, taker: str) -> Move | Give | None:
        shares, cores, giver = self._shares, self._cores, shard.node
        room_weight = _weight(shard, self._by_load) / shard.rooms
        wanted = min((shares[giver] - self._mean) * cores[giver], (self._mean - shares[taker]) * cores[taker])
        step = self._places.step(shard, taker, min(max(1, round(wanted / room_weight)), self._left[shard.id]))
        if step is None:
            return None
        weight = rooms_in(step, shard) * room_weight
        # This holds if the step lowers the variance of the shares, so a plan ends and no later one undoes it.
        least_gap = weight * (1 / cores[giver] + 1 / cores[taker]) / 2 * (_LOAD_MARGIN if self._by_load else 1.001)
        if shares[giver] - shares[taker] <= least_gap:
            return None
        shares[giver] -= weight / cores[giver]
        shares[taker] += weight / cores[taker]
        self._left[shard.id] -= rooms_in(step, shard)
        self._places.take(shard, step)
        return step


def _weight(shard: ShardLoad, by_load: bool) -> float:
    return shard.work if by_load else shard.rooms


def _shares(sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], *, by_load: bool) -> dict[str, float]:
    """For each open node, its rooms or its work per core."""
    weights = {site.id: 0.0 for site in sites if site.open}
    for shard in shards:
        if shard.node in weights:
            weights[shard.node] += _weight(shard, by_load)
    return {site.id: weights[site.id] / site.cores for site in sites if site.open}


def _mean(sites: Sequence[NodeCapacity], shares: dict[str, float]) -> float:
    cores = {site.id: site.cores for site in sites if site.open}
    return sum(shares[node] * cores[node] for node in cores) / sum(cores.values()) if cores else 0


def _is_far(sites: Sequence[NodeCapacity], shares: dict[str, float]) -> bool:
    mean = _mean(sites, shares)
    return any(abs(share - mean) > _FAR * mean for share in shares.values())


def _is_roomy(shard: ShardLoad, rooms_per_actor: int) -> bool:
    return shard.rooms < ROOMY_SHARE * rooms_per_actor and shard.cores_used < ROOMY_SHARE * SPLIT_CORES


def _gathering_order(shard: ShardLoad, rooms_per_actor: int) -> tuple[int, int]:
    """A move costs least in a large shard, since more of them share each message and commit."""
    if shard.cores_used >= SPLIT_CORES:
        return 3, shard.rooms
    if not shard.shared:
        return 2, shard.rooms
    return (0, -shard.rooms) if _is_roomy(shard, rooms_per_actor) else (1, shard.rooms)
