"""What a run of the driver is to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.game import Game
from engine.room.terms import MOST_HANDS


@dataclass(frozen=True)
class Plan:
    games: Sequence[Game]
    rooms: int
    seconds: float
    warm_up_s: float
    every_s: float | None
    """The time between a room's moves. None is a closed loop."""
    reconnect: bool = False
    """Last, every player reconnects at once."""
    leaves_rooms: bool = False
    """End the rooms afterwards, on a cluster that is not the driver's own."""
    hands: int = MOST_HANDS
    """A table whose match has ended opens another room."""
    new_sockets: bool = False
    """And opens new sockets for it."""
