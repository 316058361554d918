"""A run of the driver: open the rooms, play, measure."""

import asyncio
import gc
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count
from time import perf_counter
from typing import Self

import aiohttp
from yarl import URL

from cluster.runtime.tasks import Tasks
from deploy.drills.load.http import HttpClient
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.room import LoadStats, RoomDriver
from deploy.drills.load.usage import CpuReading, Roles, read_cpu, read_memory_mb
from engine.game import Json

_OPENING_AT_ONCE = 10
_OPENED_ALONE = 20
_LAST_MOVES_S = 30
_RECONNECT_S = 180
_QUIET_CORES = 0.25
_BUSY_DRIVER_CORES = 0.9


class LoadDriver:
    def __init__(
        self,
        plan: LoadPlan,
        url: str,
        admin_token: str,
        roles: Roles | None = None,
        show: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`roles` finds the cluster's processes, if they are on this machine. `show` is told the progress."""
        self._plan, self._url, self._admin_token, self._show = plan, url, admin_token, show
        self._roles: Roles = roles or dict
        self.stats, self._tasks = LoadStats(), Tasks()
        self._rooms: list[RoomDriver] = []

    async def run(self) -> Json:
        """Plays for as long as the plan says, and returns the figures."""
        plan = self._plan
        report: Json = {"games": [game.id for game in plan.games], "rooms": plan.rooms, "every_s": plan.every_s}
        async with self._connected() as http:
            report |= await self._open_rooms(http)
            epochs = await http.epochs()
            report |= await self._play()
            if plan.reconnect:
                report["reconnect_s"] = await self._reconnect()
            later = await http.epochs()
            moved = sum(later.get(shard_id, epoch) != epoch for shard_id, epoch in epochs.items())
            return report | {"shards": len(later), "shards_handed_over": moved, "errors": dict(self.stats.errors)}

    @asynccontextmanager
    async def playing(self) -> AsyncIterator[Self]:
        """Plays until the block ends, for a caller that injects faults and reads `stats` itself."""
        async with self._connected() as http:
            await self._open_rooms(http)
            self._tasks.spawn(self._set_pace())
            yield self

    def all_moved_since(self, moment: float) -> bool:
        """Whether every room has had a move acknowledged that was due after this `perf_counter` time."""
        return all(room.served_until > moment for room in self._rooms)

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[HttpClient]:
        async with aiohttp.ClientSession() as session:
            try:
                yield HttpClient(session, self._url, self._admin_token, self.stats.errors, self._plan.leaves_rooms)
            finally:
                gc.enable()
                self._tasks.cancel()
                for room in self._rooms:
                    room.disconnect()
                if self._plan.leaves_rooms:
                    self._show("Ending the rooms")
                    for room in self._rooms:
                        await room.leave()

    async def _open_rooms(self, http: HttpClient) -> Json:
        """In two parts, to see what each further room costs once the cluster has started all its actors."""
        rooms = self._plan.rooms

        async def open_up_to(total: int) -> list[float]:
            times_s = []
            while len(self._rooms) < total:
                room = RoomDriver(len(self._rooms), self._plan, URL(self._url), http, self.stats, self._tasks)
                self._rooms.append(room)
                times_s.append(await room.open())
                self._show(f"Opening rooms: {len(self._rooms)} of {rooms}")
            return times_s

        first, bulk = rooms // 5, max(0, rooms - _OPENED_ALONE)
        await open_up_to(first)
        before_mb = await self._settled_memory_mb()
        began = read_cpu(self._roles())
        await asyncio.gather(*(open_up_to(bulk) for _ in range(_OPENING_AT_ONCE)))
        alone_s = await open_up_to(rooms)
        used_s = sum(read_cpu(self._roles()).since(began).values())
        grown_mb = await self._settled_memory_mb() - before_mb
        figures = {"create_p50_ms": _percentile_ms(sorted(alone_s), 0.5)}
        if before_mb:
            figures["create_cpu_ms"] = round(1000 * used_s / (rooms - first), 1)
            figures["kb_per_further_room"] = round(1024 * grown_mb / (rooms - first), 1)
        return figures

    async def _settled_memory_mb(self) -> float:
        """Actors that are still starting would be counted as the cost of rooms or moves, so wait for them."""
        for _ in range(30):
            began = read_cpu(self._roles())
            if not began.by_process:
                break
            await asyncio.sleep(1)
            if sum(read_cpu(self._roles()).since(began).values()) < _QUIET_CORES:
                break
        return sum(read_memory_mb(self._roles()).values())

    async def _play(self) -> Json:
        plan, stats, processes = self._plan, self.stats, self._roles()
        # The driver's own garbage collections would be counted as latency. It makes no cycles while it plays.
        gc.collect()
        gc.freeze()
        gc.disable()
        pace = asyncio.create_task(self._set_pace())
        try:
            await self._watch("Warming up", plan.warm_up_s)
            stats.waits_s.clear()
            began, moves, hands = read_cpu(processes), stats.moves, stats.hands
            await self._watch("Playing", plan.seconds)
        finally:
            pace.cancel()
            stats.closed_loop = False
        ended, moves, hands = read_cpu(self._roles()), stats.moves - moves, stats.hands - hands
        give_up_at = perf_counter() + _LAST_MOVES_S
        while (busy := sum(not room.idle for room in self._rooms)) and perf_counter() < give_up_at:
            self._show(f"Waiting for the last moves of {busy} rooms")
            await asyncio.sleep(0.1)
        if busy:
            stats.errors["unanswered"] += busy
        waits_s = sorted(stats.waits_s)
        shares = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "p999": 0.999, "max": 1}
        return {
            "seconds": round(ended.at - began.at, 1),
            "moves": moves,
            "hands": hands,
            "rooms_closed": stats.rooms_closed,
            "moves_per_s": round(moves / (ended.at - began.at), 1),
            **{f"{name}_ms": _percentile_ms(waits_s, share) for name, share in shares.items()},
            **self._usage(began, ended, moves),
        }

    def _usage(self, began: CpuReading, ended: CpuReading, moves: int) -> Json:
        seconds, by_role, driver_s = ended.at - began.at, ended.since(began), ended.driver_s - began.driver_s
        driver_cores = round(driver_s / seconds, 2)
        usage: Json = {"driver_cores": driver_cores, "driver_is_the_limit": driver_cores >= _BUSY_DRIVER_CORES}
        if by_role and moves:
            cluster_s, memory_mb = sum(by_role.values()), read_memory_mb(self._roles())
            usage["cpu_us_per_move"] = round(1e6 * cluster_s / moves)
            usage["cluster_cores"] = round(cluster_s / seconds, 2)
            usage["other_cores"] = round(max(0, ended.machine_s - began.machine_s - cluster_s - driver_s) / seconds, 2)
            usage["roles"] = {
                role: {"cpu_us_per_move": round(1e6 * used_s / moves, 1), "memory_mb": round(memory_mb.get(role, 0))}
                for role, used_s in by_role.items()
            }
        return usage

    async def _set_pace(self) -> None:
        rooms, every_s, began_at = self._rooms, self._plan.every_s, perf_counter()
        if every_s is None:
            self.stats.closed_loop = True
            for room in rooms:
                room.move_if_due()
            return
        for slot in count():
            due_at = began_at + slot * every_s / len(rooms)
            # The loop's timers have whole milliseconds, and may fire early.
            while (wait_s := due_at - perf_counter()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(max(wait_s, 0.001))
            rooms[slot % len(rooms)].move_is_due(due_at)

    async def _watch(self, doing: str, seconds: float) -> None:
        began_at, moves = perf_counter(), self.stats.moves
        while (left_s := began_at + seconds - perf_counter()) > 0:
            await asyncio.sleep(min(1, left_s))
            spent_s, errors = perf_counter() - began_at, self.stats.errors.total()
            rate = (self.stats.moves - moves) / spent_s
            self._show(f"{doing}: {spent_s:.0f} of {seconds:g} s, {rate:,.0f} moves a second, {errors} errors")

    async def _reconnect(self) -> float | None:
        self._show("Every player reconnects at once")
        for room in self._rooms:
            room.disconnect()
        began_at = perf_counter()
        returning = [asyncio.create_task(room.connect()) for room in self._rooms]
        _, missing = await asyncio.wait(returning, timeout=_RECONNECT_S)
        for task in missing:
            task.cancel()
            self.stats.errors["never_came_back"] += 1
        return None if missing else round(perf_counter() - began_at, 1)


def _percentile_ms(sorted_s: list[float], share: float) -> float | None:
    return round(1000 * sorted_s[math.ceil(share * len(sorted_s)) - 1], 2) if sorted_s else None
