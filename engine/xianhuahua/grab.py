"""Grabbing (抢赐): a dealt hand so good that it may be paid without play."""

from collections.abc import Callable
from typing import NamedTuple

from engine.xianhuahua.cards import FIRST_BIT, mask_of

_LONGFENG = mask_of(["2", "3", "4", "8", "10", "K"] * 2)
_BAOZHU = _LONGFENG | mask_of(["Q"])
_ODD_COPIES = sum(bit | bit << 2 for bit in FIRST_BIT.values())


class Grab(NamedTuple):
    title: str
    chips: int
    fits: Callable[[int], bool]


_GRABS = (
    # Nothing but pairs: each first copy has its second, and each third its fourth.
    Grab("ba_dui", 9, lambda held: (held & _ODD_COPIES) * 3 == held),
    Grab("longfeng_baozhu", 6, lambda held: held & _BAOZHU == _BAOZHU),
    Grab("longfeng_ci", 5, lambda held: held & _LONGFENG == _LONGFENG),
)


def best_grab(held: int) -> Grab | None:
    """What the dealt hand with this mask could grab."""
    for grab in _GRABS:
        if grab.fits(held):
            return grab
    return None
