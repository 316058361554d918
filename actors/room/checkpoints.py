"""Which rooms have entries that no snapshot holds. That bounds both the journal and the time to replay it."""

import asyncio
from typing import NamedTuple

_OLDEST_ENTRY_S = 60
_ENTRIES_A_ROOM, _FEWEST_A_ROOM = 48, 5
_NEARLY = 0.75
_FEWEST_ENTRIES = 2000
_MOST_ENTRIES = 12_000
"""A new owner reads all of these before it serves, and replays about half."""


class _Since(NamedTuple):
    batch: int
    entries: int
    at: float


class Checkpoints:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._unsaved: dict[str, _Since] = {}
        """Oldest first."""
        self._entries, self._window = 0, _FEWEST_ENTRIES

    def journaled(self, room_id: str, batch: int) -> None:
        self._entries += 1
        if room_id not in self._unsaved:
            self._unsaved[room_id] = _Since(batch, self._entries, self._loop.time())

    def is_nearly_overdue(self, room_id: str) -> bool:
        """A snapshot along with the room's own move finds it in the CPU's cache, and spreads the work evenly."""
        return self._entries - self._unsaved[room_id].entries > _NEARLY * self._window

    def inherited(self, entries: int) -> None:
        """Those of earlier owners count too, or the journal would grow with each of several failovers in a row."""
        self._entries += entries

    def saved(self, room_id: str) -> None:
        self._unsaved.pop(room_id, None)

    def unsaved(self) -> list[str]:
        return list(self._unsaved)

    def overdue(self, rooms: int, most: int) -> list[str]:
        by_time = self._loop.time() - _OLDEST_ENTRY_S
        self._window = min(max(_FEWEST_ENTRIES, _ENTRIES_A_ROOM * rooms), max(_MOST_ENTRIES, _FEWEST_A_ROOM * rooms))
        by_count = self._entries - self._window
        overdue: list[str] = []
        for room_id, since in self._unsaved.items():
            if len(overdue) == most or (since.at > by_time and since.entries > by_count):
                break
            overdue.append(room_id)
        return overdue

    def oldest_needed_batch(self) -> int | None:
        return next((since.batch for since in self._unsaved.values()), None)
