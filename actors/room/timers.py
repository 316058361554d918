"""The moves that a room makes by itself: its bots', and those of seats whose time is up."""

import asyncio
from collections.abc import Callable

from cluster.wiring import Wiring
from engine.room.state import Room

_SHORTEST_WAIT_S = 0.01


class Timers:
    def __init__(self, wiring: Wiring, on_due: Callable[[str, int], None]) -> None:
        self._wiring, self._on_due = wiring, on_due
        self._loop = asyncio.get_running_loop()
        self._set: dict[tuple[str, int], tuple[int, asyncio.TimerHandle]] = {}

    def watch(self, room: Room, not_before_s: float = 0) -> None:
        """Call after each change. `on_due` gets a room's id and a seat, and checks that they still hold."""
        for index, seat in enumerate(room.seats):
            if seat is None or seat.decision is None or not (seat.bot or seat.deadline is not None):
                continue
            key = (room.terms.id, index)
            if earlier := self._set.get(key):
                if earlier[0] == seat.ask:
                    continue
                earlier[1].cancel()
            if seat.bot:
                wait_s = self._wiring.settings.bot_pause_s * self._wiring.rng.uniform(0.5, 1.5)
            else:
                wait_s = max((seat.deadline or 0) - self._wiring.clock(), _SHORTEST_WAIT_S)
            self._set[key] = (seat.ask, self._loop.call_later(max(wait_s, not_before_s), self._fire, key))

    def cancel(self) -> None:
        for _, handle in self._set.values():
            handle.cancel()
        self._set.clear()

    def _fire(self, key: tuple[str, int]) -> None:
        del self._set[key]
        self._on_due(*key)
