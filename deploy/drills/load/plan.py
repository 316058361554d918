"""What a run of the driver is to do."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from engine.game import Game, Json
from engine.room.terms import MOST_HANDS


@dataclass(frozen=True)
class LoadPlan:
    games: Sequence[Game]
    rooms: int
    seconds: float = 0
    """How long `LoadDriver.run` measures."""
    warm_up_s: float = 0
    every_s: float | None = None
    """The time between a room's moves. With None, each move is sent as soon as the last one is seen."""
    _: KW_ONLY
    catches_up: bool = True
    """A move that falls due while the room is waiting is made later. Otherwise it is skipped."""
    reconnect: bool = False
    """Last, every player reconnects at once."""
    leaves_rooms: bool = False
    """End the rooms and take back their cards afterwards, on a cluster that is not the driver's own."""
    hands: int = MOST_HANDS
    """Hands per match. When a match ends, its players open another room."""
    new_sockets: bool = False
    """The players open new sockets for each new room."""
    seating: Callable[[list[str]], Awaitable[Json]] | None = None
    """Seats the players with these tokens at one new table in its own way, and gives its `code` and `match`."""
    deflate: bool = False
    """The sockets ask for compressed states, as the web client does."""
    processes: int = 1
    """With more than one, `LoadDriver.run` shares the rooms among so many child processes."""
    source: str | None = None
    """The address from which the sockets connect."""

    def seats(self, room_number: int) -> int:
        game = self.games[room_number % len(self.games)]
        return game.seats({option.key: option.default for option in game.options})

    @property
    def sockets(self) -> int:
        return sum(
            self.seats(first) * len(range(first, self.rooms, len(self.games))) for first in range(len(self.games))
        )
