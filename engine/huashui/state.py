"""Everything that a hand remembers. The names of the fields are its saved form, so they must stay."""

from bisect import insort
from dataclasses import dataclass, field
from typing import ClassVar

from engine.claim import Claim
from engine.game import Json
from engine.huashui.tiles import ONE, display_order, tally_of
from engine.moves import Move
from engine.saving import Keys
from engine.skeleton import BaseState

SEATS = range(4)
OTHERS = tuple(tuple((seat + step) % 4 for step in (1, 2, 3)) for seat in SEATS)
"""The other seats in playing order, for each seat."""

STARTING_STACK = 100
BURST_STACK = 15
"""A seat that starts a hand with this much or less is burst (暴锅)."""

_PAYMENT = Keys("from", "to", "points", "why", "owed")
_RESULT = Keys(
    "scores", "winners", "values", "titles", "next_dealer", "match_over", "final", carry=Keys("stacks", "big")
)
_WIN = Keys("seat", "value", lines=Keys("title", "points"))


@dataclass(slots=True)
class State(BaseState):
    """Lists are kept as the views show them."""

    NESTED: ClassVar = {
        "melds": Keys("kind", "cards", "from", "down"),
        "offer": Keys("seat", "tile", "kong"),
        "claim": Claim,
        "kept_from": Keys("tile", "why"),
        "side_debts": _PAYMENT,
        "account": Keys("tile", "discarder", result=_RESULT, wins=_WIN, payments=_PAYMENT),
    }

    options: Json
    stacks: list[int]
    """As they stood at the deal."""
    big: bool
    """Whether this is a big hand (dahu, 大胡), in which a win is worth more."""
    dealer: int
    hands: list[list[str]]
    wall: list[str]
    turn: int
    """During a claim, the seat whose tile is on offer."""
    turn_from: str = "draw"
    """What gave the turn: `draw` (or the deal), `kong` or `pung`."""
    drawn: str | None = None
    melds: list[list[Json]] = field(default_factory=lambda: [[] for _ in SEATS])
    discards: list[list[str]] = field(default_factory=lambda: [[] for _ in SEATS])
    last_discarder: int | None = None
    """None once that discard has been melded."""
    melded: str | None = None
    """The tile of the newest meld, until the next discard."""
    opening: list[str] = field(default_factory=list)
    """The hand's first four discards."""
    offer: Json | None = None
    """The tile of the open claim: `seat`, `tile`, and `kong` (true if it is being added to a pung)."""
    claim: Claim | None = None
    missed_win: list[bool] = field(default_factory=lambda: [False] * 4)
    missed_pungs: list[list[str]] = field(default_factory=lambda: [[] for _ in SEATS])
    kept_from: list[Json | None] = field(default_factory=lambda: [None] * 4)
    """For each seat that a rule barred from taking the latest tile on offer: the `tile`, and those rules as `why`."""
    outranked: list[int] = field(default_factory=list)
    """The seats that had not passed when another seat's win took the tile that they could meld."""
    side_debts: list[Json] = field(default_factory=list)
    """Owed for kongs and for following the dealer, oldest first."""
    account: Json | None = None
    """The scoring of a finished hand. It is saved, so that a corrected rule never changes what was paid."""

    # The rest follows from the fields above, and is not saved.
    tallies: list[int] = field(init=False)
    burst: list[int] = field(init=False)
    followed: bool = field(init=False)
    """Whether the dealer has been followed (genzhuang, 跟庄)."""
    turn_moves: list[Move] | None = field(init=False, default=None)
    """The legal moves of this turn, once they have been listed."""

    def __post_init__(self) -> None:
        self.tallies = [tally_of(hand) for hand in self.hands]
        self.burst = [seat for seat in SEATS if self.stacks[seat] <= BURST_STACK]
        self.followed = any(debt["why"] == "genzhuang" for debt in self.side_debts)

    def give(self, seat: int, tile: str) -> None:
        insort(self.hands[seat], tile, key=display_order)
        self.tallies[seat] += ONE[tile]

    def take(self, seat: int, tile: str, count: int = 1) -> None:
        hand = self.hands[seat]
        first = hand.index(tile)
        del hand[first : first + count]
        self.tallies[seat] -= count * ONE[tile]

    def lift_bars(self, seat: int) -> None:
        self.missed_win[seat] = False
        self.missed_pungs[seat].clear()
