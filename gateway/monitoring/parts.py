"""The cluster's parts as this gateway has heard of them, each marked if it has fallen silent."""

from collections import Counter, defaultdict
from typing import NamedTuple

from cluster.messages.heartbeats import ActorHeartbeat, GatewayHeartbeat, MappedNode, MappedShard, ShardStatus
from engine.game import Json
from gateway.heartbeats import FRESH_S, H, HeartbeatTracker, Received

SUPERVISORS = ("shards", "votes", "presence")
UNSERVED = ("recovering", "stalled", "silent")
SHARD_STATES = ("serving", "opening", "moving", "retiring", *UNSERVED)


class _Owner(NamedTuple):
    beat: Received[ActorHeartbeat]
    shard: ShardStatus


def describe_parts(heard: HeartbeatTracker, bus_is_up: bool) -> Json:
    """Without the bus, all is as it was last heard."""
    mapped, owners = heard.cluster_map(), _owners(heard)
    is_current = bus_is_up and heard.cluster_map(FRESH_S) is not None
    shards, nodes = ([], []) if mapped is None else (mapped["shards"], mapped["nodes"])
    if bus_is_up and not is_current:
        shards = _shards_by_their_own_word(heard, shards, owners)
        nodes = _nodes_of(shards, nodes)
    return {
        "ready": is_current and mapped is not None and mapped["ready"],
        "map_is_stale": not is_current,
        "head_away": is_current and mapped is not None and mapped.get("head_away", False),
        "nodes": nodes,
        "shards": shards,
        "warm": [] if mapped is None else mapped["warm"],
        "phases": _phases([owners[shard["id"]].shard for shard in shards if shard["id"] in owners]),
        "gateways": [
            shown_gateway(beat.said) | _liveness(heard, beat) | {"connections": beat.said.get("connections")}
            for _, beat in sorted(heard.gateways.items())
            # One that drained has left on purpose.
            if not (beat.said["draining"] and heard.age_s(beat) >= FRESH_S)
        ],
        "supervisors": [_supervisor(heard, name) for name in SUPERVISORS],
    }


def shown_gateway(said: GatewayHeartbeat) -> Json:
    return {"id": said["id"], "pid": said["pid"], "sockets": said["sockets"], "draining": said["draining"]}


def _liveness(heard: HeartbeatTracker, beat: Received[H]) -> Json:
    age_s = heard.age_s(beat)
    return {"up": age_s < FRESH_S, "age_s": round(age_s, 1)}


def _supervisor(heard: HeartbeatTracker, name: str) -> Json:
    """An older release's supervisor is no candidate, so its node is not known."""
    candidates = [each for each in heard.fresh(heard.candidates).values() if name in each["names"]]
    leader = max(candidates, key=lambda each: each["terms"].get(name, 0), default=None)
    place = {
        "name": name,
        "node": leader["node"] if leader is not None and name in leader["terms"] else None,
        "standbys": sum(name not in each["terms"] for each in candidates),
    }
    if (beat := heard.supervisors.get(name)) is None:
        return {**place, "pid": None, "up": False, "age_s": None}
    return {**place, "pid": beat.said["pid"], **_liveness(heard, beat)}


def _owners(heard: HeartbeatTracker) -> dict[int, _Owner]:
    """For each shard, the actor with the highest epoch. A dead owner's rooms are still there."""
    claims = [_Owner(beat, shard) for beat in heard.actors.values() if (shard := beat.said["shard"]) is not None]
    return {claim.shard["id"]: claim for claim in sorted(claims, key=lambda claim: claim.shard["epoch"])}


def _shards_by_their_own_word(
    heard: HeartbeatTracker, last_listed: list[MappedShard], owners: dict[int, _Owner]
) -> list[MappedShard]:
    shards: dict[int, MappedShard] = {each["id"]: {**each, "state": "silent"} for each in last_listed if each["rooms"]}
    for shard_id, (beat, own) in owners.items():
        if heard.age_s(beat) < FRESH_S:
            shards[shard_id] = MappedShard(
                id=shard_id,
                epoch=own["epoch"],
                rooms=own["rooms"],
                node=beat.said["node"],
                actor=beat.said["id"],
                pid=beat.said["pid"],
                load=shards[shard_id]["load"] if shard_id in shards else 0,
                state="stalled" if own["stalled"] else "serving",
            )
    return [shards[shard_id] for shard_id in sorted(shards)]


def _nodes_of(shards: list[MappedShard], last_listed: list[MappedNode]) -> list[MappedNode]:
    nodes = {shard["node"]: _unknown_node(shard["node"]) for shard in shards if shard["node"] is not None}
    nodes |= {node["id"]: node.copy() for node in last_listed}
    for node in nodes.values():
        rooms = [shard["rooms"] for shard in shards if shard["node"] == node["id"]]
        node["shards"], node["rooms"] = len(rooms), sum(rooms)
    return list(nodes.values())


def _unknown_node(node_id: str) -> MappedNode:
    return MappedNode(
        id=node_id,
        address="",
        cores=0,
        memory_bytes=0,
        actor_limit=0,
        draining=False,
        silent=False,
        empty=False,
        shards=0,
        rooms=0,
        load=0,
    )


def _phases(shards: list[ShardStatus]) -> dict[str, dict[str, int]]:
    by_game: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for shard in shards:
        for game, phases in shard["phases"].items():
            by_game[game].update(phases)
    return {game: dict(phases) for game, phases in by_game.items()}
