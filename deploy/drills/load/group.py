"""The rooms that one process of the driver plays."""

import asyncio
import gc
from collections import Counter
from collections.abc import Sequence
from itertools import count
from time import perf_counter, process_time
from typing import NamedTuple

import aiohttp
from yarl import URL

from cluster.runtime.tasks import Tasks
from deploy.drills.load.http import HttpClient
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.room import LoadStats, RoomDriver
from engine.game import Json

_RECONNECT_S = 180


class NewRoom(NamedTuple):
    number: int
    players: list[Json] | None
    """The `id` and `token` of each, if they exist already."""


class Tally(NamedTuple):
    """Since the group began."""

    moves: int
    hands: int
    rooms_closed: int
    busy_rooms: int
    errors: Counter[str]
    cpu_s: float
    longest_lag_s: float
    """Since the measuring began, the most by which this process was itself late for a move."""


class RoomGroup:
    def __init__(self, plan: LoadPlan, url: str, admin_token: str, stats: LoadStats) -> None:
        self._plan, self._url, self._stats = plan, URL(url), stats
        self._session, self._tasks, self._pace = aiohttp.ClientSession(), Tasks(), Tasks()
        self._http = HttpClient(self._session, url, admin_token, stats.errors, plan.leaves_rooms)
        self._longest_lag_s = 0.0
        self.rooms: list[RoomDriver] = []

    async def open(self, rooms: Sequence[NewRoom], at_once: int) -> list[float]:
        """Returns how long each took."""
        waiting, times_s = iter(rooms), []

        async def open_some() -> None:
            for number, players in waiting:
                self.rooms.append(
                    room := RoomDriver(number, self._plan, self._url, self._http, self._stats, self._tasks)
                )
                times_s.append(await room.open(players))

        opening = [asyncio.create_task(open_some()) for _ in range(at_once)]
        try:
            await asyncio.gather(*opening)
        finally:
            for task in opening:
                task.cancel()
        return times_s

    async def stop_collecting(self) -> None:
        """The driver's own garbage collections would be counted as latency. It makes no cycles while it plays."""
        gc.collect()
        gc.freeze()
        gc.disable()

    async def start(self) -> None:
        self._pace.spawn(self._set_pace())

    async def begin_measuring(self) -> Tally:
        self._stats.waits_s.clear()
        self._longest_lag_s = 0
        return await self.tally()

    async def stop(self) -> Tally:
        self._pace.cancel()
        self._stats.closed_loop = False
        return await self.tally()

    async def tally(self) -> Tally:
        stats = self._stats
        busy = 0 if self._pace else sum(not room.idle for room in self.rooms)
        errors = stats.errors.copy()
        return Tally(stats.moves, stats.hands, stats.rooms_closed, busy, errors, process_time(), self._longest_lag_s)

    async def waits_s(self) -> list[float]:
        return self._stats.waits_s

    async def reconnect(self) -> bool:
        """Whether all came back."""
        for room in self.rooms:
            room.disconnect()
        returning = [asyncio.create_task(room.connect()) for room in self.rooms]
        _, missing = await asyncio.wait(returning, timeout=_RECONNECT_S)
        for task in missing:
            task.cancel()
            self._stats.errors["never_came_back"] += 1
        return not missing

    async def close(self) -> None:
        gc.enable()
        self._pace.cancel()
        self._tasks.cancel()
        for room in self.rooms:
            room.disconnect()
        async with self._session:
            for room in self.rooms if self._plan.leaves_rooms else ():
                await room.leave()

    async def _set_pace(self) -> None:
        rooms, every_s, began_at = self.rooms, self._plan.every_s, perf_counter()
        if every_s is None:
            self._stats.closed_loop = True
            for room in rooms:
                room.move_if_due()
            return
        for slot in count():
            due_at = began_at + slot * every_s / len(rooms)
            # The loop's timers have whole milliseconds, and may fire early.
            while (wait_s := due_at - perf_counter()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(max(wait_s, 0.001))
            self._longest_lag_s = max(self._longest_lag_s, -wait_s)
            rooms[slot % len(rooms)].move_is_due(due_at)
