"""The part of a game that the search needs. A game without it has no strong bot and no review."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from engine.game import Game, Hand, Json
from engine.moves import Move
from engine.search.knowledge import Knowledge
from engine.shuffle import Draws


class Choice(NamedTuple):
    move: Move
    lag: float
    """By how many points the game's own judgement puts it behind the likeliest choice."""


class Sampler(ABC):
    """One decision of one seat."""

    play_outs: ClassVar[int]
    """A strong bot's budget for a decision."""
    review_effort: ClassVar[float] = 1
    """Scales that budget in a review, which should stay within 10 s of CPU a hand."""
    spread: ClassVar[float]
    """By how many points a `lag` is commonly wrong. The smaller it is, the more proof it takes to overrule one."""

    def __init__(self, game: Game, known: Knowledge) -> None:
        self.game, self.known = game, known

    @abstractmethod
    def sample(self, draws: Draws) -> Json:
        """A saved hand that the seat cannot tell from the real one, its hidden cards dealt afresh."""

    def choices(self) -> list[Choice]:
        """Every legal move, and for a `choose` template some ways to fill it in."""
        first = self.game.bot(self.known.view, self.known.legal)
        others = (move for move in self.known.legal if move != first and "choose" not in move)
        return [Choice(first, 0), *(Choice(move, self.spread / 2) for move in others)]

    def policy(self, hand: Hand, seat: int, legal: list[Move]) -> Move:
        """A move of a play-out, from what that seat would see there."""
        return self.game.bot(hand.view(seat), legal)

    def play_out(self, saved: Json, move: Move) -> int:
        """The seat's score if it makes the move in that hand, which must be the latest sample."""
        hand, policy = self.game.load(saved), self.policy
        hand.apply(self.known.seat, move)
        while hand.result is None:
            seat = hand.waiting()[0]
            legal = hand.legal(seat)
            hand.apply(seat, legal[0] if is_forced(legal) else policy(hand, seat, legal))
        score: int = hand.result["scores"][self.known.seat]
        return score


def is_forced(legal: list[Move]) -> bool:
    return len(legal) == 1 and "choose" not in legal[0]
