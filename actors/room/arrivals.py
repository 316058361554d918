"""Taking on the rooms that another shard gives away. The store says which they are, and messages only save time."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from actors.room.departures import Departures
from actors.room.live import LiveRoom, Spectators
from actors.room.requests import Requests
from actors.room.runner import RoomRunner
from cluster import refusals
from cluster.messages.transfers import Audience, CollectRooms, Expected, ExpectRooms
from cluster.recovery import from_snapshot, salvaged
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms import transfers
from cluster.wiring import Wiring
from engine.room.refusals import refusal
from engine.words import Refusal

_EXPECTED_FOR_S = 3


class _Expectation(NamedTuple):
    since: float
    clock_offset: float
    audience: Audience | None


class Arrivals:
    def __init__(
        self,
        wiring: Wiring,
        shard_id: int,
        epoch: int,
        runner: RoomRunner,
        requests: Requests,
        departures: Departures,
        on_arrival: Callable[[LiveRoom, float], None],
        on_lost: Callable[[Exception], None],
    ) -> None:
        """`on_arrival` gets each room, and how long it may have been unserved."""
        self._wiring, self._shard_id, self._epoch = wiring, shard_id, epoch
        self._runner, self._requests, self._departures = runner, requests, departures
        self._on_arrival, self._on_lost = on_arrival, on_lost
        self._loop = asyncio.get_running_loop()
        self._expected: dict[str, _Expectation] = {}
        self._collecting = asyncio.Lock()

    def expect(self, message: ExpectRooms) -> Expected:
        """Commands for these rooms now wait for them, since a gateway may hear of the move before this shard does."""
        runner, requests, accepted = self._runner, self._requests, []
        if not message.needs <= self._wiring.supports:
            raise refusal("unsupported")
        for room_id, clock in message.clocks.items():
            if room_id not in self._expected:
                is_known = room_id in runner.rooms or room_id in runner.busy or self._departures.has_just_left(room_id)
                if is_known or not requests.has_space:
                    continue
                requests.arriving.add(room_id)
                runner.hold(room_id)
            offset = clock - self._wiring.steady_clock()
            self._expected[room_id] = _Expectation(self._loop.time(), offset, message.audiences.get(room_id))
            accepted.append(room_id)
        return Expected(self._epoch, accepted, is_full=not requests.has_space)

    async def take(self, message: CollectRooms) -> None:
        await self._collect()
        self._expect_no_more(message.room_ids)

    async def look_for_expected(self) -> None:
        if self._expected:
            now = self._loop.time()
            overdue = [room_id for room_id, each in self._expected.items() if now - each.since > _EXPECTED_FOR_S]
            if any(now - each.since > _EXPECTED_FOR_S / 10 for each in self._expected.values()):
                await self.look()
            self._expect_no_more(overdue)

    async def look(self) -> None:
        """The giver may have died right after its commit, or have given the rooms to an earlier owner of this shard."""
        with suppress(StoreUnavailable, Refusal):
            if await self._wiring.store.read(transfers.has_arrivals, self._shard_id):
                await self._collect()

    async def _collect(self) -> None:
        store = self._wiring.store
        async with self._collecting:
            try:
                collected = await store.write(transfers.collect, self._shard_id, self._epoch)
                rooms = {room_id: from_snapshot(state, None, self._wiring.games) for room_id, state in collected}
                for room_id, rebuilt in rooms.items():
                    if rebuilt.room is None:
                        rebuilt.remains = await store.read(salvaged, room_id)
            except Exception as error:
                # The rooms may be this shard's by now, and only a new load would show them.
                self._on_lost(error)
                raise refusals.unavailable() from None
            now = self._loop.time()
            for room_id, rebuilt in rooms.items():
                unannounced = _Expectation(float("-inf"), self._wiring.clock_offset(), None)
                since, clock_offset, audience = self._expected.get(room_id, unannounced)
                self._runner.adopt(room_id, rebuilt, clock_offset)
                if (live := self._runner.rooms.get(room_id)) is not None:
                    if audience is not None:
                        by_gateway = {gateway_id: (now, names) for gateway_id, names in audience.names.items()}
                        live.spectators = Spectators(audience.shown_entry, by_gateway)
                        self._requests.note_watched(room_id)
                    self._on_arrival(live, now - since)
            self._expect_no_more(rooms)

    def _expect_no_more(self, room_ids: Iterable[str]) -> None:
        for room_id in room_ids:
            if self._expected.pop(room_id, None) is not None:
                self._requests.arriving.remove(room_id)
                self._runner.free(room_id)
