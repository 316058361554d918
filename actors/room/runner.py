"""Holds a shard's rooms, and is the only one to change them."""

import logging
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from actors.room import onlookers
from actors.room.checkpoints import Checkpoints
from actors.room.committer import Committer
from actors.room.faults import Faults
from actors.room.live import LiveRoom, Route
from actors.room.rows import add_rows
from actors.room.talk import show_nearby
from actors.room.timers import Advice, Timers
from cluster import refusals
from cluster.messages.envelopes import Mark, stamp_exit
from cluster.messages.journal import Entry
from cluster.recovery import Rebuilt, Recovery, describe_fault, salvaged
from cluster.search_pool import SearchPool
from cluster.store.rooms import journal
from cluster.store.rooms.listing import SET_ASIDE
from cluster.wiring import LEAST_STEP_S, Wiring
from engine.room import auto_play, capabilities, machine, play
from engine.room.commands import AutoPlay, BotMove, Command, End, MakeMove, PlayerCommand, Resume, StepClock, TimeOut
from engine.room.effects import Departure, Effects
from engine.room.frames import Viewer, left_frame, state_frame, with_ack
from engine.room.kinds import kind_of
from engine.room.snapshot import SNAPSHOT_FORMAT, save_room
from engine.room.state import Room
from engine.words import IllegalMove, Refusal

log = logging.getLogger(__name__)

_MOVES = (MakeMove, BotMove, AutoPlay)
_MOST_HELD_BACK = 200
_SNAPSHOTS_A_TICK = 150
_RETRY_S = 0.25
_RETRY_AFTER_FAULT_S = 30


class RoomRunner:
    def __init__(
        self,
        wiring: Wiring,
        shard_id: int,
        committer: Committer,
        faults: Faults,
        pool: SearchPool,
        clocks_run: Callable[[], bool],
        may_be_cut_off: Callable[[LiveRoom, int], bool],
        on_fault: Callable[[LiveRoom], None],
    ) -> None:
        self._wiring, self._shard_id, self._committer = wiring, shard_id, committer
        self._clocks_run, self._may_be_cut_off, self._on_fault = clocks_run, may_be_cut_off, on_fault
        self._faults, self._checkpoints = faults, Checkpoints()
        self._pruned_below = 0
        self.timers = Timers(wiring, pool, self._time_is_up)
        self.rooms: dict[str, LiveRoom] = {}
        self.busy: dict[str, deque[Callable[[], None]]] = {}
        """Rooms that wait for the store, each with what is held back until then."""
        self.damaged: set[str] = set()
        """Rooms of this shard that cannot even be closed. They are not in `rooms`."""
        self.unloaded: set[str] = set()
        """Rooms that are yet to be rebuilt. They are `busy`, and not in `rooms`."""
        self._load: Callable[[str], None] = lambda room_id: None
        self.moves = 0

    @property
    def count(self) -> int:
        return len(self.rooms) + len(self.damaged) + len(self.unloaded)

    def needs(self, game_ids: Iterable[str]) -> frozenset[str]:
        """The capabilities that an actor must have to serve this one's rooms of these games."""
        games, needs = self._wiring.games, set[str]()
        for game in games.keys() & game_ids:
            needs |= {capabilities.game(game), capabilities.rules(game, games[game].version)}
            needs.add(capabilities.snapshot(SNAPSHOT_FORMAT))
        return frozenset(needs)

    def can_leave(self, live: LiveRoom) -> bool:
        return not live.set_aside and live.id not in self.busy and not self._faults.has_crashed(live.id)

    def hold_to_leave(self, live: LiveRoom) -> bool:
        """If it can leave, queue a snapshot of all its entries, and let nothing change it until `free`."""
        if self.can_leave(live):
            self.snapshot(live)
        if can_leave := self.can_leave(live):
            self.hold(live.id)
        return can_leave

    def remove(self, room_id: str) -> None:
        del self.rooms[room_id]
        self.timers.forget(room_id)

    def await_loading(self, recovery: Recovery, load: Callable[[str], None]) -> None:
        """`load` is called for any of these rooms as soon as something waits for it."""
        oldest_batches = recovery.oldest_batches()
        self.unloaded, self._load = set(oldest_batches), load
        for room_id, batch in sorted(oldest_batches.items(), key=lambda item: item[1] or 0):
            self.hold(room_id)
            if batch is not None:
                self._checkpoints.journaled(room_id, batch)
        self._checkpoints.inherited(sum(len(each.entries) for each in recovery.unbuilt.values()))

    def adopt(self, room_id: str, rebuilt: Rebuilt, clock_offset: float) -> None:
        """Take on a room as it was loaded. Whatever is wrong with it stops no other."""
        if self._faults.is_unwritable(room_id):
            self._leave_alone(room_id, rebuilt)
        elif rebuilt.room is None:
            self._set_aside(room_id, rebuilt)
        else:
            live = self.rooms[room_id] = LiveRoom(rebuilt.room, clock_offset)
            if rebuilt.first_batch is None:
                self._checkpoints.saved(room_id)
            if rebuilt.was_set_aside:
                self._restore(live, rebuilt)

    def seat_admitted(self, room: Room, effects: Effects, clock_offset: float) -> None:
        """The store has taken a create or a join, snapshot and all."""
        if room.terms.id not in self.rooms:
            log.info("Room opened: %s", room.terms.game, extra={"room": room.terms.code, "shard": self._shard_id})
        live = self.rooms.setdefault(room.terms.id, LiveRoom(room, clock_offset))
        live.room = room
        self._checkpoints.saved(live.id)
        for index, route in live.routes.items():
            self._committer.send(route, live.id, Mark.STATE, state_frame(room, Viewer(index), effects.events))
        onlookers.tell(self._committer, live, effects)

    def when_free(self, room_id: str, action: Callable[[], None]) -> bool:
        """False if too much waits for the room already."""
        if room_id in self.unloaded:
            self._load(room_id)
        held_back = self.busy.get(room_id)
        if held_back is None:
            action()
        elif len(held_back) < _MOST_HELD_BACK:
            held_back.append(action)
        else:
            return False
        return True

    def before_all_else(self, room_id: str, action: Callable[[], None]) -> None:
        """Like `when_free`, but ahead of what waits already."""
        if room_id in self.busy:
            self.busy[room_id].appendleft(action)
        else:
            action()

    def hold(self, room_id: str) -> None:
        self.busy[room_id] = deque()

    def free(self, room_id: str) -> None:
        for action in self.busy.pop(room_id):
            self.when_free(room_id, action)

    def apply(self, live: LiveRoom, index: int | None, command: Command) -> None:
        """Queue the command's entry, rows and frames. Raises `Refusal`, which is `room_fault` if the rules throw."""
        room, now = live.room, self.time_of(live)
        if live.set_aside and not isinstance(command, End):
            raise refusals.room_set_aside()
        if index is None:
            if self._faults.has_given_up(live.id, command.t):
                raise refusals.room_set_aside()
            if kind_of(command).on_the_clock and not self._clocks_run():
                raise refusals.unavailable()
        command_id = command.id if isinstance(command, PlayerCommand) else None
        try:
            effects = machine.apply(room, now, index, command)
            frames = self._frames(live, effects, index, command_id)
            changes = self._committer.changes()
            if effects.listed:
                add_rows(changes, room, effects, now)
        except Refusal:
            raise
        except Exception as error:
            raise self.fault(live, command.t, error) from None
        room_id, closed = room.terms.id, room.phase == "closed"
        if not live.set_aside:
            changes.entries.append(Entry(room_id, room.entries, room.game.version, now, index, command))
            self._checkpoints.journaled(room_id, self._committer.batch)
        for route, frame, ack in frames:
            if closed:
                self._committer.send(route, room_id, Mark.EXIT, stamp_exit(now, frame), ack)
            else:
                self._committer.send(route, room_id, Mark.STATE, frame, ack)
        if effects.listed or live.spectators is not None:
            onlookers.tell(self._committer, live, effects)
        if effects.departure is not None:
            self._send_left(live, now, effects.departure, command_id)
        self.moves += isinstance(command, _MOVES)
        if closed or effects.record is not None:
            self._checkpoints.saved(room_id)
        elif isinstance(command, _MOVES) and self._checkpoints.is_nearly_overdue(room_id):
            self.snapshot(live)
        if closed:
            log.info("Room closing: %s", room.reason, extra={"room": room.terms.code, "shard": self._shard_id})
            self.remove(room_id)
        else:
            if isinstance(command, MakeMove) and index is not None:
                self.timers.note_pace(room, index, command.pace)
            self.timers.note_shown(room, effects.events)
            self.timers.watch(room)

    def time_of(self, live: LiveRoom) -> float:
        """The time now. If the wall clock has stepped, the room's times first move with it."""
        now = self._wiring.clock()
        step_s = now - self._wiring.steady_clock() - live.clock_offset
        if abs(step_s) > LEAST_STEP_S:
            self.step_clock(live, step_s)
        return now

    def step_clock(self, live: LiveRoom, step_s: float) -> None:
        live.clock_offset += step_s
        if not live.set_aside:
            self.apply(live, None, StepClock(by_s=step_s))
            # An older release cannot replay this entry, and with a snapshot need not.
            self.snapshot(live)

    def offer(self, room_id: str, command: Command) -> None:
        """A command from the cluster whose sender does not wait for an answer."""
        if room_id in self.busy:
            self.when_free(room_id, partial(self.offer, room_id, command))
        elif live := self.rooms.get(room_id):
            with suppress(Refusal):
                self.apply(live, None, command)

    def fault(self, live: LiveRoom, work: str, error: Exception) -> Refusal:
        """The rules threw, perhaps half-way through a change, so the room must be read from the store again."""
        fault = describe_fault(error)
        log.error("The rules threw %s", fault, extra={"room": live.room.terms.code, "shard": self._shard_id})
        self._faults.note_crash(live.id, work)
        self._committer.changes().flags[live.id] = f"The rules threw {fault}"
        self.hold(live.id)
        self._on_fault(live)
        return refusals.room_set_aside()

    async def repair(self, broken: LiveRoom) -> None:
        await self._committer.committed()
        store, recovery = self._wiring.store, Recovery(self._shard_id, self._wiring.games)
        recovery.advance(await store.read(journal.read_shard, self._shard_id, only_room=broken.id))
        if (rebuilt := recovery.rooms.get(broken.id)) is None:
            raise refusals.unavailable()
        if rebuilt.room is None:
            rebuilt.remains = await store.read(salvaged, broken.id)
        held_back = self.busy.pop(broken.id)
        del self.rooms[broken.id]
        self.adopt(broken.id, rebuilt, broken.clock_offset)
        if (live := self.rooms.get(broken.id)) is not None:
            live.routes, live.spectators = broken.routes, broken.spectators
            self.timers.watch(live.room, _RETRY_AFTER_FAULT_S)
        for action in held_back:
            self.when_free(broken.id, action)

    def snapshot(self, live: LiveRoom) -> None:
        if self._faults.has_given_up(live.id, "snapshot"):
            return
        try:
            state = save_room(live.room)
        except Exception as error:
            self.fault(live, "snapshot", error)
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
                frames.append((route, state_frame(live.room, Viewer(index), effects.events, ack), ack))
        return frames

    def _send_left(self, live: LiveRoom, now: float, departure: Departure, ack: str | None) -> None:
        if route := live.routes.pop(departure.index, None):
            frame = with_ack(left_frame(live.room.terms.code, departure.reason), ack)
            self._committer.send(route, live.id, Mark.EXIT, stamp_exit(now, frame), ack)
            show_nearby(self._committer, live, self._wiring.settings.close_seats_m)

    def _set_aside(self, room_id: str, rebuilt: Rebuilt) -> None:
        changes, remains = self._committer.changes(), rebuilt.remains
        named = {"room": room_id if remains is None else remains.terms.code, "shard": self._shard_id}
        log.error("Room set aside: %s", rebuilt.fault, extra=named)
        changes.flags[room_id] = f"{SET_ASIDE}{rebuilt.fault}"
        if rebuilt.entries or not rebuilt.was_set_aside:
            changes.stranded[room_id] = rebuilt.entries
        self._checkpoints.saved(room_id)
        if remains is None:
            self.damaged.add(room_id)
        else:
            self.rooms[room_id] = LiveRoom(remains, self._wiring.clock_offset(), set_aside=True, lacks=rebuilt.lacks)

    def _leave_alone(self, room_id: str, rebuilt: Rebuilt) -> None:
        """Nothing more is written for the room, and the journal keeps its entries."""
        log.error("Nothing can be written for match %s", room_id, extra={"shard": self._shard_id})
        self.damaged.add(room_id)
        if rebuilt.first_batch is None:
            self._checkpoints.saved(room_id)

    def _restore(self, live: LiveRoom, rebuilt: Rebuilt) -> None:
        """Its players could do nothing while it was set aside, so its clocks start afresh."""
        changes, now = self._committer.changes(), self._wiring.clock()
        live.clock_offset = self._wiring.clock_offset()
        try:
            with suppress(Refusal):
                machine.apply(live.room, now, None, Resume(long=True))
            state = save_room(live.room)
            add_rows(changes, live.room, Effects([]), now)
        except Exception as error:
            del self.rooms[live.id]
            rebuilt.fail(f"it cannot be resumed: {describe_fault(error)}")
            self._set_aside(live.id, rebuilt)
            return
        changes.snapshots[live.id] = state
        changes.restored.append(live.id)
        self._checkpoints.saved(live.id)

    def _time_is_up(self, room_id: str, index: int, advice: Advice | None) -> None:
        if room_id in self.busy:
            self.busy[room_id].append(partial(self._time_is_up, room_id, index, advice))
            return
        if (live := self.rooms.get(room_id)) is None or live.set_aside:
            return
        seat = live.room.seat(index)
        work = "bot_move" if seat.bot else "auto_play" if auto_play.is_due(seat, self._wiring.clock()) else "time_out"
        if self._faults.has_given_up(room_id, work):
            return
        try:
            if seat.bot:
                self._move_bot(live, index, advice)
            elif work == "time_out":
                self.apply(live, None, TimeOut(seat=index))
            elif not seat.auto and self._may_be_cut_off(live, index):
                raise refusals.unavailable()
            else:
                self.apply(live, None, auto_play.choose(live.room, index))
        except IllegalMove as error:
            self.fault(live, work, error)
        except Refusal:
            if room_id not in self.busy:
                self.timers.watch(live.room, _RETRY_S)
        except Exception as error:
            self.fault(live, work, error)

    def _move_bot(self, live: LiveRoom, index: int, advice: Advice | None) -> None:
        """A worker of another release may play by other rules, so its illegal move is no fault of the room."""
        ask, hand = live.room.seat(index).ask, live.room.hand
        if advice is not None and advice.ask == ask and hand is not None:
            with suppress(IllegalMove):
                return self.apply(live, None, BotMove(seat=index, ask=ask, move=hand.spell_out(index, advice.move)))
        return self.apply(live, None, BotMove(seat=index, ask=ask, move=play.bot_choice(live.room, index)))
