"""The 48 cards. The 5s are xi (喜儿) and the 9s are niu (牛儿); `r` is red and `b` is black."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.words import Text

SEATS = 3
HAND_SIZE = 16
CAP = 16
"""The most cards that the three seats together can claim (占牌) in a hand."""
ENOUGH = 6
"""The claimed cards that a seat needs in order to be paid (goupai, 够牌)."""
CI = 11
"""The claimed cards that make a ci (赐牌), which is paid on a higher scale."""
SQUEEZE_FROM = 6
"""The cards that must have been claimed in all before a squeeze (紧牌)."""
MARKS = [None] * ENOUGH + ["goupai"] * (CI - ENOUGH) + ["ci"] * (CAP + 1 - CI)
"""The badge for each number of claimed cards."""


class Card(NamedTuple):
    name: Text
    copies: int
    rank: int
    cut_points: float


CARDS = {
    "K": Card(Text("天", "Heaven"), 4, 10, 0.5),
    "Q": Card(Text("虎", "Tiger"), 4, 9, 0.5),
    "J": Card(Text("花十", "Flower ten"), 4, 8, 10),
    "10": Card(Text("梅十", "Plum ten"), 4, 8, 10),
    "9r": Card(Text("牛九", "Ox nine"), 2, 7, 9),
    "9b": Card(Text("牛八", "Ox eight"), 2, 6, 8),
    "8": Card(Text("红八", "Red eight"), 4, 6, 8),
    "7": Card(Text("锤七", "Hammer seven"), 4, 5, 7),
    "6": Card(Text("锤六", "Hammer six"), 4, 4, 6),
    "5r": Card(Text("喜六", "Joy six"), 2, 4, 6),
    "3": Card(Text("串六", "String six"), 4, 4, 6),
    "5b": Card(Text("喜三", "Joy three"), 2, 3, 3),
    "4": Card(Text("板凳", "Bench"), 4, 2, 4),
    "2": Card(Text("地眼", "Earth eye"), 4, 1, 2),
}
"""In the order that they are shown."""

DECK = tuple(card for card, facts in CARDS.items() for _ in range(facts.copies))
PLACE = {card: place for place, card in enumerate(CARDS)}
FIRST_BIT = {card: 1 << 4 * place for card, place in PLACE.items()}


def in_order(cards: Iterable[str]) -> list[str]:
    return sorted(cards, key=PLACE.__getitem__)


def mask_of(cards: Iterable[str]) -> int:
    """One bit for each card's first copy, one for its second, and so on: `a` holds `b` when `b & ~a` is 0."""
    mask = 0
    for card in cards:
        bit = FIRST_BIT[card]
        while mask & bit:
            bit <<= 1
        mask |= bit
    return mask


def without(mask: int, cards: Iterable[str]) -> int:
    """The mask of what is left once these cards, which it holds, have gone."""
    for card in cards:
        copies = mask & 15 * FIRST_BIT[card]
        mask ^= 1 << copies.bit_length() - 1
    return mask


def cut_winner(cut: Sequence[str]) -> int:
    """The seat that drew the most points; of tied seats, the later."""
    return max(range(SEATS), key=lambda seat: (CARDS[cut[seat]].cut_points, seat))
