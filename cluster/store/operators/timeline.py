"""What has happened to the cluster: failovers, moves, splits, merges, drains, and nodes that come and go."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select

from cluster.store.schema import timeline

Kind = Literal[
    "failover", "move", "split", "merge", "drain", "drained", "undrain", "park", "unpark", "node_joined", "node_left"
]

ActorEnd = Literal[
    "actor_died",
    "actor_silent",
    "node_lost",
    "store_unreachable",
    "move_failed",
    "shard_unserved",
    "start_failed",
    "stray",
    "moved",
    "retired",
]
"""Why the shard supervisor no longer counts on an actor."""
FailoverCause = Literal[ActorEnd, "restart"]
MoveCause = Literal[
    "drain",
    "operator",
    "rebalance",
    "node_joined",
    "hot_node",
    "upgrade",
    "uneven",
    "quiet",
    "busy",
    "hot_shard",
    "full_shard",
    "light_load",
]
NodeCause = Literal["started", "requested", "drain", "drained", "lost", "restart", "needed"]
Cause = Literal[FailoverCause, MoveCause, NodeCause]

_KEPT_EVENTS = 20_000
_NODE_KINDS = ("node_joined", "node_left")


@dataclass(frozen=True)
class Event:
    at: float
    """When it ended."""
    kind: Kind
    cause: Cause
    shard_id: int | None = None
    """In a split or a merge, the one that gave rooms."""
    from_node: str | None = None
    """Also the node that drains, is parked or leaves."""
    to_node: str | None = None
    """Also the node that joins, is undrained or is unparked."""
    rooms: int | None = None
    duration_s: float | None = None
    """How long the shard was unserved, or the drain, split or merge took."""


_COLUMNS = [timeline.c[field.name] for field in fields(Event)]


def record_events(db: Connection, events: Sequence[Event]) -> None:
    """Safe to repeat after a commit whose outcome is unknown."""
    for event in events:
        if event not in [Event(*row) for row in db.execute(select(*_COLUMNS).where(timeline.c.at == event.at))]:
            db.execute(insert(timeline).values(asdict(event)))
    newest = db.scalar(select(func.max(timeline.c.id))) or 0
    db.execute(delete(timeline).where(timeline.c.id <= newest - _KEPT_EVENTS, timeline.c.kind.not_in(_NODE_KINDS)))


def recent_events(db: Connection, most: int = 100) -> list[Event]:
    """The newest first."""
    return [Event(*row) for row in db.execute(select(*_COLUMNS).order_by(timeline.c.id.desc()).limit(most))]


def present_nodes(db: Connection) -> list[str]:
    """The nodes that have joined and not left."""
    return _nodes_last_seen_to(db, "node_joined", _NODE_KINDS)


def parked_nodes(db: Connection) -> list[str]:
    return _nodes_last_seen_to(db, "park", ("park", "unpark", "drain", *_NODE_KINDS))


def _nodes_last_seen_to(db: Connection, wanted: Kind, among: Sequence[str]) -> list[str]:
    node = func.coalesce(timeline.c.to_node, timeline.c.from_node)
    rows = db.execute(select(node, timeline.c.kind).where(timeline.c.kind.in_(among)).order_by(timeline.c.id))
    latest = {row[0]: row.kind for row in rows}
    return [node_id for node_id, kind in latest.items() if kind == wanted]
