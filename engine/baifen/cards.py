"""The 54 cards: their points, their suits once trumps are named, and their order."""

from collections.abc import Iterable, Sequence

SUITS = ("S", "H", "C", "D")
RANKS = ("A", "K", "Q", "J", "10", "9", "8", "7", "6", "5", "4", "3", "2")
BIG_JOKER = "BJ"
LITTLE_JOKER = "LJ"
JOKERS = (BIG_JOKER, LITTLE_JOKER)
DECK = (*JOKERS, *(rank + suit for suit in SUITS for rank in RANKS))

SEATS = 4
HAND_SIZE = 12
KITTY_SIZE = 6

POINTS = {card: {"5": 5, "10": 10, "K": 10}.get(card[:-1], 0) for card in DECK}

HEIGHT = {BIG_JOKER: 16, LITTLE_JOKER: 15} | {
    rank + suit: 14 - place for suit in SUITS for place, rank in enumerate(RANKS)
}
"""Within one suit, the higher card wins."""

SUIT_UNDER = {trump: {card: trump if card in JOKERS else card[-1] for card in DECK} for trump in SUITS}
"""For each trump suit, the suit that each card belongs to. Jokers are trumps and nothing else."""


def _display_order(trump: str) -> dict[str, int]:
    # Going round from the trumps keeps black and red suits apart.
    first, suit_of = SUITS.index(trump), SUIT_UNDER[trump]
    return {card: (SUITS.index(suit_of[card]) - first) % len(SUITS) * 20 - HEIGHT[card] for card in DECK}


_DISPLAY_ORDER = {trump: _display_order(trump) for trump in SUITS}


def in_order(cards: Iterable[str], trump: str | None) -> list[str]:
    """Jokers, trumps, then the plain suits, each from high to low."""
    return sorted(cards, key=_DISPLAY_ORDER[trump or SUITS[0]].__getitem__)


def points_in(cards: Iterable[str]) -> int:
    return sum(map(POINTS.__getitem__, cards))


def beats(card: str, best: str, trump: str) -> bool:
    """Whether `card` takes a trick that `best` is winning."""
    suit_of = SUIT_UNDER[trump]
    if suit_of[card] == suit_of[best]:
        return HEIGHT[card] > HEIGHT[best]
    return suit_of[card] == trump


def winning_place(trick: Sequence[str], trump: str) -> int:
    """Which card of a whole or partial trick is winning; the lead is 0."""
    best = 0
    for place in range(1, len(trick)):
        if beats(trick[place], trick[best], trump):
            best = place
    return best
