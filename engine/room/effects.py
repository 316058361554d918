"""What a command did, for whoever runs the room to store and to send."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine.game import Event
from engine.room.state import Seat

LeaveReason = Literal["left", "offline", "kicked", "club"]


@dataclass(frozen=True, slots=True)
class Departure:
    index: int
    seat: Seat
    reason: LeaveReason
    released: int
    """The cards that were held for the guest's share."""


@dataclass(slots=True)
class Effects:
    events: list[Event]
    told: Sequence[int] = ()
    """The seats whose frames changed."""
    public: bool = False
    """Every seat may know of it, and so may a spectator."""
    listed: bool = False
    """Something changed that the store lists: the roster, presence, scores, the vote or a deadline."""
    started: bool = False
    record: bytes | None = None
    """The hand that just finished, as JSON."""
    departure: Departure | None = None
    """A guest who left the lobby."""
