"""Everything that a hand remembers. The names of the fields are its saved form, so they must stay."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from engine.game import Json
from engine.moves import Move
from engine.saving import Keys, Saved
from engine.skeleton import BaseState
from engine.xianhuahua.cards import CAP, FIRST_BIT, SEATS, mask_of
from engine.xianhuahua.patterns import Pattern, pattern_of

Phase = Literal["grab", "lead", "follow", "offer", "squeeze", "over"]

OTHERS = [((seat + 1) % SEATS, (seat + 2) % SEATS) for seat in range(SEATS)]
"""For each seat, the other two in playing order."""


class Trick(NamedTuple):
    """A finished trick."""

    seat: int
    play: Pattern
    beaten: list[str]
    """The cards of the plays that lost. With none, the claimed play was a standing lead (单大)."""

    def save(self) -> Json:
        return {"seat": self.seat, "cards": list(self.play.cards), "beaten": list(self.beaten)}

    @classmethod
    def load(cls, saved: Json) -> "Trick":
        return cls(saved["seat"], pattern_of(saved["cards"]), list(saved["beaten"]))


@dataclass(slots=True)
class Lift(Saved):
    """A refusal (掀牌) of the offer that the seat `against` made to fold."""

    seat: int
    against: int


@dataclass(slots=True)
class State(BaseState):
    NESTED: ClassVar = {"steps": Keys("seat", "cards"), "lifts": Lift, "tricks": Trick}

    once_round: bool
    """Each seat gets one turn in a trick. Otherwise a trick goes on until nobody can beat it."""
    lift_wipes: bool
    """A lifted seat gets nothing if its lifter claims enough cards."""
    dealer: int
    cut: list[str] | None
    hands: list[list[str]]
    leader: int
    """The seat on lead, or the one that led the trick in play."""
    turn: int
    """The seat being asked. In a squeeze it stays with the leader, and after a grab with the grabber."""
    phase: Phase = "grab"
    end: str | None = None
    bound: bool = False
    """The leader was lifted or has squeezed, so it may not fold."""
    steps: list[Json] = field(default_factory=list)
    """Each turn of the latest trick, as `seat` and `cards`. A skipped seat has no cards."""
    skipped: list[int] = field(default_factory=list)
    """The seats that the latest move skipped."""
    folded: list[int] = field(default_factory=list)
    """The seats that have folded since the latest trick."""
    lifts: list[Lift] = field(default_factory=list)
    squeezes: list[int] = field(default_factory=list)
    to_discard: list[int] = field(default_factory=lambda: [0, 0, 0])
    discards: list[list[str]] = field(default_factory=lambda: [[], [], []])
    tricks: list[Trick] = field(default_factory=list)

    # The rest follows from the fields above, and is not saved.
    top: Pattern | None = field(init=False, default=None)
    """The play to beat."""
    claimed_plays: list[list[list[str]]] = field(init=False, default_factory=lambda: [[], [], []])
    claimed: list[int] = field(init=False, default_factory=lambda: [0, 0, 0])
    beaten: list[str] = field(init=False, default_factory=list)
    room: int = field(init=False, default=CAP)
    """How many cards can still be claimed."""
    masks: list[int] = field(init=False)
    turn_moves: list[Move] | None = field(init=False, default=None)
    """The legal moves of this turn, once they have been listed."""
    layouts: list[Json | None] = field(init=False, default_factory=lambda: [None] * SEATS)
    """Each seat's hand as its view arranges it, until the hand changes."""

    def __post_init__(self) -> None:
        self.masks = [mask_of(hand) for hand in self.hands]
        for trick in self.tricks:
            self._count(trick)
        if self.phase == "follow":
            self.top = pattern_of(next(step["cards"] for step in reversed(self.steps) if step["cards"]))

    def take(self, seat: int, cards: list[str]) -> None:
        hand = self.hands[seat]
        for card in cards:
            hand.remove(card)
            self.masks[seat] ^= FIRST_BIT[card] << hand.count(card)
        self.layouts[seat] = None

    def add_trick(self, trick: Trick) -> None:
        self.tricks.append(trick)
        self._count(trick)

    def _count(self, trick: Trick) -> None:
        cards = trick.play.cards
        self.claimed_plays[trick.seat].append(cards)
        self.claimed[trick.seat] += len(cards)
        self.beaten += trick.beaten
        self.room -= len(cards)
