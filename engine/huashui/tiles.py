"""The 34 kinds of tile, and tallies of them.

A tally is one integer with a hex digit for each kind, which counts its copies: 1m is the lowest digit and 7z the
highest. Adding a tile is an addition, and a whole suit is cut out with a shift and a mask.
"""

from collections.abc import Iterable

SUITS = "mps"
"""Characters (万), dots (筒) and bamboo (条). The honours (字牌), written with z, belong to no suit."""

KINDS = (*(f"{number}{suit}" for suit in SUITS for number in range(1, 10)), *(f"{number}z" for number in range(1, 8)))
DECK = tuple(kind for kind in KINDS for _ in range(4))

DIGIT_BITS = 4
SUIT_BITS = 9 * DIGIT_BITS
SUIT_MASK = (1 << SUIT_BITS) - 1
SUIT_SHIFTS = (0, SUIT_BITS, 2 * SUIT_BITS)
HONOUR_SHIFT = 3 * SUIT_BITS

SHIFT = {kind: index * DIGIT_BITS for index, kind in enumerate(KINDS)}
ONE = {kind: 1 << shift for kind, shift in SHIFT.items()}
ONE_OF_EACH = sum(ONE.values())
FOUR_OF_EACH = 4 * ONE_OF_EACH

display_order = SHIFT.__getitem__


def tally_of(tiles: Iterable[str]) -> int:
    return sum(map(ONE.__getitem__, tiles))


def copies(tally: int, kind: str) -> int:
    return tally >> SHIFT[kind] & 0xF
