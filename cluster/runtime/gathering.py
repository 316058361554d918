"""A message or a commit costs more than the move that it carries, so under load moves wait a moment for each other."""

from collections.abc import Iterable

_WINDOW_S = 0.5
_BUSY_ROOMS = 50
"""With fewer rooms at play in a window, a wait would seldom gather a second move. So a lone table never waits."""


class Gathering:
    def __init__(self, tick_s: float) -> None:
        self._tick_s = tick_s
        self._rooms: set[str] = set()
        self._window_ends_at = 0.0
        self._was_busy = False
        self.until = 0.0
        """The next batch should not leave before this time."""

    def left(self, now: float, room_ids: Iterable[str]) -> None:
        """A batch for these rooms has left."""
        if now >= self._window_ends_at:
            self._was_busy = len(self._rooms) >= _BUSY_ROOMS and now < self._window_ends_at + _WINDOW_S
            self._window_ends_at = now + _WINDOW_S
            self._rooms.clear()
        if len(self._rooms) < _BUSY_ROOMS:
            self._rooms.update(room_ids)
        self.until = now + self._tick_s if self._was_busy else now
