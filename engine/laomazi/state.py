"""Everything that a hand remembers. The names of the fields are its saved form, so they must stay."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from engine.game import Json
from engine.laomazi.cards import SEATS, TALLY_OF_RANK, tally_of
from engine.laomazi.choices import answers
from engine.laomazi.duties import MUST_OPEN_WITH_THREE, answer_duties, lead_duties
from engine.laomazi.patterns import Play, play_of
from engine.moves import Move
from engine.saving import Keys
from engine.skeleton import BaseState

NEXT_SEAT = (1, 2, 0)


def _list_per_seat() -> list[list[Any]]:
    return [[] for _ in range(SEATS)]


@dataclass(slots=True)
class State(BaseState):
    """Lists are kept as the views show them."""

    NESTED: ClassVar = {"bombs": Keys("seat", "rank", "void", "beaten")}

    options: Json
    dealer: int
    opener: int
    turn: int | None
    hands: list[list[str]]
    spent: list[str] = field(default_factory=list)
    """The cards played. Secret: `faces` has those whose suits may be shown."""
    plays: list[list[Any]] = field(default_factory=list)
    """`[seat, ranks]` for every play so far."""
    passed: list[int] = field(default_factory=list)
    """The seats that have passed since the latest play."""
    skipped: list[int] = field(default_factory=list)
    """Those of them that had no choice. Secret."""
    bombs: list[Json] = field(default_factory=list)
    """`seat`, `rank`, `void` and `beaten` for every bomb played."""
    voided: list[list[str]] = field(default_factory=_list_per_seat)
    """The ranks of the bombs that each seat has forfeited. Secret."""
    calls: list[list[int]] = field(default_factory=_list_per_seat)
    """How many cards each seat had left each time that it announced them (报牌)."""
    dealt: list[list[str]] = field(default_factory=list)
    """Each seat's cards in the order of the deal. Secret. Empty in a hand that an earlier release saved."""
    faces: list[list[str]] = field(default_factory=list)
    """Each of `plays` as the table sees it: cards, or else ranks. Empty until a play names its cards."""

    # The rest follows from the fields above, and is not saved.
    held: list[int] = field(init=False)
    """The tally of each hand."""
    to_beat: Play | None = field(init=False, default=None)
    """The play on the table, or None when the seat on turn leads."""
    answers: list[Move] = field(init=False, default_factory=list)
    """The plays of the seat on turn that beat it, before any duty narrows them."""
    duties: list[str] = field(init=False, default_factory=list)
    """The duties of the seat on turn."""
    turn_moves: list[Move] | None = field(init=False, default=None)
    """The legal moves of this turn, once they have been listed."""

    def __post_init__(self) -> None:
        self.held = [tally_of(cards) for cards in self.hands]
        if self.plays and len(self.passed) < SEATS - 1:
            self.to_beat = play_of(sum(TALLY_OF_RANK[rank] for rank in self.plays[-1][1]))
        if self.turn is not None:
            if self.to_beat is not None:
                self.answers = answers(self.held[self.turn], self.to_beat)
            self.give_turn(self.turn)

    def give_turn(self, seat: int) -> None:
        self.turn, self.turn_moves = seat, None
        next_count = len(self.hands[NEXT_SEAT[seat]])
        if self.to_beat is not None:
            self.duties = answer_duties(self.held[seat], self.to_beat, next_count, self.options)
        elif self.plays:
            self.duties = lead_duties(self.held[seat], next_count)
        else:
            self.duties = [MUST_OPEN_WITH_THREE]
