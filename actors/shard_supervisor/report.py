"""The cluster map that the supervisor's heartbeat carries to gateways and operators."""

from collections.abc import Callable

from actors.shard_supervisor.census import Census, Host, Shard
from engine.game import Json


def describe(census: Census, is_empty: Callable[[str], bool]) -> Json:
    # A shard with neither rooms nor an owner is about to be dropped.
    shards = [_shard(census, shard) for shard in census.shards.values() if shard.rooms or census.owner(shard)]
    return {
        "nodes": [_node(census, host, shards) | {"empty": is_empty(node_id)} for node_id, host in census.hosts.items()],
        "shards": shards,
        "warm": [{"id": actor.id, "node": actor.node, "pid": actor.pid} for actor in census.warm_actors()],
    }


def _node(census: Census, host: Host, shards: list[Json]) -> Json:
    node = host.node
    here = [shard for shard in shards if shard["node"] == node.id]
    return {
        "id": node.id,
        "address": node.address,
        "cores": node.cores,
        "memory_bytes": node.memory_bytes,
        "actor_limit": census.limit(node),
        "draining": node.id in census.draining,
        "silent": census.is_doubted(node.id),
        "shards": len(here),
        "rooms": sum(shard["rooms"] for shard in here),
        "load": round(sum(shard["load"] for shard in here) / max(node.cores, 0.1), 3),
    }


def _shard(census: Census, shard: Shard) -> Json:
    owner = census.owner(shard)
    return {
        "id": shard.id,
        "node": shard.node,
        "actor": owner.id if owner else None,
        "pid": owner.pid if owner else None,
        "epoch": shard.epoch,
        "rooms": shard.rooms,
        "load": round(owner.cores_used, 3) if owner else 0,
        "state": _state(census, shard),
    }


def _state(census: Census, shard: Shard) -> str:
    if shard.work:
        return shard.work
    if census.owner(shard) is None:
        return "recovering"
    if shard.stalled:
        return "stalled"
    return "serving" if census.is_served(shard) else "silent"
