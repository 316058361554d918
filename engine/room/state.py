"""All that a room is, and its snapshot."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

import orjson

from engine.game import Game, Hand, Json
from engine.registry import GAMES
from engine.room.command_ids import CommandIds
from engine.room.terms import Clocks, Terms

SNAPSHOT_FORMAT = 1
OWNER = 0

Phase = Literal["waiting", "playing", "between", "closed"]


@dataclass(slots=True)
class Seat:
    player: str
    name: str
    bot: bool = False
    held: int = 0
    """The room cards held for this seat."""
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
    command_ids: CommandIds = field(default_factory=CommandIds)


@dataclass(slots=True)
class Vote:
    id: int
    by: int
    answers: list[bool | None]
    deadlines: list[float | None]
    ends_at: float


@dataclass(slots=True)
class Room:
    terms: Terms
    game: Game
    seats: list[Seat | None]
    expires_at: float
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
    revealed: Json | None = None
    vote: Vote | None = None
    votes_opened: int = 0
    reason: str | None = None
    charged: bool = False
    head_json: bytes | None = None
    public_json: bytes | None = None
    """Caches of the parts that all seats' frames share."""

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

    def taken(self) -> Iterator[tuple[int, Seat]]:
        return ((index, seat) for index, seat in enumerate(self.seats) if seat is not None)

    def people(self) -> Iterator[tuple[int, Seat]]:
        return ((index, seat) for index, seat in self.taken() if not seat.bot)


_PLAIN_FIELDS = ("expires_at", "phase", "entries", "hands_played", "dealer", "carry", "revealed", "votes_opened")


def empty_room(terms: Terms) -> Room:
    game = GAMES[terms.game]
    seats: list[Seat | None] = [None] * game.seats(terms.options)
    return Room(terms, game, seats, terms.created_at + terms.clocks.lobby_expiry_s, carry=game.read_carry({}))


def save_room(room: Room) -> bytes:
    """An open room's snapshot."""
    return orjson.dumps(
        {
            "format": SNAPSHOT_FORMAT,
            "terms": room.terms,
            "seats": room.seats,
            "vote": room.vote,
            "hand": None if room.hand is None else room.hand.save(),
            "deal": room.deal.decode(),
            "moves": room.moves.decode(),
            **{name: getattr(room, name) for name in _PLAIN_FIELDS},
        },
        default=_save_ids,
    )


def _save_ids(ids: CommandIds) -> orjson.Fragment:
    return orjson.Fragment(ids.json())


def load_room(snapshot: bytes) -> Room:
    saved = orjson.loads(snapshot)
    if saved["format"] != SNAPSHOT_FORMAT:
        raise ValueError(f"its snapshot has format {saved['format']}, from a newer release")
    terms = Terms(**{**saved["terms"], "clocks": Clocks(**saved["terms"]["clocks"])})
    game = GAMES[terms.game]
    return Room(
        terms=terms,
        game=game,
        seats=[seat and Seat(**{**seat, "command_ids": CommandIds(seat["command_ids"])}) for seat in saved["seats"]],
        vote=saved["vote"] and Vote(**saved["vote"]),
        hand=saved["hand"] and game.load(saved["hand"]),
        deal=saved["deal"].encode(),
        moves=bytearray(saved["moves"].encode()),
        **{name: saved[name] for name in _PLAIN_FIELDS},
    )
