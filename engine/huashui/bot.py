"""A player that takes every win, and otherwise heads for the nearest complete hand with the most tiles left to help."""

from functools import lru_cache
from itertools import chain

from engine.game import Json
from engine.huashui.legal import PASS, PUNG, WIN
from engine.huashui.tiles import (
    DIGIT_BITS,
    HONOUR_SHIFT,
    KINDS,
    ONE,
    ONE_OF_EACH,
    SHIFT,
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


def choose(view: Json, legal: list[Move]) -> Move:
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
        if copies(tally, kind) == 1 or distance(tally - 4 * ONE[kind], sets_needed - 1) <= nearest:
            return kong
    melded = (meld["cards"] for melds in view["melds"] for meld in melds)
    unseen = 4 * ONE_OF_EACH - tally - tally_of(chain(*view["discards"], *melded))

    def merit(kind: str) -> tuple[int, int, int]:
        from_the_middle = 5 if kind[1] == "z" else abs(int(kind[0]) - 5)
        return _helpful_tiles(tally - ONE[kind], sets_needed, nearest, unseen), from_the_middle, SHIFT[kind]

    return discards[max((kind for kind in discards if distances[kind] == nearest), key=merit)]


def distance(tally: int, sets_needed: int) -> int:
    """About how many more tiles the hand needs in order to win: 1 when it is waiting."""
    readings = [_readings(tally >> shift & SUIT_MASK, True) for shift in SUIT_SHIFTS]
    readings.append(_readings(tally >> HONOUR_SHIFT, False))
    total = sum([plain for plain, _ in readings])
    progress = _progress(total, sets_needed)
    for plain, beside_pair in readings:
        if beside_pair >= 0:
            progress = max(progress, _progress(total - plain + beside_pair, sets_needed) + 1)
    standard = 2 * sets_needed + 1 - progress
    if sets_needed < 4:
        return standard
    pairs = (tally & 2 * ONE_OF_EACH).bit_count() + 2 * (tally & 4 * ONE_OF_EACH).bit_count()
    return min(standard, 7 - pairs)


def _helpful_tiles(tally: int, sets_needed: int, now: int, unseen: int) -> int:
    held = (tally | tally >> 1 | tally >> 2) & ONE_OF_EACH
    near = held * 0x11111 >> 2 * DIGIT_BITS  # Only a tile within two of a held one can help.
    return sum(
        copies(unseen, kind)
        for kind in KINDS
        if copies(held if kind[1] == "z" else near, kind) and distance(tally + ONE[kind], sets_needed) < now
    )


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
