"""The cluster map that the supervisor's heartbeat carries to gateways and operators."""

from collections.abc import Callable, Iterator

from actors.supervisors.shards.state import ClusterState, NodeRecord, ShardRecord
from cluster.messages.heartbeats import ClusterMap, GivenUp, MappedNode, MappedShard, ShardState, WarmActor
from cluster.runtime.metrics import Counts


def describe(cluster: ClusterState, ready: bool, is_empty: Callable[[str], bool], totals: Counts) -> ClusterMap:
    # A shard with neither rooms nor an owner is about to be dropped.
    shards = [_shard(cluster, shard) for shard in cluster.shards.values() if shard.rooms or cluster.owner(shard)]
    return ClusterMap(
        ready=ready,
        nodes=[_node(cluster, record, shards, is_empty(node_id)) for node_id, record in cluster.nodes.items()],
        shards=shards,
        warm=[WarmActor(id=actor.id, node=actor.node, pid=actor.pid) for actor in cluster.warm_actors()],
        given_up=list(_given_up(cluster)),
        totals=totals,
        head_away=cluster.head_away,
    )


def _node(cluster: ClusterState, record: NodeRecord, shards: list[MappedShard], empty: bool) -> MappedNode:
    node = record.node
    here = [shard for shard in shards if shard["node"] == node.id]
    return MappedNode(
        id=node.id,
        address=node.address,
        cores=node.cores,
        memory_bytes=node.memory_bytes,
        actor_limit=cluster.limit(node),
        draining=node.id in cluster.draining,
        silent=cluster.is_silent(node.id),
        empty=empty,
        stranded=record.stranded,
        parked=node.id in cluster.parked,
        removable=empty and (node.id in cluster.parked or node.id in cluster.draining),
        shards=len(here),
        rooms=sum(shard["rooms"] for shard in here),
        load=round(sum(shard["load"] for shard in here) / max(node.cores, 0.1), 3),
    )


def _shard(cluster: ClusterState, shard: ShardRecord) -> MappedShard:
    owner = cluster.owner(shard)
    return MappedShard(
        id=shard.id,
        node=shard.node,
        actor=owner.id if owner else None,
        pid=owner.pid if owner else None,
        epoch=shard.epoch,
        rooms=shard.rooms,
        load=round(owner.cores_used, 3) if owner else 0,
        state=_state(cluster, shard),
        giving_to=shard.giving_to.id if shard.giving_to else None,
    )


def _state(cluster: ClusterState, shard: ShardRecord) -> ShardState:
    if shard.work:
        return shard.work
    if cluster.owner(shard) is None:
        return "recovering"
    if shard.stalled:
        return "stalled"
    return "serving" if cluster.is_served(shard) else "silent"


def _given_up(cluster: ClusterState) -> Iterator[GivenUp]:
    for shard in cluster.shards.values():
        if shard.takes.exhausted:
            yield GivenUp(work="recover", shard=shard.id, node=None)
        elif shard.moves.exhausted:
            yield GivenUp(work="move", shard=shard.id, node=shard.node)
    for node_id, record in cluster.nodes.items():
        if record.starts.exhausted:
            yield GivenUp(work="start_actor", shard=None, node=node_id)
