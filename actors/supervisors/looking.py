"""Where a supervisor looks, since no round may read everything: at what it was told of, and at one page of the rest."""

import asyncio
from collections.abc import Iterable
from itertools import islice, takewhile

AGAIN_S = 2


class Suspects:
    """Each is looked at when it is named, and again after every `AGAIN_S` until such a later look finds it right.

    The second look is for a write that was under way during the first.
    """

    def __init__(self) -> None:
        self._clock = asyncio.get_running_loop().time
        self._named: dict[str, None] = {}
        self._again_at: dict[str, float] = {}
        """The earliest first."""
        self._on_last_look: list[str] = []

    def name(self, keys: Iterable[str]) -> None:
        self._named.update(dict.fromkeys(keys))

    def take(self, most: int) -> list[str]:
        """If no `judge` follows, they come up again."""
        now = self._clock()
        named = dict.fromkeys(islice(self._named, most))
        due = islice(takewhile(lambda key: self._again_at[key] <= now, self._again_at), most)
        self._on_last_look = [key for key in due if key not in named]
        for key in named:
            del self._named[key]
        self._look_again(taken := [*named, *self._on_last_look])
        return taken

    def judge(self, wrong: Iterable[str]) -> None:
        for key in self._on_last_look:
            del self._again_at[key]
        self._on_last_look = []
        self._look_again(wrong)

    def _look_again(self, keys: Iterable[str]) -> None:
        at = self._clock() + AGAIN_S
        for key in keys:
            self._again_at.pop(key, None)
            self._again_at[key] = at


class Sweep:
    """Goes round a table in the order of its key, a page every `AGAIN_S`, for what nobody has told of.

    At first and after `hurry`, pages follow without a pause until every row has been passed.
    """

    def __init__(self, rows: int, hurried_rows: int) -> None:
        self._rows, self._hurried_rows = rows, hurried_rows
        self._clock = asyncio.get_running_loop().time
        self._after, self._due_at = "", 0.0
        self._hurry_wanted, self._hurried_ends = True, 0

    @property
    def is_hurried(self) -> bool:
        return self._hurry_wanted or self._hurried_ends > 0

    def hurry(self) -> None:
        self._hurry_wanted = True

    def page(self) -> tuple[str, int] | None:
        """The key after which to read and how many rows, if it is time."""
        if self._hurry_wanted:
            # Starting over instead would never reach the last rows while reasons to hurry keep coming.
            self._hurry_wanted, self._hurried_ends = False, 2 if self._after else 1
        if self._hurried_ends:
            return self._after, self._hurried_rows
        return (self._after, self._rows) if self._clock() >= self._due_at else None

    def passed(self, last: str | None) -> None:
        """With the page's last key, or None at the table's end."""
        self._after, self._due_at = last or "", self._clock() + AGAIN_S
        if last is None and self._hurried_ends:
            self._hurried_ends -= 1
