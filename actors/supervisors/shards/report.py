"""The cluster map that the supervisor's heartbeat carries to gateways and operators."""

from collections.abc import Callable

from actors.supervisors.shards.state import ClusterState, NodeRecord, ShardRecord
from engine.game import Json


def describe(cluster: ClusterState, is_empty: Callable[[str], bool]) -> Json:
    # A shard with neither rooms nor an owner is about to be dropped.
    shards = [_shard(cluster, shard) for shard in cluster.shards.values() if shard.rooms or cluster.owner(shard)]
    return {
        "nodes": [
            _node(cluster, record, shards) | {"empty": is_empty(node_id)} for node_id, record in cluster.nodes.items()
        ],
        "shards": shards,
        "warm": [{"id": actor.id, "node": actor.node, "pid": actor.pid} for actor in cluster.warm_actors()],
    }


def _node(cluster: ClusterState, record: NodeRecord, shards: list[Json]) -> Json:
    node = record.node
    here = [shard for shard in shards if shard["node"] == node.id]
    return {
        "id": node.id,
        "address": node.address,
        "cores": node.cores,
        "memory_bytes": node.memory_bytes,
        "actor_limit": cluster.limit(node),
        "draining": node.id in cluster.draining,
        "silent": cluster.is_doubted(node.id),
        "shards": len(here),
        "rooms": sum(shard["rooms"] for shard in here),
        "load": round(sum(shard["load"] for shard in here) / max(node.cores, 0.1), 3),
    }


def _shard(cluster: ClusterState, shard: ShardRecord) -> Json:
    owner = cluster.owner(shard)
    return {
        "id": shard.id,
        "node": shard.node,
        "actor": owner.id if owner else None,
        "pid": owner.pid if owner else None,
        "epoch": shard.epoch,
        "rooms": shard.rooms,
        "load": round(owner.cores_used, 3) if owner else 0,
        "state": _state(cluster, shard),
    }


def _state(cluster: ClusterState, shard: ShardRecord) -> str:
    if shard.work:
        return shard.work
    if cluster.owner(shard) is None:
        return "recovering"
    if shard.stalled:
        return "stalled"
    return "serving" if cluster.is_served(shard) else "silent"
