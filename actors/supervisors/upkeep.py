"""Keeping the search index and each day's totals up to date, in steps that no table notices."""

import asyncio
from collections.abc import Awaitable, Callable

from sqlalchemy import Connection

from cluster.live_settings import LiveSettings
from cluster.store.operators import live_settings, usage
from cluster.store.search import indexing
from cluster.wiring import Wiring

_ROUND_S = 15
_LEAST_REST_S = 0.01
_REST_FACTOR = 3
"""After each step, the store is left to others for this many times as long."""
_RECOUNT_REST_FACTOR = 1000
"""Counting a kept day again reads a row for each of its players, so a larger site does that less often."""


class Upkeep:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self._store, self._clock = wiring, wiring.store, asyncio.get_running_loop().time
        self._recount_at = 0.0

    async def round(self) -> None:
        await asyncio.sleep(_ROUND_S)
        await in_steps(self._keep_a_day)
        await in_steps(self._index_some)

    async def _keep_a_day(self) -> bool:
        began_at = self._clock()
        found = await self._store.read(self._count_a_day, self._wiring.clock(), began_at >= self._recount_at)
        if found is None:
            return False
        counted, was_missing = found
        self._recount_at = began_at + _RECOUNT_REST_FACTOR * (self._clock() - began_at)
        await self._store.write(usage.keep, counted)
        return was_missing

    def _count_a_day(self, db: Connection, now: float, recounts: bool) -> tuple[usage.CountedDay, bool] | None:
        _, changed = live_settings.newer_than(db, 0) or (0, {})
        return usage.count_a_day(db, LiveSettings.of(self._wiring.settings, changed).calendar, now, recounts)

    async def _index_some(self) -> bool:
        return await self._store.read(indexing.is_behind) and await self._store.write(indexing.catch_up)


async def in_steps(step: Callable[[], Awaitable[bool]]) -> None:
    """Repeats `step` while it says that there is more to do."""
    clock = asyncio.get_running_loop().time
    began_at = clock()
    while await step():
        await asyncio.sleep(max(_LEAST_REST_S, _REST_FACTOR * (clock() - began_at)))
        began_at = clock()
