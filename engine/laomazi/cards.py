"""The 48 cards, and the tally that the rules work on.

A tally counts cards by rank in one integer, a hexadecimal digit for each rank with the 3s lowest: 333+55 is 0x203.
Tallies add and subtract like the cards. A rank set is a tally whose digits are all 0 or 1.
"""

from collections.abc import Iterable
from functools import lru_cache

SEATS = 3
HAND_SIZE = 16

RANKS = ("3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A", "2")
KING, ACE, TWO = 10, 11, 12
OPENING_CARD = "3H"

CARDS_OF_RANK = {rank: tuple(rank + suit for suit in {"A": "HCD", "2": "S"}.get(rank, "HSCD")) for rank in RANKS}
DECK = tuple(card for rank in reversed(RANKS) for card in CARDS_OF_RANK[rank])
"""In the order that a hand is shown: highest first."""
DECK_PLACE = {card: place for place, card in enumerate(DECK)}

ONE = tuple(1 << 4 * rank for rank in range(len(RANKS)))
"""The tally of one card of each rank."""
TALLY_OF_RANK = dict(zip(RANKS, ONE, strict=True))
_TALLY_OF_CARD = {card: TALLY_OF_RANK[card[:-1]] for card in DECK}

EVERY_RANK = sum(ONE)
RUN_RANKS = sum(ONE[:ACE])
"""3 to K: the ranks that straights, pair runs and triples are made of."""
ABOVE = tuple(sum(ONE[rank + 1 :]) for rank in range(len(RANKS)))

_EIGHTS = 8 * EVERY_RANK
_TOP_UPS = tuple((8 - copies) * EVERY_RANK for copies in range(5))


def tally_of(cards: Iterable[str]) -> int:
    return sum(map(_TALLY_OF_CARD.__getitem__, cards))


def count_of(tally: int, rank: int) -> int:
    return tally >> 4 * rank & 15


def at_least(tally: int, copies: int) -> int:
    """The set of ranks with that many cards or more: the digits that reach 8 when topped up by the difference."""
    return (tally + _TOP_UPS[copies]) >> 3 & EVERY_RANK


def holds(tally: int, part: int) -> bool:
    """Each digit is lent an 8, which it keeps unless `part` takes more than it has."""
    return (tally + _EIGHTS - part) & _EIGHTS == _EIGHTS


def highest(tally: int) -> int:
    """The top rank, or -1 of no cards."""
    return (tally.bit_length() - 1) >> 2


def bomb_ranks(tally: int) -> int:
    """The set of ranks with four cards, or with all three aces."""
    return (tally + ONE[ACE]) >> 2 & EVERY_RANK


@lru_cache(maxsize=8192)
def ranks_in(rank_set: int) -> tuple[int, ...]:
    return tuple(rank for rank, one in enumerate(ONE) if rank_set & one)
