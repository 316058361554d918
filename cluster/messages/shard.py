"""What gateways and supervisors ask of a shard. Players' commands take a quicker way: see `envelopes.py`."""

from dataclasses import dataclass

from cluster.messages.base import AnyCommand, Message
from cluster.store.clubs.tables import NewTable
from cluster.store.db.idempotency import RequestKey
from cluster.store.operators.audit_log import AuditEntry
from engine.game import Json
from engine.room.terms import Level, Rematch, Setup


@dataclass(frozen=True)
class Admitted:
    answer: Json
    """The `code`, `match` and `seat`, as they are stored with the request's key."""
    rooms: int
    """How many rooms the shard has now."""


@dataclass(frozen=True)
class CreateRoom(Message[Admitted], kind="create"):
    """Sent to the shard supervisor, which picks a shard and passes it on."""

    room_id: str
    host: str
    setup: Setup
    request: RequestKey
    payer: str | None = None
    """The account that pays unless the price is split. By default, the host's."""
    host_sits: bool = True
    rematch: Rematch | None = None
    table: NewTable | None = None
    network: str | None = None
    """A keyed hash of the player's address, which a club may allow once per table."""
    share: int | None = None
    """The price of a seat, as the gateway that shows it has worked it out. An earlier release leaves it to the node."""
    practice: Level | None = None
    """Makes it a practice room, with bots of this level."""


@dataclass(frozen=True)
class JoinRoom(Message[Admitted], kind="join"):
    room_id: str
    player_id: str
    request: RequestKey
    network: str | None = None


@dataclass(frozen=True)
class PublicFrame:
    """A `watching` frame. Each is also published to the room's spectators' subject."""

    version: tuple[int, int]
    """The shard's epoch and the room's entry. No client gets it, since it counts hidden passes."""
    frame: str
    is_last: bool = False

    @property
    def place(self) -> tuple[int, int]:
        """It rises from frame to frame. The epoch alone may fall, when the room goes to another shard."""
        return self.version[1], self.version[0]


@dataclass(frozen=True)
class Watched:
    admitted: list[str]
    shown: PublicFrame


@dataclass(frozen=True)
class WatchRoom(Message[Watched], kind="watch"):
    """All of one gateway's spectators of a room. They are forgotten unless the gateway keeps repeating this."""

    room_id: str
    gateway_id: str
    names: dict[str, str]
    """By player's id, those who came first first."""


@dataclass(frozen=True)
class InspectRoom(Message[Json], kind="inspect"):
    """For operators, so the answer has no view of the hand."""

    room_id: str


@dataclass(frozen=True)
class ApplyCommand(Message[None], kind="command"):
    room_id: str
    command: AnyCommand
    audit: tuple[AuditEntry, RequestKey] | None = None
    """For an operator's command, the audit log's row and the request's key, which commit together with it."""
    request: RequestKey | None = None
    """For a player's command, the request's key, which commits together with it."""
    club_log: Json | None = None
    """For a manager's command, the row of the club's log."""


@dataclass(frozen=True)
class OfferCommands(Message[None], kind="commands"):
    """A supervisor's commands, each with its room's id. Its next round sees which of them took effect."""

    commands: list[tuple[str, AnyCommand]]


@dataclass(frozen=True)
class PlayClip(Message[None], kind="voice"):
    room_id: str
    player_id: str
    clip_id: str
    seconds: float | None
    request: RequestKey | None = None
    """The request's key, which commits together with the table's line of chat."""
