"""Using no more nodes and busy shards than the load needs. Pure functions, like those of `placement.py`."""

from collections.abc import Sequence
from typing import Literal

from cluster import spreading
from cluster.placement import Move, NodeCapacity, ShardLoad
from cluster.spreading import ROOMY_SHARE, SPLIT_CORES, Give, Places, rooms_by_node, rooms_in

FEWEST_NODES = 2
"""So that a failover has somewhere to go."""

ReshapeCause = Literal["hot_shard", "full_shard", "light_load"]

# What packing may put on the nodes that it keeps. At twice as much they are crowded, and the gap prevents flapping.
_QUIET_SHARE = 0.15
_QUIET_FILL = 0.4
_MERGED_CORES = 0.5


def spare_nodes(
    sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], rooms_per_actor: int, peak_per_core: float
) -> list[str]:
    """The open nodes that the load does not need, the emptiest first. `peak_per_core` is in rooms."""
    rooms = rooms_by_node(shards)
    kept = sorted((site for site in sites if site.open), key=lambda site: (not site.is_head, -rooms[site.id]))
    spare = []
    while len(kept) > FEWEST_NODES and _fullness(kept[:-1], shards, rooms_per_actor, peak_per_core) <= 1:
        spare.append(kept.pop().id)
    return spare


def is_crowded(
    sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], rooms_per_actor: int, peak_per_core: float
) -> bool:
    """Whether the open nodes need the parked ones back."""
    kept = [site for site in sites if site.open]
    return bool(kept) and _fullness(kept, shards, rooms_per_actor, peak_per_core) > 2


def plan_packing(sites: Sequence[NodeCapacity], shards: Sequence[ShardLoad], rooms_per_actor: int) -> list[Move | Give]:
    """Empties the parked nodes. Each shard, the fullest first, goes to the open node with the fewest rooms."""
    parked, places = {site.id for site in sites if site.parked}, Places(sites, shards, rooms_per_actor)
    rooms, steps = rooms_by_node(shards), []
    leaving = [shard for shard in shards if shard.node in parked and shard.movable and shard.rooms]
    for shard in sorted(leaving, key=lambda shard: -shard.rooms):
        fit = [site for site in sites if site.open and site.id not in shard.unfit_nodes]
        fit.sort(key=lambda site: rooms[site.id] / site.cores)
        possible = [step for site in fit if (step := places.step(shard, site.id, shard.rooms))]
        # As in a drain, a shard that cannot be divided goes beyond the limit if it must.
        if fit and not shard.divisible:
            possible.append(Move(shard.id, fit[0].id))
        if possible:
            steps.append(step := min(possible, key=lambda step: isinstance(step, Give)))
            places.take(shard, step)
            rooms[step.to_node] += rooms_in(step, shard)
    return steps


def plan_reshaping(
    site: NodeCapacity, shards: Sequence[ShardLoad], rooms_per_actor: int
) -> tuple[Give, ReshapeCause] | None:
    """The next split or merge within one node."""
    here = [shard for shard in shards if shard.node == site.id]
    return _split(site, here, rooms_per_actor) or _merge(site, here, rooms_per_actor)


def _split(site: NodeCapacity, here: list[ShardLoad], rooms_per_actor: int) -> tuple[Give, ReshapeCause] | None:
    # Without a core for the other half, a split would only make each move dearer.
    has_core = sum(shard.cores_used for shard in here) <= site.cores - 0.5
    for giver in sorted(here, key=lambda shard: -shard.cores_used):
        is_hot = has_core and giver.cores_used >= SPLIT_CORES
        if not (giver.movable and giver.divisible and giver.shared and (is_hot or giver.rooms >= rooms_per_actor)):
            continue
        cause: ReshapeCause = "hot_shard" if is_hot else "full_shard"
        light = [
            shard
            for shard in here
            if shard.movable and shard.rooms <= rooms_per_actor / 4 and shard.cores_used < SPLIT_CORES / 3
        ]
        taker = min(light, key=lambda shard: (not shard.shared, shard.rooms), default=None)
        if len(here) < site.limit and (taker is None or taker.rooms == 1):
            return Give(giver.id, site.id, giver.rooms // 2), cause
        if taker is not None:
            ratio = taker.work / giver.work if is_hot else taker.rooms / giver.rooms
            return Give(giver.id, site.id, max(1, int(giver.rooms * (1 - ratio) / 2)), taker.id), cause
    return None


def _merge(site: NodeCapacity, here: list[ShardLoad], rooms_per_actor: int) -> tuple[Give, ReshapeCause] | None:
    """A lone room is left alone within the budget: the next new room would only take the actor that it gave up."""
    fewest = 1 if sum(shard.rooms > 0 for shard in here) > site.limit else 2
    by_size = sorted((each for each in here if each.movable and each.rooms >= fewest), key=lambda each: each.rooms)
    for index, giver in enumerate(by_size):
        for taker in reversed(by_size[index + 1 :]):
            fits = giver.rooms + taker.rooms <= ROOMY_SHARE * rooms_per_actor
            if giver.divisible and fits and giver.cores_used + taker.cores_used <= _MERGED_CORES:
                return Give(giver.id, site.id, giver.rooms, taker.id), "light_load"
    return None


def _fullness(
    kept: Sequence[NodeCapacity], shards: Sequence[ShardLoad], rooms_per_actor: int, peak_per_core: float
) -> float:
    """The whole cluster's load on these nodes, where 1 is the most that counts as quiet."""
    cores, rooms = sum(site.cores for site in kept), sum(shard.rooms for shard in shards)
    return max(
        sum(shard.work for shard in shards) / (cores * _QUIET_SHARE),
        rooms / (cores * max(spreading.BUSY_ROOMS_PER_CORE, peak_per_core / 2)),
        rooms / (sum(site.limit for site in kept) * rooms_per_actor * _QUIET_FILL),
    )
