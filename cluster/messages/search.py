"""What rooms and gateways ask of the search pool."""

from dataclasses import dataclass

from typing_extensions import TypedDict

from cluster.messages.base import Message
from engine.game import Json
from engine.moves import Move

SEARCH_HEARTBEAT_S = 1


class SearchHeartbeat(TypedDict):
    id: str
    node: str
    pid: int
    supports: frozenset[str]
    queued: int
    """Bots' moves and reviews that wait or are under way."""
    moves: int
    """Bots' moves that it has answered."""
    missed: int
    """Those that it had no room or no time for."""


@dataclass(frozen=True)
class ChooseMove(Message[Move], kind="choose_move"):
    record: str
    """The hand so far, as the JSON text of a judge's record. The search itself sees only what the seat has seen."""
    seat: int
    within_s: float


@dataclass(frozen=True)
class ReviewProgress:
    done: float
    """From 0 to 1."""
    review: Json | None = None


@dataclass(frozen=True)
class ReviewHand(Message[ReviewProgress], kind="review_hand"):
    """The first starts the work, and each repeat asks how far it is. Work that nobody asks about is dropped."""

    key: str
    record: Json
    seat: int
