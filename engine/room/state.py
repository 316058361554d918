"""All that a room is. Its host and its payer are in its terms, its seats here, and its viewers in `frames.py`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

from engine.game import Game, Hand, Json
from engine.room.command_ids import CommandIds
from engine.room.terms import Invitee, Level, Terms

Phase = Literal["waiting", "playing", "between", "closed"]
CloseReason = Literal["finished", "dissolved", "disbanded", "expired", "abandoned", "operator"]

REVISION = 2
"""Of the room's rules. Revision 2 added stalling, the proposer's doubling wait and suffixes for names."""


@dataclass(slots=True)
class Seat:
    player: str
    name: str
    bot: bool = False
    connection: int = 0
    """The number of the player's newest socket that the room has heard of."""
    online: bool = False
    since: float = 0
    """When `online` last changed."""
    ready: bool = False
    entropy: str | None = None
    score: int = 0
    seq: int = 0
    ask: int = 0
    decision: int | None = None
    """The hand's decision that `ask` names, while it is open."""
    deadline: float | None = None
    may_propose_at: float = 0
    failed_votes: int = 0
    """Its proposals that have failed in this hand."""
    awaited_since: float | None = None
    """Since when the table has waited for this person's move or `ready`. Secret: it shows who could claim."""
    awaited_ask: int = 0
    auto: bool = False
    """The bot plays for this person (托管)."""
    auto_at: float | None = None
    """When the bot will step in. Secret, like `awaited_since`."""
    excused_until: float = 0
    """The cluster has cut this person off, so no auto-play clock starts before this time."""
    command_ids: CommandIds = field(default_factory=CommandIds)
    level: Level = "normal"


@dataclass(slots=True)
class Vote:
    id: int
    by: int
    answers: list[bool | None]
    deadlines: list[float | None]
    ends_at: float


@dataclass(slots=True)
class KeptSeats:
    """The seats of a rematch that wait for the last match's players."""

    invitees: list[Invitee | None]
    until: float


@dataclass(slots=True)
class Room:
    terms: Terms
    rules: Game | None
    """None only in a room that is set aside, which can still be closed."""
    seats: list[Seat | None]
    expires_at: float
    holds: dict[str, int] = field(default_factory=dict)
    """The room cards held for this room, by account."""
    phase: Phase = "waiting"
    entries: int = 0
    """How many commands have changed it. The journal numbers its entries by this."""
    hands_played: int = 0
    dealer: int | None = None
    """Of the next hand, once there has been one."""
    carry: Json = field(default_factory=dict)
    hand: Hand | None = None
    """The hand in play, or the last one until the next deal."""
    deal: bytes = b""
    moves: bytearray = field(default_factory=bytearray)
    """The hand's deal and moves so far, kept as JSON text, which is a tenth of the size of the objects."""
    auto_moves: list[int] = field(default_factory=list)
    """Which of those moves the bot made for a person, counted from 0."""
    revealed: Json | None = None
    vote: Vote | None = None
    votes_opened: int = 0
    revision: int = 1
    """The rules that its journal is replayed by. Only the journaled `revise` raises it."""
    moved_at: float = 0
    """When the whole table last saw a deal, a move or a settlement."""
    kept: KeptSeats | None = None
    kicked: list[str] = field(default_factory=list)
    """The players whom the host has removed."""
    kick_ids: CommandIds = field(default_factory=CommandIds)
    reason: CloseReason | None = None
    charged: bool = False
    head_json: bytes | None = None
    public_json: bytes | None = None
    """Caches of the parts that all seats' frames share."""

    @property
    def game(self) -> Game:
        assert self.rules is not None
        return self.rules

    @property
    def price(self) -> int:
        return self.terms.share * len(self.seats)

    @property
    def started(self) -> bool:
        return self.hand is not None or self.dealer is not None

    @property
    def hand_number(self) -> int:
        """The hand in play or next to be dealt. In a closed room, the last one dealt."""
        if self.phase == "closed" and self.revealed is not None:
            return int(self.revealed["hand"])
        return self.hands_played + 1

    @property
    def seed(self) -> str:
        return sha256(f"{self.terms.secret}:{self.hand_number}".encode()).hexdigest()

    @property
    def entropy(self) -> list[str | None]:
        return [None if seat is None else seat.entropy for seat in self.seats]

    def seat_of(self, player: str) -> int | None:
        for index, seat in enumerate(self.seats):
            if seat is not None and seat.player == player:
                return index
        return None

    def seat(self, index: int) -> Seat:
        seat = self.seats[index]
        assert seat is not None
        return seat

    def is_host(self, index: int) -> bool:
        return self.seat(index).player == self.terms.manager

    def needs_seat(self, index: int) -> bool:
        """Whether the lobby ends if this seat's player leaves."""
        return self.terms.host_sits and self.is_host(index)

    def taken(self) -> Iterator[tuple[int, Seat]]:
        return ((index, seat) for index, seat in enumerate(self.seats) if seat is not None)

    def people(self) -> Iterator[tuple[int, Seat]]:
        return ((index, seat) for index, seat in self.taken() if not seat.bot)


def empty_room(terms: Terms, game: Game) -> Room:
    """A single payer's cards are held from now on, and a split room's as each player sits down."""
    seats: list[Seat | None] = [None] * game.seats(terms.options)
    room = Room(terms, game, seats, terms.created_at + terms.clocks.lobby_expiry_s, carry=game.read_carry({}))
    room.revision = REVISION
    if terms.payer is not None:
        room.holds[terms.payer] = room.price
    return room
