"""What a discard may cost at once: another seat's win on it, or its kong."""

from collections import Counter
from collections.abc import Sequence

from engine.game import Event
from engine.huashui.state import OTHERS
from engine.huashui.tiles import KINDS
from engine.search.knowledge import Knowledge

_LOSS = 14
"""A win's usual value, less what the seat might have paid later anyway."""
_KINDS_AWAITED = 1.7
_NEVER_READY_BEFORE, _READY_A_TURN, _TURNS_A_MELD, _MOST_READY = 3, 0.06, 2, 0.8
_AWAITED_AFTER_PASSING = (0.0, 0.2, 0.4, 0.6)
"""By the turns that the seat has had since the tile last went by. Its hand may have changed in each."""
_AWAITED_AFTER_THROWING = 0.3
_KONG_A_TURN = 0.04
"""In points, for a tile whose other three copies are all unseen."""


def dangers(known: Knowledge, unseen: Sequence[str]) -> dict[str, float]:
    """The points that each kind is expected to lose."""
    view, left = known.view, Counter(unseen)
    shapes = {kind: _shapes_awaiting(kind, left) for kind in KINDS}
    discards = list(known.events_of("discard"))
    found = {kind: _KONG_A_TURN * len(discards) / 4 * (left[kind] == 3) for kind in KINDS}
    for seat in OTHERS[known.seat] if known.seat not in view["burst"] else ():
        turns = sum(event["seat"] == seat for event in discards) + _TURNS_A_MELD * len(view["melds"][seat])
        ready = min(max(turns - _NEVER_READY_BEFORE, 0) * _READY_A_TURN, _MOST_READY)
        likely = _still_likely(discards, seat)
        weights = {kind: shapes[kind] * likely.get(kind, 1) for kind in KINDS}
        scale = _LOSS * ready * _KINDS_AWAITED / (sum(weights.values()) or 1)
        for kind, weight in weights.items():
            found[kind] += weight * scale
    return found


def _shapes_awaiting(kind: str, left: Counter[str]) -> float:
    """The ways to hold tiles that wait for it. Players keep two-sided waits more often than others."""
    ways = left[kind] * (left[kind] + 1) * 0.75
    number, suit = int(kind[0]), kind[1]
    for low, high in ((number - 2, number - 1), (number - 1, number + 1), (number + 1, number + 2)):
        is_two_sided = high - low == 1 and low > 1 and high < 9
        ways += (suit != "z") * left[f"{low}{suit}"] * left[f"{high}{suit}"] * (1 if is_two_sided else 0.45)
    return ways


def _still_likely(discards: list[Event], seat: int) -> dict[str, float]:
    likely: dict[str, float] = {}
    turns_since = 0
    for event in reversed(discards):
        tile = event["tile"]
        if turns_since < len(_AWAITED_AFTER_PASSING):
            likely.setdefault(tile, _AWAITED_AFTER_PASSING[turns_since])
        if event["seat"] == seat:
            likely[tile] = min(likely.get(tile, 1), _AWAITED_AFTER_THROWING)
            turns_since += 1
    return likely
