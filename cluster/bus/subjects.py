"""Every subject on the bus. They are made of ids that the cluster chose, never of users' text."""

from cluster.release import FORMAT

# Releases of different formats cannot work together, so they do not hear each other.
_PREFIX = f"paizhuo.{FORMAT}"

ACTOR_HEARTBEATS = f"{_PREFIX}.heartbeat.actor"
GATEWAY_HEARTBEATS = f"{_PREFIX}.heartbeat.gateway"
SUPERVISOR_HEARTBEATS = f"{_PREFIX}.heartbeat.supervisor"
SEARCH_HEARTBEATS = f"{_PREFIX}.heartbeat.search"
ALL_GATEWAYS = f"{_PREFIX}.gateways"

SHARD_SUPERVISOR = f"{_PREFIX}.supervisor.shards"
VOTE_SUPERVISOR = f"{_PREFIX}.supervisor.votes"
PRESENCE_SUPERVISOR = f"{_PREFIX}.supervisor.presence"
CANDIDATES = f"{_PREFIX}.supervisor.candidates"

ROLL_CALL = f"{_PREFIX}.namespace.call"
ROLL_CALL_ANSWERS = f"{_PREFIX}.namespace.answer"
NAMESPACE_CHANGED = f"{_PREFIX}.namespace.changed"

HEARTBEATS = (ACTOR_HEARTBEATS, GATEWAY_HEARTBEATS, SUPERVISOR_HEARTBEATS)
EVERYTHING = f"{_PREFIX}.>"
"""What a user's permissions must cover."""

PLAIN = ""
"""The namespace in which the subjects are as they are written here. Releases without namespaces know no other."""


def in_namespace(namespace: str, subject: str) -> str:
    return subject if namespace == PLAIN else f"{_PREFIX}.{namespace}{subject.removeprefix(_PREFIX)}"


def one_of_each_kind() -> list[str]:
    """With ids that nothing has."""
    named = [by_id("check") for by_id in (gateway, gateway_frames, club, spectators, actor, search_worker, replies)]
    supervisors = [SHARD_SUPERVISOR, VOTE_SUPERVISOR, PRESENCE_SUPERVISOR, CANDIDATES]
    namespace = [ROLL_CALL, ROLL_CALL_ANSWERS, NAMESPACE_CHANGED]
    return [*HEARTBEATS, SEARCH_HEARTBEATS, ALL_GATEWAYS, *supervisors, shard(0), shard_commands(0), *named, *namespace]


def heartbeats_of_earlier_formats() -> list[str]:
    prefixes = ["paizhuo.beat", *(f"paizhuo.{earlier}.heartbeat" for earlier in range(2, FORMAT))]
    return [f"{prefix}.{role}" for prefix in prefixes for role in ("actor", "gateway", "supervisor")]


def shard_commands(shard_id: int) -> str:
    """Players' commands, in batches."""
    return f"{_PREFIX}.shard.{shard_id}.commands"


def shard(shard_id: int) -> str:
    return f"{_PREFIX}.shard.{shard_id}"


def gateway_frames(gateway_id: str) -> str:
    """Seats' frames, in numbered batches."""
    return f"{_PREFIX}.gateway.{gateway_id}.frames"


def gateway(gateway_id: str) -> str:
    return f"{_PREFIX}.gateway.{gateway_id}"


def club(club_id: str) -> str:
    """Word of changes, for the gateways that have the club's hall open."""
    return f"{_PREFIX}.club.{club_id}"


def spectators(room_id: str) -> str:
    return f"{_PREFIX}.room.{room_id}.spectators"


def actor(actor_id: str) -> str:
    return f"{_PREFIX}.actor.{actor_id}"


def search_worker(worker_id: str) -> str:
    return f"{_PREFIX}.search.{worker_id}"


def replies(mailbox_id: str) -> str:
    return f"{_PREFIX}.reply.{mailbox_id}"
