"""The cluster's parts as this gateway has heard of them, each marked if it has fallen silent."""

from collections import Counter, defaultdict

from engine.game import Json
from gateway.heartbeats import FRESH_S, Beat, HeartbeatTracker

SUPERVISORS = ("shards", "votes", "presence")
UNSERVED = ("recovering", "stalled", "silent")
SHARD_STATES = ("serving", "opening", "moving", "retiring", *UNSERVED)


def describe_parts(heard: HeartbeatTracker, bus_is_up: bool) -> Json:
    """Without the bus, all is as it was last heard."""
    beat = heard.supervisors.get("shards")
    placed: Json = {"nodes": [], "shards": [], "warm": [], "ready": False} if beat is None else beat.said["detail"]
    owners = _owners(heard)
    is_fresh = beat is not None and heard.age_s(beat) < FRESH_S
    shards, nodes = placed["shards"], placed["nodes"]
    if bus_is_up and not is_fresh:
        shards = _shards_by_their_own_word(heard, shards, owners)
        nodes = _nodes_of(shards, nodes)
    return {
        "ready": bus_is_up and is_fresh and placed["ready"],
        "map_is_stale": not (bus_is_up and is_fresh),
        "nodes": nodes,
        "shards": shards,
        "warm": placed["warm"],
        "phases": _phases([owners[shard["id"]] for shard in shards if shard["id"] in owners]),
        "gateways": [
            {key: beat.said[key] for key in ("id", "pid", "sockets", "draining")} | _liveness(heard, beat)
            for _, beat in sorted(heard.gateways.items())
            # One that drained has left on purpose.
            if not (beat.said["draining"] and heard.age_s(beat) >= FRESH_S)
        ],
        "supervisors": [_supervisor(heard, name) for name in SUPERVISORS],
    }


def _liveness(heard: HeartbeatTracker, beat: Beat) -> Json:
    age_s = heard.age_s(beat)
    return {"up": age_s < FRESH_S, "age_s": round(age_s, 1)}


def _supervisor(heard: HeartbeatTracker, name: str) -> Json:
    if (beat := heard.supervisors.get(name)) is None:
        return {"name": name, "pid": None, "up": False, "age_s": None}
    return {"name": name, "pid": beat.said["pid"], **_liveness(heard, beat)}


def _owners(heard: HeartbeatTracker) -> dict[int, Beat]:
    """For each shard, the heartbeat of the actor with the highest epoch. A dead owner's rooms are still there."""
    claims = [beat for beat in heard.actors.values() if beat.said["shard"] is not None]
    return {beat.said["shard"]["id"]: beat for beat in sorted(claims, key=lambda beat: beat.said["shard"]["epoch"])}


def _shards_by_their_own_word(heard: HeartbeatTracker, last_listed: list[Json], owners: dict[int, Beat]) -> list[Json]:
    shards = {shard["id"]: {**shard, "state": "silent"} for shard in last_listed if shard["rooms"]}
    for shard_id, beat in owners.items():
        if heard.age_s(beat) < FRESH_S:
            actor, own = beat.said, beat.said["shard"]
            shards[shard_id] = {
                **{key: own[key] for key in ("id", "epoch", "rooms")},
                "node": actor["node"],
                "actor": actor["id"],
                "pid": actor["pid"],
                "load": shards.get(shard_id, {"load": 0})["load"],
                "state": "stalled" if own["stalled"] else "serving",
            }
    return [shards[shard_id] for shard_id in sorted(shards)]


def _nodes_of(shards: list[Json], last_listed: list[Json]) -> list[Json]:
    unknown = {"address": "", "cores": 0, "memory_bytes": 0, "actor_limit": 0, "load": 0}
    unknown |= {"draining": False, "silent": False, "empty": False}
    nodes = {shard["node"]: {"id": shard["node"], **unknown} for shard in shards if shard["node"] is not None}
    nodes |= {node["id"]: dict(node) for node in last_listed}
    for node in nodes.values():
        rooms = [shard["rooms"] for shard in shards if shard["node"] == node["id"]]
        node.update(shards=len(rooms), rooms=sum(rooms))
    return list(nodes.values())


def _phases(owners: list[Beat]) -> dict[str, dict[str, int]]:
    by_game: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for beat in owners:
        for game, phases in beat.said["shard"]["phases"].items():
            by_game[game].update(phases)
    return {game: dict(phases) for game, phases in by_game.items()}
