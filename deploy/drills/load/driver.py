"""A run of the driver: open the rooms, play, measure."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import islice
from time import perf_counter
from typing import Concatenate, ParamSpec, Self, TypeVar

import aiohttp

from deploy.drills.load.group import NewRoom, RoomGroup, Tally
from deploy.drills.load.http import HttpClient
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.room import LoadStats
from deploy.drills.load.usage import CpuReading, Roles, read_cpu, read_memory_mb
from deploy.drills.load.worker import Worker
from engine.game import Json

P = ParamSpec("P")
T = TypeVar("T")

_OPENING_AT_ONCE = 24
_ROOMS_A_STEP = 240
_OPENED_ALONE = 20
_LAST_MOVES_S = 30
_QUIET_CORES = 0.25
_BUSY_DRIVER_CORES = 0.9


class _InThisProcess(RoomGroup):
    async def call(
        self, method: Callable[Concatenate[RoomGroup, P], Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await method(self, *args, **kwargs)


class LoadDriver:
    def __init__(
        self,
        plan: LoadPlan,
        url: str,
        admin_token: str,
        roles: Roles | None = None,
        show: Callable[[str], None] = lambda _: None,
        new_players: Callable[[int], Awaitable[list[Json]]] | None = None,
    ) -> None:
        """`roles` finds the cluster's processes, if they are on this machine. `show` is told the progress.

        `new_players` makes so many at once, where there is a quicker way than a request for each.
        """
        self._plan, self._url, self._admin_token, self._show = plan, url, admin_token, show
        self._roles: Roles = roles or dict
        self._new_players = new_players
        self.stats = LoadStats()
        """Of the rooms in this process."""
        self._groups: list[_InThisProcess | Worker] = []
        self._opened = 0

    async def run(self) -> Json:
        """Plays for as long as the plan says, and returns the figures."""
        plan = self._plan
        report: Json = {"games": [game.id for game in plan.games], "rooms": plan.rooms, "every_s": plan.every_s}
        async with self._connected(plan.processes), aiohttp.ClientSession() as session:
            http = HttpClient(session, self._url, self._admin_token, errors := Counter[str]())
            report |= await self._open_rooms()
            epochs, last_event = await http.epochs(), await http.last_event()
            report |= await self._play(errors)
            if plan.reconnect:
                report["reconnect_s"] = await self._reconnect()
            later = await http.epochs()
            moved = sum(later.get(shard_id, epoch) != epoch for shard_id, epoch in epochs.items())
            report |= {"shards_at_start": len(epochs), "shards": len(later), "shards_handed_over": moved}
            report |= {"cluster_events": await http.events_after(last_event), "driver_processes": plan.processes}
            return report | {"errors": dict(sum((each.errors for each in await self._each(RoomGroup.tally)), errors))}

    @asynccontextmanager
    async def playing(self) -> AsyncIterator[Self]:
        """Plays in this process until the block ends, for a caller that injects faults and reads `stats` itself."""
        async with self._connected(1):
            await self._open_rooms()
            await self._each(RoomGroup.start)
            yield self

    def all_moved_since(self, moment: float) -> bool:
        """Whether every room has had a move acknowledged that was due after this `perf_counter` time."""
        (group,) = self._groups
        assert isinstance(group, RoomGroup)
        return all(room.served_until > moment for room in group.rooms)

    @asynccontextmanager
    async def _connected(self, processes: int) -> AsyncIterator[None]:
        plan, url, token = self._plan, self._url, self._admin_token
        try:
            if processes == 1:
                self._groups.append(_InThisProcess(plan, url, token, self.stats))
            for number in range(processes) if processes > 1 else ():
                # One address has some 28,000 ports to connect from, and all of 127.0.0.0/8 is this machine.
                source = f"127.0.0.{1 + number % 254}" if url.startswith("http://127.") else None
                self._groups.append(await Worker.start(replace(plan, source=source), url, token))
            yield
        finally:
            if plan.leaves_rooms:
                self._show("Ending the rooms")
            await asyncio.gather(*(group.close() for group in self._groups))

    async def _each(self, method: Callable[[RoomGroup], Awaitable[T]]) -> list[T]:
        return await asyncio.gather(*(group.call(method) for group in self._groups))

    async def _open_rooms(self) -> Json:
        """In two parts, to see what each further room costs once the cluster has started all its actors."""
        rooms = self._plan.rooms
        first, began_at = rooms // 5, perf_counter()
        await self._open_up_to(min(first, _OPENED_ALONE), 1)
        await self._open_up_to(first, _OPENING_AT_ONCE)
        before_mb = await self._settled_memory_mb()
        began, tallies = read_cpu(self._roles()), await self._each(RoomGroup.tally)
        await self._open_up_to(rooms - _OPENED_ALONE, _OPENING_AT_ONCE)
        alone_s = await self._open_up_to(rooms, 1)
        used_s = sum(read_cpu(self._roles()).since(began).values())
        driver_s = sum(_used_s(tallies, await self._each(RoomGroup.tally)))
        figures = {"create_p50_ms": _percentile_ms(sorted(alone_s), 0.5)}
        figures["opening_s"] = round(perf_counter() - began_at, 1)
        figures["create_driver_cpu_ms"] = round(1000 * driver_s / (rooms - first), 1)
        grown_mb = await self._settled_memory_mb() - before_mb
        if before_mb:
            figures["create_cpu_ms"] = round(1000 * used_s / (rooms - first), 1)
            figures["kb_per_further_room"] = round(1024 * grown_mb / (rooms - first), 1)
        return figures

    async def _open_up_to(self, total: int, at_once: int) -> list[float]:
        """Returns how long each room took."""
        groups, times_s = self._groups, []
        while numbers := range(self._opened, min(total, self._opened + (_ROOMS_A_STEP if at_once > 1 else 1))):
            rooms, share = await self._with_players(numbers), math.ceil(at_once / len(groups))
            calls = (
                group.call(RoomGroup.open, [room for room in rooms if room.number % len(groups) == index], share)
                for index, group in enumerate(groups)
            )
            for some_s in await asyncio.gather(*calls):
                times_s += some_s
            self._opened = numbers.stop
            self._show(f"Opening rooms: {self._opened} of {self._plan.rooms}")
        return times_s

    async def _with_players(self, numbers: range) -> list[NewRoom]:
        if self._new_players is None:
            return [NewRoom(number, None) for number in numbers]
        players = iter(await self._new_players(sum(map(self._plan.seats, numbers))))
        return [NewRoom(number, list(islice(players, self._plan.seats(number)))) for number in numbers]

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

    async def _play(self, errors: Counter[str]) -> Json:
        plan, processes = self._plan, self._roles()
        await self._each(RoomGroup.stop_collecting)
        await self._each(RoomGroup.start)
        await self._watch("Warming up", plan.warm_up_s)
        began, first = read_cpu(processes), await self._each(RoomGroup.begin_measuring)
        await self._watch("Playing", plan.seconds)
        last, ended = await self._each(RoomGroup.stop), read_cpu(processes)
        give_up_at = perf_counter() + _LAST_MOVES_S
        while busy := sum(each.busy_rooms for each in await self._each(RoomGroup.tally)):
            if perf_counter() >= give_up_at:
                errors["unanswered"] += busy
                break
            self._show(f"Waiting for the last moves of {busy} rooms")
            await asyncio.sleep(0.1)
        # Finding the processes takes so long that the last moves would have shown it.
        ended = replace(ended, by_process=read_cpu(self._roles()).by_process | ended.by_process)
        moves = sum(each.moves for each in last) - sum(each.moves for each in first)
        hands = sum(each.hands for each in last) - sum(each.hands for each in first)
        waits_s = sorted(wait_s for some_s in await self._each(RoomGroup.waits_s) for wait_s in some_s)
        shares = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "p999": 0.999, "max": 1}
        return {
            "seconds": round(ended.at - began.at, 1),
            "moves": moves,
            "hands": hands,
            "rooms_closed": sum(each.rooms_closed for each in last),
            "moves_per_s": round(moves / (ended.at - began.at), 1),
            **{f"{name}_ms": _percentile_ms(waits_s, share) for name, share in shares.items()},
            "driver_longest_lag_ms": round(1000 * max(each.longest_lag_s for each in last), 1),
            **self._usage(began, ended, moves, _used_s(first, last)),
        }

    def _usage(self, began: CpuReading, ended: CpuReading, moves: int, drivers_s: list[float]) -> Json:
        seconds, by_role, driver_s = ended.at - began.at, ended.since(began), sum(drivers_s)
        is_the_limit = max(drivers_s) / seconds >= _BUSY_DRIVER_CORES
        usage: Json = {"driver_cores": round(driver_s / seconds, 2), "driver_is_the_limit": is_the_limit}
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

    async def _watch(self, doing: str, seconds: float) -> None:
        began_at, before = perf_counter(), sum(each.moves for each in await self._each(RoomGroup.tally))
        while (left_s := began_at + seconds - perf_counter()) > 0:
            await asyncio.sleep(min(1, left_s))
            tallies, spent_s = await self._each(RoomGroup.tally), perf_counter() - began_at
            rate = (sum(each.moves for each in tallies) - before) / spent_s
            errors = sum(each.errors.total() for each in tallies)
            self._show(f"{doing}: {spent_s:.0f} of {seconds:g} s, {rate:,.0f} moves a second, {errors} errors")

    async def _reconnect(self) -> float | None:
        self._show("Every player reconnects at once")
        began_at = perf_counter()
        return round(perf_counter() - began_at, 1) if all(await self._each(RoomGroup.reconnect)) else None


def _used_s(first: list[Tally], last: list[Tally]) -> list[float]:
    """The CPU time of each of the driver's processes."""
    return [later.cpu_s - earlier.cpu_s for earlier, later in zip(first, last, strict=True)]


def _percentile_ms(sorted_s: list[float], share: float) -> float | None:
    return round(1000 * sorted_s[math.ceil(share * len(sorted_s)) - 1], 2) if sorted_s else None
