"""Which rooms have entries that no snapshot holds. That bounds both the journal and the time to replay it."""

import asyncio
from typing import NamedTuple

_OLDEST_ENTRY_S = 60
_ENTRIES_A_ROOM = 48
_FEWEST_ENTRIES = 2000


class _Since(NamedTuple):
    batch: int
    entries: int
    at: float


class Checkpoints:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._unsaved: dict[str, _Since] = {}
        """Oldest first."""
        self._entries = 0

    def journaled(self, room_id: str, batch: int) -> None:
        self._entries += 1
        if room_id not in self._unsaved:
            self._unsaved[room_id] = _Since(batch, self._entries, self._loop.time())

    def saved(self, room_id: str) -> None:
        self._unsaved.pop(room_id, None)

    def unsaved(self) -> list[str]:
        return list(self._unsaved)

    def overdue(self, rooms: int, most: int) -> list[str]:
        by_time = self._loop.time() - _OLDEST_ENTRY_S
        by_count = self._entries - max(_FEWEST_ENTRIES, _ENTRIES_A_ROOM * rooms)
        overdue: list[str] = []
        for room_id, since in self._unsaved.items():
            if len(overdue) == most or (since.at > by_time and since.entries > by_count):
                break
            overdue.append(room_id)
        return overdue

    def oldest_needed_batch(self) -> int | None:
        return next((since.batch for since in self._unsaved.values()), None)
