"""The contract between a game and everything that runs one: rooms, the judge, replays and bots."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from engine.carry import carry_with_defaults
from engine.coaching import Explanation, unexplained
from engine.moves import Move
from engine.options import Option, Options
from engine.shuffle import Draws
from engine.waits import Ready
from engine.words import HAND_OVER, NOT_YOUR_TURN, IllegalMove, Text

if TYPE_CHECKING:
    from engine.search.sampler import Sampler

Json = dict[str, Any]

Event = dict[str, Any]
"""What just happened: `e` names it, `seat` did it, `say` is its spoken call. With `to`, only that seat is sent it."""

CARD_S = 0.7
"""How long a client shows a card or a call, in seconds."""
TRICK_S = 1.2
"""How long it shows a finished trick."""
DEAL_S = 0.6
"""How long it takes to deal."""


@dataclass(frozen=True, slots=True)
class Deal:
    """The whole deck, laid out. `wall[0]` is drawn first."""

    dealer: int
    hands: list[list[str]]
    wall: list[str]
    cut: list[str] | None = None
    """The card that each seat drew, where a cut chose this dealer."""

    def json(self) -> Json:
        laid_out = {"dealer": self.dealer, "hands": self.hands, "wall": self.wall}
        return laid_out if self.cut is None else {**laid_out, "cut": self.cut}


class Hand(ABC):
    """One hand in play. Callers never change what its methods return, and encode or copy it before the next move."""

    __slots__ = ()

    events: list[Event]
    """What the deal or the latest move did; empty after a load.

    A move may change the view or the legal moves of its own seat and of seats that get one of its events, and of no
    other. Rooms send frames to those seats alone, which is what keeps a hidden pass hidden.
    """

    decision: int
    """Rises whenever seats are asked something new. It stays the same while several answer one question."""

    result: Json | None
    """Once the hand is over: `scores`, `next_dealer`, `carry` and the game's own keys. `match_over` ends the match."""

    @abstractmethod
    def waiting(self) -> Sequence[int]:
        """The seats that have a legal move now. Secret: it shows who could claim."""

    @abstractmethod
    def legal(self, seat: int) -> list[Move]:
        """The seat's moves. One with `choose: n` stands for that verb with any n of the seat's cards."""

    def apply(self, seat: int, move: Move) -> None:
        """Make a move that has passed `read_move`, or raise `IllegalMove` and change nothing."""
        if seat not in self.waiting():
            if self.result is not None:
                raise IllegalMove("hand_over", HAND_OVER)
            raise IllegalMove("not_your_turn", NOT_YOUR_TURN)
        self._apply(seat, move)

    @abstractmethod
    def _apply(self, seat: int, move: Move) -> None:
        """`apply`, for a seat that is waited for. It replaces `events` with a new list."""

    @abstractmethod
    def public_view(self) -> Json:
        """What every seat sees. Never empty."""

    @abstractmethod
    def private_view(self, seat: int) -> Json:
        """What this seat alone sees: `hand` (its cards, as the deal writes them) and no key of the public view."""

    def view(self, seat: int) -> Json:
        """Everything that the seat sees. Once the hand is over it has `summary` too."""
        view = {**self.public_view(), **self.private_view(seat)}
        if self.result is not None:
            view["summary"] = self.summary()
        return view

    @abstractmethod
    def summary(self) -> Json:
        """The public account of a finished hand (小结算).

        It has `scores`, `hands` (a list of cards for each seat), `titles` (a flat list of ids from `words`) and usually
        `payments` (see engine/payments.py).
        """

    def on_clock(self, seat: int) -> Move | None:
        """The move that the room makes for a waited-for seat whose time runs out; None where the room waits."""
        return None

    def spell_out(self, seat: int, move: Move) -> Move:
        """A bot's legal move, with whatever the rules leave to the player filled in, such as which suits to play."""
        return move

    @abstractmethod
    def save(self) -> Json:
        """The whole state as plain JSON that shares nothing mutable with the hand. Later releases must load it."""


class Game(ABC):
    """A game's fixed facts, and the way to start or load one of its hands."""

    id: ClassVar[str]
    name: ClassVar[Text]
    seat_counts: ClassVar[tuple[int, ...]]
    options: ClassVar[Sequence[Option]]
    words: ClassVar[Mapping[str, Text]]
    """The names of the ids in its views and results: titles, prompts, payment reasons."""
    calls: ClassVar[Mapping[str, Text]]
    """Each `say` that its events may carry, and what is spoken."""
    beats: ClassVar[Mapping[str, float]] = {}
    """The seconds for which clients show each event, by its `e`. One left out takes `CARD_S` if it has a `say`."""
    version: ClassVar[int] = 1
    """Rises when a rule is corrected. Journals and finished hands record it."""
    plays_pot: ClassVar[bool] = False
    """The match runs until a result has `match_over`, and not for a number of hands."""
    sampler: ClassVar["type[Sampler] | None"] = None
    """What gives the game a strong bot and reviews. See engine/search/sampler.py."""

    def seats(self, options: Options) -> int:
        return self.seat_counts[0]

    def stake(self, options: Options) -> int:
        """What one point of a hand's `scores` is worth in the final settlement."""
        return 1

    def playing_time(self, events: Sequence[Event]) -> float:
        """The seconds that clients take to show these events. Private ones take none, or the wait would betray them."""
        beats = self.beats
        return sum(beats.get(event["e"], CARD_S if event.get("say") else 0) for event in events if "to" not in event)

    @abstractmethod
    def deck(self) -> Sequence[str]:
        """Every card, once for each copy."""

    @abstractmethod
    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        """How many cards each seat is dealt. The rest is the wall."""

    def first_dealer(self, options: Options, draws: Draws) -> tuple[int, list[str] | None]:
        """Who deals a match's first hand, and the cut that says so if the game has one."""
        return draws.below(self.seats(options)), None

    def read_carry(self, given: Json) -> Json:
        """A checked carry with its defaults filled in; `{}` stands for a first hand. Raises `BadSetup`."""
        return carry_with_defaults(given)

    @abstractmethod
    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        """A new hand, played up to its first decision. The arguments are already checked, and are left unchanged."""

    @abstractmethod
    def load(self, saved: Json) -> Hand:
        """The hand that `Hand.save` described. `saved` is left unchanged."""

    @abstractmethod
    def bot(self, view: Json, legal: list[Move]) -> Move:
        """A sensible move, from the seat's own view alone. It fills in a `choose` template."""

    def waits(self, view: Json, seat: int, options: Options) -> list[Ready]:
        """听牌提示: the cards that the seat would win on, from its own view alone. See engine/waits.py."""
        return []

    def explain(self, view: Json, seat: int, options: Options, move: Move) -> Explanation:
        """What a legal move does, from the seat's own view alone. A `choose` template is already filled in."""
        return unexplained(move)
