"""Giving rooms to another shard while both play on. `arrivals.py` is the other side."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from actors.room.committer import Committer
from actors.room.live import LiveRoom
from actors.room.runner import RoomRunner
from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.envelopes import Mark, pack_new_shard
from cluster.messages.transfers import Audience, CollectRooms, Expected, ExpectRooms, GiveRooms, RoomsGiven
from cluster.store.rooms.transfers import hand_over
from cluster.wiring import Wiring
from engine.words import Refusal

_ROOMS_AT_ONCE = 50
"""These pause together, until each of their seats has been sent its view again."""
_CALL_S = 1
_REST_S = 0.05
_BARRED_S = 20


class Departures:
    def __init__(
        self,
        wiring: Wiring,
        shard_id: int,
        runner: RoomRunner,
        committer: Committer,
        mailbox: Mailbox,
        on_lost: Callable[[Exception], None],
    ) -> None:
        self._wiring, self._shard_id, self._runner, self._committer = wiring, shard_id, runner, committer
        self._mailbox, self._on_lost = mailbox, on_lost
        self._loop = asyncio.get_running_loop()
        self._left_at: dict[str, float] = {}
        self._one_at_a_time = asyncio.Lock()
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True

    def has_just_left(self, room_id: str) -> bool:
        """Such a room may not return yet: a late command or frame of its last stay would pass for a new one."""
        return room_id in self._left_at and self._loop.time() - self._left_at[room_id] < _BARRED_S

    async def give(self, message: GiveRooms) -> RoomsGiven:
        runner, given, offered = self._runner, 0, set[str]()
        if message.epoch != self._committer.epoch or message.to_shard == self._shard_id:
            raise refusals.unavailable()
        async with self._one_at_a_time:
            self._left_at = {room_id: at for room_id, at in self._left_at.items() if self.has_just_left(room_id)}
            while (surplus := runner.count - message.keep) > 0 and not self._stopped:
                # The newest have the longest to play.
                willing = (live for live in reversed(runner.rooms.values()) if live.id not in offered)
                chosen = list(islice(filter(runner.can_leave, willing), min(surplus, _ROOMS_AT_ONCE)))
                if not chosen:
                    break
                offered.update(live.id for live in chosen)
                expected = await self._announce(message.to_shard, chosen)
                if expected.room_ids:
                    given += await self._send(message.to_shard, expected)
                if expected.is_full:
                    break
                await asyncio.sleep(_REST_S)
        return RoomsGiven(given, runner.count)

    async def _announce(self, to_shard: int, chosen: list[LiveRoom]) -> Expected:
        wiring = self._wiring
        message = ExpectRooms(
            clocks={live.id: wiring.steady_clock() + live.clock_offset for live in chosen},
            needs=self._runner.needs({live.room.terms.game for live in chosen}),
            audiences={
                live.id: Audience(spectators.shown_entry, {key: names for key, (_, names) in by_gateway.items()})
                for live in chosen
                if (spectators := live.spectators) is not None and (by_gateway := spectators.by_gateway)
            },
        )
        return await self._mailbox.call(subjects.shard(to_shard), message, _CALL_S)

    async def _send(self, to_shard: int, expected: Expected) -> int:
        runner, committer = self._runner, self._committer
        if self._stopped:
            raise refusals.unavailable()
        leaving = [
            live for room_id in expected.room_ids if (live := runner.rooms.get(room_id)) and runner.hold_to_leave(live)
        ]
        await committer.committed()
        room_ids = [live.id for live in leaving]
        try:
            is_done = await self._wiring.store.write(hand_over, self._shard_id, committer.epoch, to_shard, room_ids)
        except Exception as error:
            # Only a new epoch can settle whose the rooms are.
            self._on_lost(error)
            raise refusals.unavailable() from None
        new_shard = pack_new_shard(to_shard, expected.epoch)
        for live in leaving:
            if is_done:
                self._left_at[live.id] = self._loop.time()
                runner.remove(live.id)
                for route in live.routes.values():
                    committer.send(route, live.id, Mark.MOVED, new_shard)
            runner.free(live.id)
        if not is_done:
            raise refusals.unavailable()
        # If this is lost, the other shard finds the rooms by itself.
        with suppress(NoAnswer, Refusal):
            await self._mailbox.call(subjects.shard(to_shard), CollectRooms(expected.room_ids), _CALL_S)
        return len(leaving)
