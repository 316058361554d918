"""Moving rooms between two shards that are both served. Every process must have the capability `MOVING_ROOMS`."""

from dataclasses import dataclass

from cluster.messages.base import Message


@dataclass(frozen=True)
class RoomsGiven:
    given: int
    rooms: int
    """How many the shard has now. More than it was to keep, if some could not leave or the other shard is full."""


@dataclass(frozen=True)
class GiveRooms(Message[RoomsGiven], kind="give"):
    """From the shard supervisor to a shard: give rooms to another until `keep` are left. Rooms with a fault stay."""

    to_shard: int
    keep: int
    epoch: int
    """The giver's. A later owner ignores the message."""


@dataclass(frozen=True)
class Audience:
    shown_entry: int
    names: dict[str, dict[str, str]]
    """By gateway, and then by player's id."""


@dataclass(frozen=True)
class Expected:
    epoch: int
    room_ids: list[str]
    """Those that the shard will take."""
    is_full: bool


@dataclass(frozen=True)
class ExpectRooms(Message[Expected], kind="expect"):
    """From the giver, before its rooms pause."""

    clocks: dict[str, float]
    """For each room, the time now on the clock that its deadlines go by."""
    needs: frozenset[str]
    audiences: dict[str, Audience]
    """The spectators of the rooms that have any."""


@dataclass(frozen=True)
class CollectRooms(Message[None], kind="collect"):
    """From the giver, after its commit. Any of these rooms that the store does not show as handed over has stayed."""

    room_ids: list[str]
