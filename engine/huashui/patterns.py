"""Complete hands, and the patterns that raise their value. Hands are tallies (see `tiles`)."""

from collections.abc import Iterable

from engine.huashui.tiles import (
    DIGIT_BITS,
    FOUR_OF_EACH,
    HONOUR_SHIFT,
    ONE_OF_EACH,
    SUIT_BITS,
    SUIT_MASK,
    SUIT_SHIFTS,
    SUITS,
)

_RUN = 0x111
_ONE_TO_NINE = 0x111111111


def _finished_shapes(kinds: int, runs: int) -> dict[int, int]:
    """Each tally of one suit that is up to four sets and at most one pair, with its number of pairs."""
    shifts = range(0, kinds * DIGIT_BITS, DIGIT_BITS)
    sets = [3 << shift for shift in shifts] + [_RUN << shift for shift in shifts[:runs]]

    def possible(shape: int) -> bool:
        # Adding 3 sets a digit's top bit exactly where it counts five or more.
        return not (shape + 3 * _ONE_TO_NINE) & 8 * _ONE_TO_NINE

    only_sets = {0}
    for _ in range(4):
        only_sets.update(filter(possible, [shape + one_set for shape in only_sets for one_set in sets]))
    with_pair = filter(possible, (shape + (2 << shift) for shape in only_sets for shift in shifts))
    return dict.fromkeys(only_sets, 0) | dict.fromkeys(with_pair, 1)


_SUIT_PAIRS = _finished_shapes(kinds=9, runs=7)
_HONOUR_PAIRS = _finished_shapes(kinds=7, runs=0)


def is_standard(tally: int) -> bool:
    """Sets and exactly one pair."""
    pairs = _HONOUR_PAIRS.get(tally >> HONOUR_SHIFT)
    if pairs is None:
        return False
    for _ in SUITS:
        suit_pairs = _SUIT_PAIRS.get(tally & SUIT_MASK)
        if suit_pairs is None:
            return False
        pairs += suit_pairs
        tally >>= SUIT_BITS
    return pairs == 1


def is_seven_pairs(tally: int, has_melds: bool) -> bool:
    return not (has_melds or tally & ONE_OF_EACH)


def is_complete(tally: int, has_melds: bool) -> bool:
    """Whether a seat's concealed tiles, the winning one included, win."""
    return is_standard(tally) or is_seven_pairs(tally, has_melds)


def fours_alike(tally: int) -> int:
    return (tally & FOUR_OF_EACH).bit_count()


def has_straight(tally: int) -> bool:
    """The runs 123, 456 and 789 of one suit, with the rest still sets and a pair."""
    held = (tally | tally >> 1 | tally >> 2) & ONE_OF_EACH
    straights = (_ONE_TO_NINE << shift for shift in SUIT_SHIFTS)
    return any(held & straight == straight and is_standard(tally - straight) for straight in straights)


def is_flush(tiles: Iterable[str]) -> bool:
    letters = {tile[1] for tile in tiles}
    return len(letters) == 1 and letters.pop() in SUITS
