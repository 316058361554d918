"""One epoch of serving a shard: from its take until a release, or until a commit fails."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress

from actors.room.arrivals import Arrivals
from actors.room.committer import Committer
from actors.room.departures import Departures
from actors.room.faults import Faults
from actors.room.gateway_tracker import BREAK_S, GatewayTracker
from actors.room.live import LiveRoom
from actors.room.loading import Loading
from actors.room.requests import Requests
from actors.room.runner import RoomRunner
from actors.room.socket_commands import SocketCommands
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, ShardStatus
from cluster.messages.supervisors import VotesChanged
from cluster.messages.transfers import CollectRooms, ExpectRooms, GiveRooms
from cluster.recovery import Recovery
from cluster.runtime.metrics import Durations
from cluster.runtime.tasks import Tasks
from cluster.search_pool import SearchPool
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms.commit import Changes
from cluster.wiring import LEAST_STEP_S, Wiring
from engine.room import clock_steps
from engine.room.commands import Excuse, Resume, Revise
from engine.room.state import REVISION
from engine.words import Refusal

log = logging.getLogger(__name__)

_FENCE_CHECK_S = 5
_SNAPSHOTS_AT_ONCE = 50


class Shard:
    def __init__(
        self,
        wiring: Wiring,
        recovery: Recovery,
        epoch: int,
        clock_offset: float,
        gateways: GatewayTracker,
        faults: Faults,
        pool: SearchPool,
        commits: Durations,
        on_lost: Callable[[Exception], None],
    ) -> None:
        self.id, self.epoch = recovery.shard_id, epoch
        self.clock_offset = clock_offset
        """The `Wiring.clock_offset` that the stored deadlines go by."""
        self._wiring, self._gateways, self._on_lost = wiring, gateways, on_lost
        self._tasks, self._mailbox = Tasks(), Mailbox(wiring)
        self._committer = Committer(wiring, self.id, epoch, recovery.batch, commits, self._committed)
        self._runner = RoomRunner(
            wiring, self.id, self._committer, faults, pool, self._clocks_run, self._may_be_cut_off, self._broke
        )
        self._requests = Requests(wiring, self._runner, self._committer, faults)
        self._departures = Departures(wiring, self.id, self._runner, self._committer, self._mailbox, on_lost)
        self._arrivals = Arrivals(
            wiring, self.id, epoch, self._runner, self._requests, self._departures, self._take_on, on_lost
        )
        self._unsubscribe: Callable[[], None] | None = None
        self.has_played = False
        """Whether it has committed a player's command."""
        self._loading = Loading(wiring.store, recovery, clock_offset, self._runner, faults, self._take_on)
        self._attaching: set[str] = set()
        """Rooms with auto-play whose seats have yet to find this owner."""

    @property
    def rooms(self) -> int:
        return self._runner.count

    @property
    def is_loading(self) -> bool:
        return bool(self._runner.unloaded)

    @property
    def moves(self) -> int:
        return self._runner.moves

    def start(self, outage_s: float) -> None:
        sockets = SocketCommands(self._wiring, self._runner, self._committer, self.epoch)
        self._unsubscribe = self._wiring.bus.subscribe(subjects.shard_commands(self.id), sockets.receive)
        self._mailbox.serve(subjects.shard(self.id), self._requests.handlers)
        self._mailbox.serve(
            subjects.shard(self.id),
            {GiveRooms: self._departures.give, ExpectRooms: self._arrivals.expect, CollectRooms: self._arrivals.take},
        )
        # The last owner's clock is known only roughly, so a large difference counts as an outage too.
        self._loading.note_outage(outage_s + abs(self._wiring.clock_offset() - self.clock_offset))
        self._loading.load_some()
        self._tasks.spawn(self._loading.load_the_rest(self._on_lost))
        self._tasks.every(HEARTBEAT_INTERVAL_S, self._follow_clock)
        self._tasks.spawn(self._commit_until_lost())
        self._tasks.every(HEARTBEAT_INTERVAL_S, self._arrivals.look_for_expected)
        self._tasks.every(_FENCE_CHECK_S, self._arrivals.look)
        self._tasks.every(HEARTBEAT_INTERVAL_S, self._tick)
        self._tasks.every(_FENCE_CHECK_S, self._check_fence)

    def stop(self) -> None:
        self._stop_listening()
        self._committer.stop()
        self._tasks.cancel()
        # Callers who wait for a commit first get to hear that there will be none.
        asyncio.get_running_loop().call_soon(self._mailbox.close)

    def resume(self, outage_s: float) -> None:
        self._loading.note_outage(outage_s)
        command = Resume(long=outage_s >= self._wiring.settings.outage_s)
        for room_id, live in list(self._runner.rooms.items()):
            self._runner.offer(room_id, command)
            if room_id not in self._runner.busy:
                self._runner.timers.watch(live.room)

    def reconnected(self) -> None:
        self._committer.skip_numbers()
        self._committer.repeat_numbers(self._gateways.is_alive)

    def refuse_new_rooms(self) -> bool:
        """Only a shard with no rooms does, and says so."""
        if self.rooms or self._requests.arriving:
            return False
        self._requests.takes_new_rooms = False
        return True

    async def checkpoint(self) -> None:
        """A few rooms at a time, since the others play on."""
        unsaved = self._runner.unsaved()
        for start in range(0, len(unsaved), _SNAPSHOTS_AT_ONCE):
            self._runner.checkpoint(unsaved[start : start + _SNAPSHOTS_AT_ONCE])
            await self._committer.committed()

    async def release(self) -> None:
        self._stop_listening()
        self._runner.checkpoint(self._runner.unsaved())
        await self._committer.committed()

    async def flush(self) -> None:
        await self._committer.committed()

    def status(self) -> ShardStatus:
        rooms = self._runner.rooms.values()
        phases: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for (game, phase), count in Counter((live.room.terms.game, live.room.phase) for live in rooms).items():
            phases[game][phase] = count
        needs = self._runner.needs(phases) | {live.lacks for live in rooms if live.lacks is not None}
        stalled = "the database has not answered a commit" if self._committer.writing_s > BREAK_S else None
        return ShardStatus(
            id=self.id,
            epoch=self.epoch,
            rooms=self.rooms,
            phases=phases,
            stalled=stalled,
            needs=needs,
            loading=self.is_loading,
        )

    def _restart_strange_clocks(self, live: LiveRoom) -> None:
        """The last owner's clock may have stepped after its last heartbeat."""
        if clock_steps.disagrees(live.room, self._wiring.clock(), self._wiring.settings.outage_s):
            with suppress(Refusal):
                self._runner.step_clock(live, 0)
            self._runner.offer(live.id, Resume(long=True))

    def _take_on(self, live: LiveRoom, outage_s: float) -> None:
        """For a room that was loaded, or has come from another shard."""

        def resume() -> None:
            if live.room.revision < REVISION:
                self._runner.offer(live.id, Revise(revision=REVISION, stall_s=self._wiring.settings.stall_s))
            self._runner.offer(live.id, Resume(long=outage_s >= self._wiring.settings.outage_s))
            if self._runner.rooms.get(live.id) is live and live.id not in self._runner.busy:
                self._restart_strange_clocks(live)
                self._runner.timers.watch(live.room)

        if live.room.terms.auto_play_s is not None:
            self._attaching.add(live.id)
            self._tasks.spawn(self._excuse_the_unattached(live.id))
        self._runner.before_all_else(live.id, resume)

    async def _follow_clock(self) -> None:
        """A room follows a step before its next command. This is for those that get none."""
        if self.is_loading:
            return
        offset = self._wiring.clock_offset()
        with suppress(Refusal):
            for live in self._free_rooms():
                if abs(offset - live.clock_offset) > LEAST_STEP_S:
                    self._runner.time_of(live)
            if abs(step_s := offset - self.clock_offset) > LEAST_STEP_S:
                log.warning(
                    "The wall clock differs by %+.0f s, and the deadlines follow it", step_s, extra={"shard": self.id}
                )
                await self._committer.committed()
            self.clock_offset = offset

    def _free_rooms(self) -> list[LiveRoom]:
        return [live for room_id, live in self._runner.rooms.items() if room_id not in self._runner.busy]

    def _stop_listening(self) -> None:
        if self._unsubscribe is not None:
            self._unsubscribe()
        self._unsubscribe = None
        self._mailbox.stop_listening(subjects.shard(self.id))
        self._runner.timers.cancel()
        self._departures.stop()
        self._loading.stop()

    async def _commit_until_lost(self) -> None:
        self._on_lost(await self._committer.run())

    def _committed(self, changes: Changes, took_s: float) -> None:
        self.has_played = self.has_played or any(entry.seat is not None for entry in changes.entries)
        if took_s > BREAK_S:
            self.resume(took_s)
        if any(columns["vote"] is not None for columns in changes.rooms.values()):
            self._mailbox.send(subjects.VOTE_SUPERVISOR, VotesChanged())

    def _clocks_run(self) -> bool:
        return self._gateways.in_reach and self._committer.writing_s <= BREAK_S

    def _tick(self) -> None:
        self._committer.repeat_numbers(self._gateways.is_alive)
        self._runner.checkpoint()
        self._requests.forget_silent_spectators()
        if lost := self._gateways.newly_lost(self._committer.gateway_ids):
            self._excuse_players_of(lost)

    def _excuse_players_of(self, gateway_ids: set[str]) -> None:
        for live in [live for live in self._runner.rooms.values() if live.room.terms.auto_play_s is not None]:
            for index in [index for index, route in live.routes.items() if route.gateway_id in gateway_ids]:
                self._runner.offer(live.id, Excuse(seat=index))

    def _may_be_cut_off(self, live: LiveRoom, index: int) -> bool:
        route = live.routes.get(index)
        return live.id in self._attaching if route is None else self._gateways.may_be_lost(route.gateway_id)

    async def _excuse_the_unattached(self, room_id: str) -> None:
        """Their gateway may have been lost together with the last owner, and this one has never heard of it."""
        await asyncio.sleep(BREAK_S)
        if (live := self._runner.rooms.get(room_id)) is not None:
            for index in [index for index, _ in live.room.people() if index not in live.routes]:
                self._runner.offer(live.id, Excuse(seat=index))
        self._attaching.discard(room_id)

    def _check_fence(self) -> None:
        """An empty batch checks the epoch, so that even an idle owner finds out that it has been replaced."""
        self._committer.changes()

    def _broke(self, live: LiveRoom) -> None:
        self._tasks.spawn(self._repair(live))

    async def _repair(self, live: LiveRoom) -> None:
        try:
            await self._runner.repair(live)
        except (StoreUnavailable, Refusal) as error:
            self._on_lost(error)
