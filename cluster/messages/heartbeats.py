"""Heartbeats: what each process says of itself twice a second.

They are typed dicts, because the operators' API passes parts of them on as JSON. A heartbeat that cannot be parsed
looks like a dead process, so a field that a later release adds must be `NotRequired`.
"""

from typing import Annotated, Literal, NotRequired

from pydantic import SkipValidation
from typing_extensions import TypedDict

from cluster.runtime.metrics import Counts, Durations

HEARTBEAT_INTERVAL_S = 0.5

SupervisorName = Literal["shards", "votes", "presence"]
ShardWork = Literal["opening", "recovering", "moving", "retiring"]
ShardState = Literal["serving", "stalled", "silent", ShardWork]


class ShardStatus(TypedDict):
    id: int
    epoch: int
    rooms: int
    phases: dict[str, dict[str, int]]
    """Rooms by game, then by phase."""
    stalled: str | None
    """Why commits have stopped, while they have."""
    needs: frozenset[str]
    """The capabilities that an actor needs to serve all of its rooms, those that are set aside included."""
    loading: NotRequired[bool]
    """Some of its rooms are yet to be rebuilt."""


class ActorHeartbeat(TypedDict):
    id: str
    node: str
    pid: int
    supports: frozenset[str]
    """The capabilities of its release."""
    shard: ShardStatus | None
    """None for a warm actor, and while it only loads a shard."""
    cpu_s: float
    moves: int
    commits: Durations
    now: NotRequired[float]
    """Its wall clock. After a step, the earlier clock until its rooms' deadlines are stored by the new one."""


class ConnectionCount(TypedDict):
    open: int
    capacity: int
    """What its limit on open files leaves for clients."""


class GatewayHeartbeat(TypedDict):
    id: str
    pid: int
    supports: frozenset[str]
    sockets: int
    draining: bool
    cpu_s: float
    commands: Durations
    """From a command's arrival until its answer is written."""
    connections: NotRequired[ConnectionCount]
    now: NotRequired[float]
    """Its wall clock."""


class MappedNode(TypedDict):
    id: str
    address: str
    cores: float
    memory_bytes: int
    actor_limit: int
    draining: bool
    silent: bool
    empty: bool
    shards: int
    rooms: int
    load: float
    stranded: NotRequired[bool]
    """Its actors work, but Ray no longer has it. It is drained in its turn, and then joins anew."""
    parked: NotRequired[bool]
    """The cluster is quiet and does without it."""
    removable: NotRequired[bool]


class MappedShard(TypedDict):
    id: int
    node: str | None
    actor: str | None
    pid: int | None
    epoch: int
    rooms: int
    load: float
    # A later release may have more states.
    state: Annotated[ShardState, SkipValidation]
    giving_to: NotRequired[int | None]
    """The shard that some of its rooms are going to."""


class WarmActor(TypedDict):
    id: str
    node: str | None
    pid: int | None


class GivenUp(TypedDict):
    """Work that failed so often in a row that the shard supervisor has stopped trying, or all but stopped."""

    work: Annotated[Literal["recover", "move", "start_actor"], SkipValidation]
    shard: int | None
    node: str | None


class ClusterMap(TypedDict):
    ready: bool
    nodes: list[MappedNode]
    shards: list[MappedShard]
    warm: list[WarmActor]
    given_up: list[GivenUp]
    totals: Counts
    head_away: NotRequired[bool]
    """Ray does not answer."""


class SupervisorHeartbeat(TypedDict):
    name: Annotated[SupervisorName, SkipValidation]
    pid: int
    supports: frozenset[str]
    """The shard supervisor lists only what all of its actors have too."""
    map: ClusterMap | None
    """From the shard supervisor."""
    leased: NotRequired[bool]
    """Absent in releases whose supervisors hold no lease."""


class CandidateHeartbeat(TypedDict):
    """From each process that runs supervisors, or stands by to."""

    id: str
    node: str
    pid: int
    on_head: bool
    names: list[str]
    """The supervisors that it can run."""
    terms: dict[str, int]
    """Those that it runs now."""
    stalled: bool
    """It runs some, but cannot reach the store."""
    sent_at: float
    """On a clock that means something only to the sender."""
