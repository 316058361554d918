"""Telling another process's silence from our own deafness."""

import asyncio


class ListeningSpan:
    """How long heartbeats have been arriving without a break.

    Silence from others means nothing to a process that was itself frozen, or cut off from the bus.
    """

    def __init__(self, break_s: float) -> None:
        self._break_s = break_s
        self._loop = asyncio.get_running_loop()
        self._since = self._last = float("-inf")

    def heard(self) -> None:
        now = self._loop.time()
        if now - self._last > self._break_s:
            self._since = now
        self._last = now

    @property
    def silent_s(self) -> float:
        return self._loop.time() - self._last

    @property
    def unbroken_s(self) -> float:
        return 0.0 if self.silent_s > self._break_s else self._loop.time() - self._since
