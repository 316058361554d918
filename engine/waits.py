"""听牌提示: what a ready hand, one card short of a win, is waiting for. `Game.waits` answers in these terms."""

from collections.abc import Mapping
from typing import TypedDict


class _Wait(TypedDict):
    card: str
    unseen: int
    """The copies that the seat cannot see. They may be in the wall or in another hand."""
    points: int | None
    """The seat's whole gain if the card comes from another seat, or None if it cannot win that way."""
    self_drawn: int | None
    """The same if the seat draws the card itself."""
    titles: list[str]
    """Ids in the game's `words`, for the better of the two ways."""


class Wait(_Wait, total=False):
    """One winning card. Its worth leaves out what the moment may add, such as a win on the wall's last card."""

    huxi: int


class Ready(TypedDict):
    discard: str | None
    """The discard that leaves the hand ready, or None if the seat owes no discard."""
    waits: list[Wait]


def unseen(card: str, seen: Mapping[str, int], copies: int = 4) -> int:
    return copies - seen.get(card, 0)
