"""The search: every choice is played out in the same sampled deals, and those that fall behind drop out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import fsum, sqrt
from operator import attrgetter, sub
from typing import NamedTuple

from engine.game import Json
from engine.moves import Move
from engine.search.sampler import Choice, Sampler

_DEALS_A_ROUND = 6
_FEWEST_DEALS = 12
"""A budget that cannot give each choice this many leaves out the least likely ones."""
_DOUBT_AT_FIRST, _DOUBT_AT_LAST = 2.0, 0.5
"""A choice drops out once it is this many standard errors behind. The bar falls as the budget is spent."""
_NEGLIGIBLE = 0.05
"""Of a game's spread: a gain that is not worth further play-outs."""
_UNSEEN_SWING = 3
"""Of a game's spread. Deals that all agree are taken to have missed one that differs by this much."""


class Estimate(NamedTuple):
    mean: float
    error: float
    """Its standard error."""


@dataclass(slots=True, eq=False)
class Entrant:
    move: Move
    lag: float
    scores: list[int] = field(default_factory=list)
    """One for each deal, from the first until it dropped out."""


class Race:
    def __init__(self, sampler: Sampler, choices: Sequence[Choice]) -> None:
        self._sampler, self._draws = sampler, sampler.known.draws()
        self.entrants = [Entrant(*choice) for choice in sorted(choices, key=attrgetter("lag"))]
        self.leader = self.entrants[0]
        self.play_outs = 0

    def run(self, budget: int, *, everyone: bool = False) -> Iterator[None]:
        """Yields after each deal, so that the caller may do other work. `everyone` gets a value at any budget."""
        running = self.entrants
        if everyone:
            yield from self.deal(running, _DEALS_A_ROUND)
        else:
            running = running[: max(budget // _FEWEST_DEALS, 1)]
        while len(running := self._still_running(running, budget)) > 1:
            deals = min(_DEALS_A_ROUND, (budget - self.play_outs) // len(running))
            if deals <= 0:
                break
            yield from self.deal(running, deals)

    def deal(self, entrants: Sequence[Entrant], deals: int) -> Iterator[None]:
        """So many further deals, for entrants that have all had the same ones so far."""
        for _ in range(deals):
            saved = self._sampler.sample(self._draws)
            for entrant in entrants:
                entrant.scores.append(self._sampler.play_out(saved, entrant.move))
            self.play_outs += len(entrants)
            yield

    def measured_gap(self, one: Entrant, other: Entrant) -> Estimate:
        """How much more `one` scored, over the deals that both have played."""
        return self._estimate(list(map(sub, one.scores, other.scores)))

    def gap(self, one: Entrant, other: Entrant) -> Estimate:
        """The same, weighed against the game's own judgement. That settles it where the deals show no difference."""
        expected, variance = other.lag - one.lag, self._sampler.spread**2
        if not (one.scores and other.scores):
            return Estimate(expected, sqrt(variance))
        measured = self.measured_gap(one, other)
        surprise, noise = measured.mean - expected, measured.error**2
        # A surprise beyond two standard errors shows that the judgement has missed something.
        variance += max(0, surprise**2 - 4 * noise)
        trust = variance / (variance + noise)
        return Estimate(expected + trust * surprise, sqrt(trust * noise))

    def expected_score(self) -> Estimate:
        return self._estimate(self.leader.scores)

    def values(self) -> list[Json]:
        """The leader first. Its `error` is that of its value, and any other's is that of the gap to it."""
        best = self.expected_score()
        gaps = {each: self.gap(each, self.leader) for each in self.entrants if each is not self.leader}
        others = [_value(each, best.mean + min(gap.mean, 0), gap.error) for each, gap in gaps.items()]
        return [_value(self.leader, *best), *sorted(others, key=lambda value: -value["value"])]

    def _still_running(self, running: list[Entrant], budget: int) -> list[Entrant]:
        self.leader = running[0]
        for entrant in running[1:]:
            if self.gap(entrant, self.leader).mean > 0:
                self.leader = entrant
        spent = min(self.play_outs / max(budget, 1), 1)
        doubt = _DOUBT_AT_FIRST + spent * (_DOUBT_AT_LAST - _DOUBT_AT_FIRST)

        def may_be_better(entrant: Entrant) -> bool:
            gap = self.gap(entrant, self.leader)
            return gap.mean + doubt * gap.error > _NEGLIGIBLE * self._sampler.spread

        return [entrant for entrant in running if entrant is self.leader or may_be_better(entrant)]

    def _estimate(self, numbers: list[int]) -> Estimate:
        count = len(numbers)
        mean = sum(numbers) / count
        squares = fsum((number - mean) ** 2 for number in numbers) + (_UNSEEN_SWING * self._sampler.spread) ** 2
        return Estimate(mean, sqrt(squares / max(count - 1, 1) / count))


def _value(entrant: Entrant, value: float, error: float) -> Json:
    return {"move": entrant.move, "value": round(value, 2), "error": round(error, 2), "play_outs": len(entrant.scores)}
