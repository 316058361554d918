"""How likely a play is to stand, as one seat can work it out.

There is no wall, so a card that the seat has not seen is with one of its two rivals, or was discarded in a squeeze.
Beating is compulsory, so every claimed play shows that the other seats hold nothing that beats it.
"""

from collections import Counter
from functools import lru_cache
from math import comb, prod
from typing import NamedTuple

from engine.game import Json
from engine.xianhuahua.cards import CAP, DECK
from engine.xianhuahua.patterns import PATTERNS, Pattern, pattern_of
from engine.xianhuahua.state import OTHERS

_NEEDS = {pattern: tuple(Counter(pattern.cards).items()) for pattern in PATTERNS}
_COPIES = dict(Counter(DECK))
_KEPT_IN_A_SQUEEZE = 0.25
"""A squeezed rival throws away its worst cards, so one that matters is less likely to be gone than its share."""


class Odds:
    def __init__(self, view: Json) -> None:
        self.gone: list[str] = view["beaten"] + [c for plays in view["claimed_plays"] for play in plays for c in play]
        on_table = [card for step in view["trick"] for card in step["cards"]] if view["phase"] == "follow" else []
        self.unseen = _COPIES.copy()
        for card in view["hand"] + view["discards"] + self.gone + on_table:
            self.unseen[card] -= 1
        pool, seat = sum(self.unseen.values()), view["turn"]
        # In a squeeze the view names no seat, but nobody will keep many more cards than there is room for.
        counts = (
            [min(CAP - view["total"], pool // 2)] * 2 if seat is None else [view["counts"][o] for o in OTHERS[seat]]
        )
        self._shares = (counts[0], counts[1], (pool - sum(counts)) * _KEPT_IN_A_SQUEEZE)
        rivals = [(), ()] if seat is None else [_unbeaten_by(view, rival) for rival in OTHERS[seat]]
        self._first, self._second = map(_shown_lacking, rivals)
        self._chances: dict[Pattern, float] = {}
        self._held: dict[Pattern, float] = {}

    def chance(self, pattern: Pattern) -> float:
        """Roughly how likely it is that neither rival can beat the pattern."""
        if (chance := self._chances.get(pattern)) is None:
            chance = 1.0
            for beater in pattern.beaters:
                if (held := self._held.get(beater)) is None:
                    held = self._held[beater] = self._held_by_a_rival(beater)
                if not (chance := chance * (1 - held)):
                    break
            self._chances[pattern] = chance
        return chance

    def _held_by_a_rival(self, pattern: Pattern) -> float:
        first, second = float(pattern not in self._first.plays), float(pattern not in self._second.plays)
        both = first * second
        for card, copies in _NEEDS[pattern]:
            if copies > self.unseen[card]:
                return 0
            most = self._first.most_copies[card], self._second.most_copies[card]
            by_first, by_second, by_both = _holding(copies, self.unseen[card], most, self._shares)
            first, second, both = first * by_first, second * by_second, both * by_both
        return min(first + second - both, 1)


class _Lacking(NamedTuple):
    plays: set[Pattern]
    """Those that the rival would have had to make, had it held them."""
    most_copies: dict[str, int]


def _unbeaten_by(view: Json, rival: int) -> tuple[tuple[str, ...], ...]:
    unbeaten: list[list[str]] = []
    # In a trick that goes once round, a seat gets no turn against the plays that come after its own.
    if not view.get("once_round"):
        unbeaten += [play for seat in OTHERS[rival] for play in view["claimed_plays"][seat]]
    top: list[str] = []
    for step in view["trick"]:
        if step["cards"]:
            top = step["cards"]
        elif step["seat"] == rival:
            unbeaten.append(top)
    return tuple(map(tuple, unbeaten))


@lru_cache(maxsize=512)
def _shown_lacking(unbeaten: tuple[tuple[str, ...], ...]) -> _Lacking:
    plays = {beater for cards in unbeaten for beater in pattern_of(cards).beaters}
    return _Lacking(plays, _most_copies(plays))


def _most_copies(lacking: set[Pattern]) -> dict[str, int]:
    most = _COPIES.copy()
    for needs in map(_NEEDS.__getitem__, lacking):
        if len(needs) == 1 and needs[0][1] <= most[needs[0][0]]:
            most[needs[0][0]] = needs[0][1] - 1
    return most


@lru_cache(maxsize=1 << 13)
def _holding(
    copies: int, unseen: int, most: tuple[int, int], shares: tuple[int, int, float]
) -> tuple[float, float, float]:
    """The chances that the first rival, the second and both hold so many of a card's unseen copies."""
    first = second = both = total = 0.0
    for one in range(min(unseen, most[0]) + 1):
        for other in range(min(unseen - one, most[1]) + 1):
            rest = unseen - one - other
            ways = comb(shares[0], one) * comb(shares[1], other) * shares[2] ** rest / prod(range(1, rest + 1))
            total += ways
            first += ways * (one >= copies)
            second += ways * (other >= copies)
            both += ways * (min(one, other) >= copies)
    return (first / total, second / total, both / total) if total else (0, 0, 0)
