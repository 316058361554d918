"""The cluster's parts, its status, and what operators may do with it."""

from typing import Annotated, Literal

from cluster.store.operators.timeline import Kind
from gateway.http.models.answers import Answer, Time, one_of, sometimes_absent
from gateway.http.models.common import Page, Text
from gateway.http.models.inputs import LARGEST_SERIAL, Input, digits, line, path_id, query_choice
from gateway.monitoring.parts import SHARD_STATES, SUPERVISORS


class NodePath(Input):
    id: Annotated[str, path_id("节点编号")]


class ShardPath(Input):
    id: Annotated[int, digits("分片编号", 0, LARGEST_SERIAL)]


class ShardMove(Input):
    node: Annotated[str | None, line("目标节点", 64)] = None


class Announcement(Input):
    text: Annotated[str, line("公告内容", 200)]


class MetricsQuery(Input):
    scope: Annotated[str | None, query_choice("统计范围", {"cluster": "整个集群"})] = None
    """Speak for every gateway."""


class Announced(Answer):
    sockets: int


class Node(Answer):
    id: str
    address: str
    cores: float
    memory_bytes: float
    actor_limit: int
    draining: bool
    silent: bool
    empty: bool
    """Stopping it would pause no room."""
    parked: bool = sometimes_absent()
    """The cluster is quiet and does without it. It takes no new rooms until the load returns."""
    removable: bool = sometimes_absent()
    """It is empty, and parked or drained."""
    stranded: bool = sometimes_absent()
    """Its actors live, but it has yet to join the present head."""
    shards: int
    rooms: int
    load: float
    """The share of its cores that its shards use."""


class Shard(Answer):
    id: int
    node: str | None
    actor: str | None
    pid: int | None
    epoch: int
    rooms: int
    load: float
    """The share of one core that its actor uses."""
    state: Annotated[str, one_of(SHARD_STATES)]
    giving_to: int | None = sometimes_absent()
    """The shard that some of its rooms are going to, in a split or a merge."""


class WarmActor(Answer):
    id: str
    node: str
    pid: int | None


class Gateway(Answer):
    id: str
    pid: int
    sockets: int
    draining: bool


class Supervisor(Answer):
    name: Annotated[str, one_of(SUPERVISORS)]
    pid: int | None


class Placement(Answer):
    nodes: list[Node]
    shards: list[Shard]
    warm: list[WarmActor]


class Cluster(Placement):
    gateways: list[Gateway]
    supervisors: list[Supervisor]


class Event(Answer):
    id: int
    at: Time
    kind: Kind
    cause: str
    shard: int | None
    from_node: str | None
    to_node: str | None
    rooms: int | None
    duration_s: float | None
    """How long the shard was unserved, or the drain, split or merge took."""


class Timeline(Page):
    events: list[Event]


class History(Answer):
    columns: list[str]
    step_s: float
    points: list[list[float | None]]


class Liveness(Answer):
    up: bool
    age_s: float | None
    """Since its latest heartbeat."""


class ConnectionCount(Answer):
    open: int
    capacity: int
    """What the gateway's limit on open files leaves for clients."""


class GatewayStatus(Liveness, Gateway):
    connections: ConnectionCount | None
    """Its TCP connections, sockets included. A gateway of an older release does not say."""


class SupervisorStatus(Liveness, Supervisor):
    node: str | None = sometimes_absent()
    standbys: int = sometimes_absent()
    """How many wait to take its place."""


class Problem(Answer):
    level: Literal["critical", "warning", "notice"]
    code: str
    text: Text
    rooms: int | None
    players: int | None
    shards: list[int]


class Health(Answer):
    level: Literal["ok", "warning", "critical"]
    problems: list[Problem]


class NatsStatus(Answer):
    up: bool


class StoreStatus(Answer):
    kind: Literal["sqlite", "postgresql"]
    up: bool | None
    answered_in_s: float | None


class Figures(Answer):
    players: float | None
    rooms: float | None
    moves_per_s: float | None
    move_p50_s: float | None
    move_p99_s: float | None
    commit_p50_s: float | None
    commit_p99_s: float | None


class Status(Placement):
    now: Time
    gateway: str
    """The one that answers."""
    health: Health
    ready: bool
    nats: NatsStatus
    store: StoreStatus
    figures: Figures
    phases: dict[str, dict[str, int]]
    """Rooms by game, then by phase."""
    room_capacity: int
    map_is_stale: bool
    """NATS or the shard supervisor is away."""
    head_away: bool = sometimes_absent()
    """Ray's head does not answer."""
    gateways: list[GatewayStatus]
    supervisors: list[SupervisorStatus]
    latest_events: list[Event]
    history: History = sometimes_absent()
    """Only in a push: as /admin/history, with the points that this stream has not had yet."""
