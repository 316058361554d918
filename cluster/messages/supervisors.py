"""What the three supervisors are sent. The shard supervisor also takes `CreateRoom`."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cluster.messages.base import Message


@dataclass(frozen=True)
class Drain(Message[None], kind="drain"):
    node_id: str


@dataclass(frozen=True)
class Undrain(Message[None], kind="undrain"):
    node_id: str


@dataclass(frozen=True)
class DrainsChanged(Message[None], kind="drains_changed"):
    """The store's list of draining nodes has changed."""


@dataclass(frozen=True)
class MoveShard(Message[None], kind="move"):
    shard_id: int
    node_id: str | None = None
    """By default, the least busy other node."""


@dataclass(frozen=True)
class Rebalance(Message[None], kind="rebalance"):
    pass


@dataclass(frozen=True)
class Echo:
    """What the shard supervisor sends to itself, to learn whether the bus works."""

    sent_at: float


@dataclass(frozen=True)
class VotesChanged(Message[None], kind="changed"):
    pass


@dataclass(frozen=True)
class ClubRulesChanged(Message[None], kind="club_rules_changed"):
    """Somebody who waits at a club's table may have to leave it."""

    clubs: list[str] = field(default_factory=list)
    """An earlier release names none."""


class SocketId(NamedTuple):
    gateway_id: str
    player_id: str
    connection: int


@dataclass(frozen=True)
class PresenceChanged(Message[None], kind="changed"):
    players: list[str] = field(default_factory=list)
    """Players whose socket has closed, or who have taken a seat."""
    replaced: list[SocketId] = field(default_factory=list)
    """Sockets whose player has opened a newer one."""
