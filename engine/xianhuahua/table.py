"""The state of one hand, and its saved form."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from engine.game import Json
from engine.xianhuahua.cards import CAP, FIRST_BIT, SEATS, mask_of
from engine.xianhuahua.patterns import Pattern, pattern_of

Phase = Literal["grab", "lead", "follow", "offer", "squeeze", "over"]


class Trick(NamedTuple):
    """A finished trick."""

    seat: int
    play: Pattern
    beaten: list[str]
    """The cards of the plays that lost. With none, the claimed play was a standing lead (单大)."""


class Lift(NamedTuple):
    """A refusal (掀牌) of the offer that the seat `against` made to fold."""

    seat: int
    against: int


@dataclass(slots=True)
class Table:
    once_round: bool
    lift_wipes: bool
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
    top: Pattern | None = None
    """The play to beat."""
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

    # `add_trick` keeps these in step.
    tricks: list[Trick] = field(init=False, default_factory=list)
    claimed_plays: list[list[list[str]]] = field(init=False, default_factory=lambda: [[], [], []])
    claimed: list[int] = field(init=False, default_factory=lambda: [0, 0, 0])
    beaten: list[str] = field(init=False, default_factory=list)
    room: int = field(init=False, default=CAP)
    """How many cards can still be claimed."""

    masks: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.masks = [mask_of(hand) for hand in self.hands]

    def take(self, seat: int, cards: list[str]) -> None:
        hand = self.hands[seat]
        for card in cards:
            hand.remove(card)
            self.masks[seat] ^= FIRST_BIT[card] << hand.count(card)

    def add_trick(self, trick: Trick) -> None:
        cards = trick.play.cards
        self.tricks.append(trick)
        self.claimed_plays[trick.seat].append(cards)
        self.claimed[trick.seat] += len(cards)
        self.beaten += trick.beaten
        self.room -= len(cards)

    def save(self) -> Json:
        return {
            **{name: getattr(self, name) for name in _SCALARS},
            **{name: list(getattr(self, name)) for name in _LISTS},
            "cut": self.cut and list(self.cut),
            "hands": [list(hand) for hand in self.hands],
            "discards": [list(cards) for cards in self.discards],
            "steps": _copied(self.steps),
            "lifts": [lift._asdict() for lift in self.lifts],
            "tricks": [
                {"seat": seat, "cards": list(play.cards), "beaten": list(beaten)} for seat, play, beaten in self.tricks
            ],
        }

    @classmethod
    def load(cls, saved: Json) -> "Table":
        plain: Json = {name: saved[name] for name in _SCALARS} | {name: list(saved[name]) for name in _LISTS}
        table = cls(
            **plain,
            cut=saved["cut"] and list(saved["cut"]),
            hands=[list(hand) for hand in saved["hands"]],
            discards=[list(cards) for cards in saved["discards"]],
            steps=_copied(saved["steps"]),
            lifts=[Lift(**lift) for lift in saved["lifts"]],
        )
        for trick in saved["tricks"]:
            table.add_trick(Trick(trick["seat"], pattern_of(trick["cards"]), list(trick["beaten"])))
        if table.phase == "follow":
            table.top = pattern_of(next(step["cards"] for step in reversed(table.steps) if step["cards"]))
        return table


OTHERS = [((seat + 1) % SEATS, (seat + 2) % SEATS) for seat in range(SEATS)]
"""For each seat, the other two in playing order."""

_SCALARS = ("once_round", "lift_wipes", "dealer", "leader", "turn", "phase", "end", "bound")
_LISTS = ("skipped", "folded", "squeezes", "to_discard")


def _copied(steps: list[Json]) -> list[Json]:
    return [{"seat": step["seat"], "cards": list(step["cards"])} for step in steps]
