"""One signed-in socket."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from engine.game import Json
from engine.room.commands import PlayerCommand, Position
from engine.words import Refusal


class Wire(Protocol):
    """The socket itself. Nothing here waits for the client."""

    def send(self, frame: bytes) -> None: ...

    def ping(self) -> None:
        """Before a last frame. A client that answers this and then closes has read that frame too."""

    def confirm(self) -> None:
        """Ask for a sign that the client has read all that was sent so far."""

    def close_for_flooding(self) -> None: ...

    def close(self, code: int, why: Refusal) -> None: ...


class Seating(NamedTuple):
    room_id: str
    code: str
    shard_id: int


class Pending(NamedTuple):
    command: PlayerCommand
    serial: int
    arrived_at: float


@dataclass(slots=True, eq=False)
class Session:
    wire: Wire
    player_id: str
    token_hash: str
    connection: int
    network: str
    """A keyed hash of its address."""
    client: str | None = None
    """A hash of the name that its client gives to all its sockets."""
    seating: Seating | None = None
    pending: dict[str, Pending] = field(default_factory=dict)
    """Unanswered commands by id."""
    serial: int = 0
    wants_view: bool = False
    waiting_since: float = 0
    resend_at: float = 0
    resends: int = 0
    paused: bool = False
    position: Position | None = None
    muted_until: float | None = None
    was_in: str | None = None
    """The code that its `hello` named, until it has been told what became of that seat."""
    told_exit_at: float | None = None
    """The time of the latest seat exit that it was sent."""
    unconfirmed_exit: bool = False
    seating_changes: int = 0
    cards: tuple[int, int] | None = None
    """The player's cards and free cards, when the store was last read."""
    invitation: Json | None = None
    """The `rematch` frame that it was sent, while that stands."""
