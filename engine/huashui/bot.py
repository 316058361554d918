"""A player that takes every win, and otherwise heads for the nearest complete hand with the most tiles left to help."""

from functools import lru_cache
from itertools import chain

from engine.game import Json
from engine.huashui.legal import PASS, PUNG, WIN
from engine.huashui.tiles import (
    DIGIT_BITS,
    FOUR_OF_EACH,
    HONOUR_SHIFT,
    KINDS,
    ONE,
    ONE_OF_EACH,
    SHIFT,
    SUIT_BITS,
    SUIT_MASK,
    SUIT_SHIFTS,
    copies,
    tally_of,
)
from engine.moves import Move

# A reading of some tiles is one number, sets * _SET + part sets, so that readings add and the larger is the better.
_SET = 16
_NO_PAIR = -100
_HONOUR_BLOCKS = ((0x3, _SET), (0x2, 1), (0x1, 0))
_SUIT_BLOCKS = (*_HONOUR_BLOCKS, (0x111, _SET), (0x11, 1), (0x101, 1))
_TOP_BITS = 0x888
_TWO_OF_EACH = 2 * ONE_OF_EACH
_NEIGHBOURS = {
    kind: [other for other in KINDS if other[1] == kind[1] != "z" and abs(int(other[0]) - int(kind[0])) <= 2] or [kind]
    for kind in KINDS
}
"""The kinds that can share a set with each kind, itself included."""
_SUIT_MASKS = [SUIT_MASK << shift for shift in (*SUIT_SHIFTS, HONOUR_SHIFT)]
_CLOSE = 2
"""A hand this near to a win is not set back for the points of a kong."""
_DISCARDS_WEIGHED = 4


def choose_move(view: Json, legal: list[Move]) -> Move:
    if WIN in legal:
        return WIN
    tally, sets_needed = tally_of(view["hand"]), len(view["hand"]) // 3
    kongs = [move for move in legal if move["do"] == "kong"]
    if PASS in legal:
        tile, now = view["offer"]["tile"], distance(tally, sets_needed)
        if kongs and distance(tally - 3 * ONE[tile], sets_needed - 1) <= now:
            return kongs[0]
        return PUNG if PUNG in legal and distance(tally - 2 * ONE[tile], sets_needed - 1) < now else PASS

    discards = {move["cards"][0]: move for move in legal if move["do"] == "discard"}
    distances = {kind: distance(tally - ONE[kind], sets_needed) for kind in discards}
    nearest = min(distances.values())
    for kong in kongs:
        kind = kong["cards"][0]
        is_added = copies(tally, kind) == 1
        after = distances[kind] if is_added else distance(tally - 4 * ONE[kind], sets_needed - 1)
        if after <= nearest or nearest > _CLOSE:
            return kong
    melded = (meld["cards"] for melds in view["melds"] for meld in melds)
    unseen = FOUR_OF_EACH - tally - tally_of(chain(*view["discards"], *melded))

    harmless = [kind for kind in discards if distances[kind] == nearest]
    loosest = sorted(harmless, key=lambda kind: _attachment(tally, kind))[:_DISCARDS_WEIGHED]
    return discards[max(loosest, key=lambda kind: _helpful_tiles(tally - ONE[kind], sets_needed, nearest, unseen))]


def quick_discard(tally: int, sets_needed: int) -> str:
    """The loosest tile that leaves the hand as near to a win. It counts no unseen tiles, and so suits a play-out."""
    now = distance(tally, sets_needed)
    loosest = sorted(chain(*(_by_attachment(tally & mask) for mask in _SUIT_MASKS)))
    for _, kind in loosest:
        if distance(tally - ONE[kind], sets_needed) <= now:
            return kind
    return loosest[0][1]


@lru_cache(maxsize=1 << 15)
def _by_attachment(tally: int) -> list[tuple[tuple[int, int, int], str]]:
    return [(_attachment(tally, kind), kind) for kind in KINDS if copies(tally, kind)]


def distance(tally: int, sets_needed: int) -> int:
    """About how many more tiles the hand needs in order to win: 1 when it is waiting."""
    standard = _standard_distance(
        sets_needed,
        _readings(tally & SUIT_MASK, True),
        _readings(tally >> SUIT_BITS & SUIT_MASK, True),
        _readings(tally >> 2 * SUIT_BITS & SUIT_MASK, True),
        _readings(tally >> HONOUR_SHIFT, False),
    )
    if sets_needed < 4:
        return standard
    pairs = (tally & _TWO_OF_EACH).bit_count() + 2 * (tally & FOUR_OF_EACH).bit_count()
    return min(standard, 7 - pairs)


@lru_cache(maxsize=1 << 12)
def _standard_distance(sets_needed: int, *readings: tuple[int, int]) -> int:
    total = sum(plain for plain, _ in readings)
    progress = _progress(total, sets_needed)
    for plain, beside_pair in readings:
        if beside_pair >= 0:
            progress = max(progress, _progress(total - plain + beside_pair, sets_needed) + 1)
    return 2 * sets_needed + 1 - progress


def _attachment(tally: int, kind: str) -> tuple[int, int, int]:
    """Least for a tile with few neighbours in the hand and few runs to join."""
    neighbours = _NEIGHBOURS[kind]
    return sum(copies(tally, other) for other in neighbours), len(neighbours), -SHIFT[kind]


def _helpful_tiles(tally: int, sets_needed: int, now: int, unseen: int) -> int:
    near = {other for kind in KINDS if copies(tally, kind) for other in _NEIGHBOURS[kind]}
    return sum(copies(unseen, kind) for kind in near if distance(tally + ONE[kind], sets_needed) < now)


def _progress(reading: int, sets_needed: int) -> int:
    sets, part_sets = divmod(reading, _SET)
    return 2 * sets + min(part_sets, sets_needed - sets)


@lru_cache(maxsize=1 << 15)
def _readings(suit: int, has_runs: bool) -> tuple[int, int]:
    """The best reading of one suit's tally, and the best that leaves a pair aside (negative if none does)."""
    if not suit:
        return 0, _NO_PAIR
    if not suit & 0xF:
        return _readings(suit >> DIGIT_BITS, has_runs)
    plain, beside_pair = 0, _NO_PAIR
    for block, worth in _SUIT_BLOCKS if has_runs else _HONOUR_BLOCKS:
        # A digit that is too small for the block borrows its top bit.
        if (suit | _TOP_BITS) - block & _TOP_BITS == _TOP_BITS:
            rest, rest_beside_pair = _readings(suit - block, has_runs)
            plain = max(plain, rest + worth)
            beside_pair = max(beside_pair, rest_beside_pair + worth, rest if block == 0x2 else _NO_PAIR)
    return plain, beside_pair
