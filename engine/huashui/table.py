"""The state of one hand, and its saved form."""

from bisect import insort
from copy import deepcopy
from dataclasses import dataclass, field, fields

from engine.claim import Claim
from engine.game import Json
from engine.huashui.tiles import ONE, display_order, tally_of

SEATS = range(4)
OTHERS = tuple(tuple((seat + step) % 4 for step in (1, 2, 3)) for seat in SEATS)
"""The other seats in playing order, for each seat."""

STARTING_STACK = 100
BURST_STACK = 15
"""A seat that starts a hand with this much or less is burst (暴锅)."""


@dataclass(slots=True)
class Table:
    """Every field that the constructor takes is saved under its name. Lists are kept as the views show them."""

    options: Json
    stacks: list[int]
    """As they stood at the deal."""
    big: bool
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
    opening: list[str] = field(default_factory=list)
    """The hand's first four discards."""
    offer: Json | None = None
    """The tile of the open claim: `seat`, `tile`, and `kong` (true if it is being added to a pung)."""
    claim: Claim | None = None
    missed_win: list[bool] = field(default_factory=lambda: [False] * 4)
    missed_pungs: list[list[str]] = field(default_factory=lambda: [[] for _ in SEATS])
    kept_from: list[Json | None] = field(default_factory=lambda: [None] * 4)
    """For each seat that a bar kept from the latest tile on offer: the `tile`, and the bars as `why`."""
    side_debts: list[Json] = field(default_factory=list)
    """Owed for kongs and for following the dealer, oldest first."""
    account: Json | None = None
    """The scoring of a finished hand. It is saved, so that a corrected rule never changes what was paid."""

    tallies: list[int] = field(init=False)
    burst: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.tallies = [tally_of(hand) for hand in self.hands]
        self.burst = [seat for seat in SEATS if self.stacks[seat] <= BURST_STACK]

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

    def save(self) -> Json:
        saved = deepcopy({name: getattr(self, name) for name in _PLAIN_FIELDS})
        saved["claim"] = None if self.claim is None else self.claim.save()
        return saved

    @classmethod
    def load(cls, saved: Json) -> "Table":
        claim = None if saved["claim"] is None else Claim.load(saved["claim"])
        return cls(**deepcopy({name: saved[name] for name in _PLAIN_FIELDS}), claim=claim)


_PLAIN_FIELDS = tuple(entry.name for entry in fields(Table) if entry.init and entry.name != "claim")
