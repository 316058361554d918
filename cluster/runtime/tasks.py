"""Background work that belongs to one part and ends with it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from cluster.store.db.database import StoreUnavailable

log = logging.getLogger(__name__)


class Tasks:
    def __init__(self) -> None:
        # In order, so that a simulation's seed fixes which is cancelled first.
        self._running: dict[asyncio.Task[Any], None] = {}

    def __len__(self) -> int:
        return len(self._running)

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.create_task(work)
        self._running[task] = None
        task.add_done_callback(self._finished)

    def every(self, interval_s: float, step: Callable[[], Awaitable[None] | None]) -> None:
        """Run `step` now and after each pause. A step that fails is logged, and the next one runs."""
        self.spawn(_repeat(interval_s, step))

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    def _finished(self, task: asyncio.Task[Any]) -> None:
        del self._running[task]
        if not task.cancelled() and (error := task.exception()) is not None:
            _report(error)


class Wakeup:
    """Lets a message bring the next round forward. A lost one only costs the wait."""

    def __init__(self) -> None:
        self._woken = asyncio.Event()

    def set(self) -> None:
        self._woken.set()

    async def wait(self, most_s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(most_s):
                await self._woken.wait()
        self._woken.clear()


async def _repeat(interval_s: float, step: Callable[[], Awaitable[None] | None]) -> None:
    while True:
        try:
            if (waiting := step()) is not None:
                await waiting
        except Exception as error:
            _report(error)
        await asyncio.sleep(interval_s)


def _report(error: BaseException) -> None:
    if isinstance(error, StoreUnavailable):
        log.warning("The store is unavailable: %s", error)
    else:
        log.error("Background work failed", exc_info=error)
