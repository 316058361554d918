"""Holds a shard's rooms, and is the only one to change them."""

import logging
from collections import deque
from collections.abc import Callable
from functools import partial

from actors.room.checkpoints import Checkpoints
from actors.room.committer import Committer
from actors.room.live import LiveRoom, Route
from actors.room.rows import add_rows
from actors.room.talk import show_nearby
from actors.room.timers import Timers
from cluster import refusals
from cluster.messages.envelopes import Mark, stamp_exit
from cluster.recovery import Rebuilt, Recovery, describe_fault
from cluster.store.rooms import journal
from cluster.store.rooms.listing import salvage
from cluster.wiring import Wiring
from engine.game import Json
from engine.room import machine, play
from engine.room.effects import Effects
from engine.room.frames import left_frame, state_frame, with_ack
from engine.room.state import Room, save_room
from engine.words import Refusal

log = logging.getLogger(__name__)

_MOST_HELD_BACK = 200
_SNAPSHOTS_A_TICK = 100
_RETRY_S = 0.25
_RETRY_AFTER_FAULT_S = 30


class RoomRunner:
    def __init__(
        self,
        wiring: Wiring,
        shard_id: int,
        committer: Committer,
        clocks_run: Callable[[], bool],
        on_fault: Callable[[LiveRoom], None],
    ) -> None:
        self._wiring, self._shard_id, self._committer = wiring, shard_id, committer
        self._clocks_run, self._on_fault = clocks_run, on_fault
        self._checkpoints = Checkpoints()
        self._pruned_below = 0
        self.timers = Timers(wiring, self._time_is_up)
        self.rooms: dict[str, LiveRoom] = {}
        self.busy: dict[str, deque[Callable[[], None]]] = {}
        """Rooms that wait for the store, each with what is held back until then."""
        self.moves = 0

    def adopt(self, rebuilt: Rebuilt, room: Room) -> LiveRoom:
        """`room` is the rebuilt one, or else what could be salvaged."""
        live = self.rooms[room.terms.id] = LiveRoom(room, set_aside=rebuilt.room is None)
        if rebuilt.room is None:
            log.error("Room set aside: %s", rebuilt.fault, extra={"room": room.terms.code, "shard": self._shard_id})
            self._committer.changes().flags[live.id] = f"Set aside: {rebuilt.fault}"
            if rebuilt.entries or not rebuilt.was_set_aside:
                self._committer.changes().stranded[live.id] = rebuilt.entries
            self._checkpoints.saved(live.id)
        elif rebuilt.was_set_aside:
            add_rows(self._committer.changes(), room, Effects([]), self._wiring.clock())
            self.snapshot(live)
        elif rebuilt.first_batch is not None:
            self._checkpoints.journaled(live.id, rebuilt.first_batch)
        return live

    def seat_admitted(self, room: Room, effects: Effects) -> None:
        """The store has taken a create or a join, snapshot and all."""
        if room.terms.id not in self.rooms:
            log.info("Room opened: %s", room.terms.game, extra={"room": room.terms.code, "shard": self._shard_id})
        live = self.rooms.setdefault(room.terms.id, LiveRoom(room))
        live.room = room
        self._checkpoints.saved(live.id)
        for index, route in live.routes.items():
            self._committer.send(route, live.id, Mark.STATE, state_frame(room, index, effects.events))

    def when_free(self, room_id: str, action: Callable[[], None]) -> bool:
        """False if too much waits for the room already."""
        held_back = self.busy.get(room_id)
        if held_back is None:
            action()
        elif len(held_back) < _MOST_HELD_BACK:
            held_back.append(action)
        else:
            return False
        return True

    def hold(self, room_id: str) -> None:
        self.busy[room_id] = deque()

    def free(self, room_id: str) -> None:
        for action in self.busy.pop(room_id):
            self.when_free(room_id, action)

    def apply(self, live: LiveRoom, index: int | None, command: Json) -> None:
        """Queue the command's entry, rows and frames. Raises `Refusal`, which is `room_fault` if the rules throw."""
        room, now, kind = live.room, self._wiring.clock(), command["t"]
        if live.set_aside and kind != "end":
            raise refusals.room_set_aside()
        if kind in machine.ON_THE_CLOCK and not self._clocks_run():
            raise refusals.unavailable()
        try:
            effects = machine.apply(room, now, index, command)
            frames = self._frames(live, effects, index, command.get("id"))
            changes = self._committer.changes()
            if effects.listed:
                add_rows(changes, room, effects, now)
        except Refusal:
            raise
        except Exception as error:
            raise self.fault(live, error) from None
        room_id, closed = room.terms.id, room.phase == "closed"
        if not live.set_aside:
            changes.entries.append((room_id, room.entries, room.game.version, now, index, command))
            self._checkpoints.journaled(room_id, self._committer.batch)
        for route, frame, ack in frames:
            if closed:
                self._committer.send(route, room_id, Mark.EXIT, stamp_exit(now, frame), ack)
            else:
                self._committer.send(route, room_id, Mark.STATE, frame, ack)
        self.moves += "move" in command
        if closed or effects.record is not None:
            self._checkpoints.saved(room_id)
        if closed:
            log.info("Room closing: %s", room.reason, extra={"room": room.terms.code, "shard": self._shard_id})
            del self.rooms[room_id]
        elif effects.departure is not None:
            self._see_off(live, now, effects.departure.index, effects.departure.reason, command.get("id"))
        else:
            self.timers.watch(room)

    def offer(self, room_id: str, command: Json) -> None:
        """A command from the cluster whose sender does not wait for an answer."""
        if room_id in self.busy:
            self.when_free(room_id, partial(self.offer, room_id, command))
        elif live := self.rooms.get(room_id):
            try:
                self.apply(live, None, command)
            except Refusal:
                return

    def fault(self, live: LiveRoom, error: Exception) -> Refusal:
        """The rules threw, perhaps half-way through a change, so the room must be read from the store again."""
        fault = describe_fault(error)
        log.error("The rules threw %s", fault, extra={"room": live.room.terms.code, "shard": self._shard_id})
        self._committer.changes().flags[live.id] = f"The rules threw {fault}"
        self.hold(live.id)
        self._on_fault(live)
        return refusals.room_set_aside()

    async def repair(self, broken: LiveRoom) -> None:
        await self._committer.committed()
        store, recovery = self._wiring.store, Recovery(self._shard_id)
        recovery.advance(await store.read(journal.read_shard, self._shard_id, only_room=broken.id))
        if (rebuilt := recovery.rooms.get(broken.id)) is None:
            raise refusals.unavailable()
        live = self.adopt(rebuilt, rebuilt.room or await store.read(salvage, broken.id))
        live.routes = broken.routes
        self.timers.watch(live.room, _RETRY_AFTER_FAULT_S)
        self.free(live.id)

    def snapshot(self, live: LiveRoom) -> None:
        try:
            state = save_room(live.room)
        except Exception as error:
            self.fault(live, error)
        else:
            self._committer.changes().snapshots[live.id] = state
            self._checkpoints.saved(live.id)

    def unsaved(self) -> list[str]:
        return self._checkpoints.unsaved()

    def checkpoint(self, room_ids: list[str] | None = None) -> None:
        """Snapshot these rooms, or those most overdue, and prune the journal that no room needs any more."""
        if room_ids is None:
            room_ids = self._checkpoints.overdue(len(self.rooms), _SNAPSHOTS_A_TICK)
        for room_id in room_ids:
            if room_id in self.rooms and room_id not in self.busy:
                self.snapshot(self.rooms[room_id])
        needed = self._checkpoints.oldest_needed_batch() or self._committer.batch
        # Pruning is itself a batch, which alone is no reason to prune again.
        if needed > self._pruned_below + 1:
            self._committer.changes().prune_below = self._pruned_below = needed

    @staticmethod
    def _frames(
        live: LiveRoom, effects: Effects, sender: int | None, command_id: str | None
    ) -> list[tuple[Route, bytes, str | None]]:
        frames = []
        for index in effects.told:
            if route := live.routes.get(index):
                ack = command_id if index == sender else None
                frames.append((route, state_frame(live.room, index, effects.events, ack), ack))
        return frames

    def _see_off(self, live: LiveRoom, now: float, index: int, reason: str, ack: str | None) -> None:
        if route := live.routes.pop(index, None):
            frame = with_ack(left_frame(live.room.terms.code, reason), ack)
            self._committer.send(route, live.id, Mark.EXIT, stamp_exit(now, frame), ack)
            show_nearby(self._committer, live, self._wiring.settings.close_seats_m)

    def _time_is_up(self, room_id: str, index: int) -> None:
        if room_id in self.busy:
            self.busy[room_id].append(partial(self._time_is_up, room_id, index))
            return
        if (live := self.rooms.get(room_id)) is None or live.set_aside:
            return
        seat = live.room.seat(index)
        try:
            if seat.bot:
                command = {"t": "bot_move", "seat": index, "ask": seat.ask, "move": play.suggest(live.room, index)}
            else:
                command = {"t": "time_out", "seat": index}
            self.apply(live, None, command)
        except Refusal:
            if room_id not in self.busy:
                self.timers.watch(live.room, _RETRY_S)
        except Exception as error:
            self.fault(live, error)
