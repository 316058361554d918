"""The 80 cards: `s1`..`s10` are the small (小字) and `b1`..`b10` the big (大字), four copies of each."""

from collections.abc import Iterable

NUMBERS = range(1, 11)
CARDS = tuple(f"{size}{number}" for size in "sb" for number in NUMBERS)
DECK = tuple(card for card in CARDS for _ in range(4))
NUMBER = {card: int(card[1:]) for card in CARDS}
RED = frozenset(card for card in CARDS if NUMBER[card] in (2, 7, 10))
BIG = frozenset(card for card in CARDS if card[0] == "b")
TWIN = {card: ("s" if card in BIG else "b") + card[1:] for card in CARDS}
"""The same number in the other size."""

Packed = int
"""Some cards as one number, a hex digit for each card's copies, so that adding and removing a group is one sum."""

BY_NUMBER = tuple(sorted(CARDS, key=NUMBER.__getitem__))
"""The cards from the lowest digit up. Those that can share a group lie close, so a search meets dead ends early."""
SHIFT = {card: 4 * digit for digit, card in enumerate(BY_NUMBER)}
ONE = {card: 1 << shift for card, shift in SHIFT.items()}
SHORT = sum(ONE.values()) * 8
"""`(held - wanted) & SHORT` is 0 exactly when all the wanted cards are held: a borrow sets a digit's top bit."""

_PLACE = {card: place for place, card in enumerate(CARDS)}


def in_order(cards: Iterable[str]) -> list[str]:
    """Small before big, each rising."""
    return sorted(cards, key=_PLACE.__getitem__)


def pack(cards: Iterable[str]) -> Packed:
    return sum(map(ONE.__getitem__, cards))


def unpack(packed: Packed) -> list[str]:
    cards = []
    while packed:
        cards.append(lowest(packed))
        packed -= ONE[cards[-1]]
    return cards


def copies(packed: Packed, card: str) -> int:
    return packed >> SHIFT[card] & 7


def lowest(packed: Packed) -> str:
    """The first of these cards in `BY_NUMBER`."""
    return BY_NUMBER[((packed & -packed).bit_length() - 1) >> 2]
