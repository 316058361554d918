"""Dealing the cards that a seat cannot see, so that they fit what it has seen."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import exp

from engine.shuffle import Draws

IMPOSSIBLE = 100.0
"""The misfit of each thing that the rules rule out."""

Misfit = Callable[[int, list[str]], float]
"""How badly these cards fit that pile: each 1 makes them e times less likely, short of `IMPOSSIBLE`."""

_SWAPS_FOR_LIKELIHOOD = 24
_SWAPS_BEFORE_A_NEW_DEAL = 1000
_MOST_DEALS = 50
_STEPS = 2**30


class NoDealFits(Exception):
    """The real deal always fits, so this is a fault of the game's sampler."""


def unseen_cards(deck: Iterable[str], *seen: Iterable[str]) -> list[str]:
    return list((Counter(deck) - Counter(card for cards in seen for card in cards)).elements())


def redeal(draws: Draws, cards: Sequence[str], sizes: Sequence[int], misfit: Misfit) -> list[list[str]]:
    """Piles of those sizes. Each call starts from a new shuffle, so that samples are independent."""
    places = [(pile, index) for pile, size in enumerate(sizes) for index in range(size)]
    for _ in range(_MOST_DEALS):
        deck = draws.shuffled(cards)
        piles = [[deck.pop() for _ in range(size)] for size in sizes]
        misfits = [misfit(number, pile) for number, pile in enumerate(piles)]
        for swaps in range(_SWAPS_BEFORE_A_NEW_DEAL):
            if max(misfits) < IMPOSSIBLE and (swaps >= _SWAPS_FOR_LIKELIHOOD or _accepts(draws, sum(misfits))):
                return piles
            _try_swap(draws, piles, misfits, places, misfit)
    raise NoDealFits


def _try_swap(
    draws: Draws, piles: list[list[str]], misfits: list[float], places: list[tuple[int, int]], misfit: Misfit
) -> None:
    """A Metropolis step, with one of its two cards from a pile that fits badly."""
    ill_fitting = [number for number, each in enumerate(misfits) if each and piles[number]]
    if not ill_fitting:
        return
    one = ill_fitting[draws.below(len(ill_fitting))]
    here = draws.below(len(piles[one]))
    other, there = places[draws.below(len(places))]
    piles[one][here], piles[other][there] = piles[other][there], piles[one][here]
    first, second = misfit(one, piles[one]), misfit(other, piles[other])
    if _accepts(draws, first + second - misfits[one] - misfits[other]):
        misfits[one], misfits[other] = first, second
    else:
        piles[one][here], piles[other][there] = piles[other][there], piles[one][here]


def _accepts(draws: Draws, misfit: float) -> bool:
    return misfit <= 0 or draws.below(_STEPS) < exp(-misfit) * _STEPS
