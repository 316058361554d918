"""A room actor: warm at first, then the owner of one shard until it is released, retired or fenced."""

import asyncio
import logging
import os
from enum import Enum, auto

from sqlalchemy import Connection

from actors.room.committer import CommitRejected
from actors.room.faults import Faults
from actors.room.gateway_tracker import GatewayTracker
from actors.room.shard import Shard
from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.actor import Checkpoint, Preload, Release, Retire, Take, Taken
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, ActorHeartbeat, GatewayHeartbeat, ShardStatus
from cluster.recovery import Recovery, describe_fault
from cluster.runtime.metrics import no_durations
from cluster.runtime.tasks import Tasks
from cluster.search_pool import SearchPool
from cluster.store.db.database import StoreUnavailable
from cluster.store.db.statements import single_trip
from cluster.store.leases import check_term
from cluster.store.rooms.journal import StoredRooms, read_shard
from cluster.store.rooms.shards import Fenced, send_take
from cluster.wiring import Wiring
from engine.words import Refusal, Text

log = logging.getLogger(__name__)

_RETAKE_PAUSE_S = 0.2
_LAST_ANSWER_S = 0.05
_MOST_UNEXPLAINED_FAILURES = 5


class State(Enum):
    WARM = auto()
    """It has no shard, though it may have loaded one in advance."""
    SERVING = auto()
    STALLED = auto()
    """A commit failed. The shard is still this actor's, and must be loaded again."""
    RELEASING = auto()
    """It takes no more commands, and is writing its last snapshots."""
    EXITING = auto()


# An actor serves one shard in its life and is never warm again, so no late message can give it a second one.
_NEXT_STATES = {
    State.WARM: {State.SERVING, State.EXITING},
    State.SERVING: {State.STALLED, State.RELEASING, State.EXITING},
    State.STALLED: {State.SERVING, State.EXITING},
    State.RELEASING: {State.EXITING},
    State.EXITING: {State.EXITING},
}


class RoomActor:
    def __init__(self, wiring: Wiring, actor_id: str, node_id: str) -> None:
        self._wiring, self._id, self._node_id = wiring, actor_id, node_id
        self._loop = asyncio.get_running_loop()
        self._tasks, self._mailbox = Tasks(), Mailbox(wiring)
        self._gateways = GatewayTracker(self._outage_over)
        self._faults, self._pool = Faults(), SearchPool(self._mailbox)
        self._changing = asyncio.Lock()
        self._preloaded: Recovery | None = None
        self._shard: Shard | None = None
        self._last_status: ShardStatus | None = None
        """What heartbeats say of the shard while the actor is stalled."""
        self._clock_offset: float | None = None
        """What the stored deadlines go by, while the shard is being loaded."""
        self._commits = no_durations()
        self._earlier_moves = self._unexplained_failures = 0
        self.state = State.WARM
        self.finished = asyncio.Event()

    def start(self) -> None:
        self._mailbox.serve(
            subjects.actor(self._id),
            {
                Preload: self._preload,
                Take: self._take,
                Checkpoint: self._checkpoint,
                Release: lambda _: self.release(),
                Retire: self._retire,
            },
        )
        self._mailbox.listen(subjects.GATEWAY_HEARTBEATS, GatewayHeartbeat, self._gateways.heard)
        self._wiring.bus.on_reconnect(self._reconnected)
        self._tasks.every(HEARTBEAT_INTERVAL_S, self._send_heartbeat)

    def stop(self) -> None:
        self._drop_shard(State.EXITING)
        self._tasks.cancel()
        self._mailbox.close()

    async def release(self) -> None:
        """Stop serving, and snapshot every room. Whatever fails here, the journal still has."""
        async with self._changing:
            try:
                if self._shard is not None:
                    self._enter(State.RELEASING)
                    await self._shard.release()
            except Refusal:
                log.warning("The shard was released without its last snapshots")
            self._exit()

    async def _preload(self, message: Preload) -> None:
        async with self._changing:
            self._must_be_warm()
            recovery = self._recovery_of(message.shard_id)
            recovery.advance(await self._wiring.store.read(read_shard, recovery.shard_id, recovery.batch))
            self._preloaded = recovery

    async def _take(self, message: Take) -> Taken:
        told_at = self._wiring.steady_clock()
        async with self._changing:
            shard = self._shard
            if shard is None or shard.id != message.shard_id:
                if self.state is State.STALLED and self._last_status and self._last_status["id"] == message.shard_id:
                    raise refusals.unavailable()
                self._must_be_warm()
                if message.clock is not None:
                    self._clock_offset = message.clock - told_at
                try:
                    shard = await self._serve(message.shard_id, message.epoch, message.outage_s, message.term)
                except Fenced:
                    raise Refusal("epoch_moved", Text("分片已有新的主人", "The shard has a newer owner")) from None
            return Taken(shard.epoch, shard.rooms, shard.is_loading)

    async def _checkpoint(self, _: Checkpoint) -> None:
        if self._shard is None:
            raise refusals.unavailable()
        await self._shard.checkpoint()

    async def _retire(self, _: Retire) -> None:
        async with self._changing:
            if self.state is State.STALLED or (self._shard is not None and not self._shard.refuse_new_rooms()):
                raise _busy()
            if self._shard is not None:
                await self._shard.flush()
            self._exit()

    def _enter(self, state: State) -> None:
        assert state in _NEXT_STATES[self.state], f"{self.state} to {state}"
        self.state = state

    def _must_be_warm(self) -> None:
        if self.state is not State.WARM:
            raise _busy()

    def _recovery_of(self, shard_id: int) -> Recovery:
        preloaded, self._preloaded = self._preloaded, None
        if preloaded is not None and preloaded.shard_id == shard_id:
            return preloaded
        return Recovery(shard_id, self._wiring.games)

    async def _serve(self, shard_id: int, seen_epoch: int, outage_s: float, term: int | None = None) -> Shard:
        store, began_at = self._wiring.store, self._loop.time()
        recovery, clock_offset = self._recovery_of(shard_id), self._stored_clock_offset()

        @single_trip
        def take_and_read(db: Connection) -> tuple[int, StoredRooms]:
            if term is not None:
                check_term(db, "shards", term)
            taken = send_take(db, shard_id, seen_epoch, self._id)
            stored = read_shard(db, shard_id, recovery.batch)
            return taken.scalar(), stored

        epoch, stored = await store.write(take_and_read)
        recovery.feed(stored)
        kept = (self._gateways, self._faults, self._pool, self._commits)
        shard = Shard(self._wiring, recovery, epoch, clock_offset, *kept, self._lost)
        self._enter(State.SERVING)
        self._shard = shard
        shard.start(outage_s + self._loop.time() - began_at)
        log.info("Serving %d rooms in epoch %d", shard.rooms, epoch, extra={"shard": shard_id})
        self._send_heartbeat()
        return shard

    def _stored_clock_offset(self) -> float:
        if self._shard is not None:
            return self._shard.clock_offset
        return self._wiring.clock_offset() if self._clock_offset is None else self._clock_offset

    def _lost(self, error: Exception) -> None:
        if self._shard is None:
            return
        status = self._last_status = self._shard.status()
        log.warning("Stopped serving: %s", error, extra={"shard": status["id"]})
        if isinstance(error, Fenced) or self.state is State.RELEASING:
            self._exit()
            return
        status["stalled"] = str(error)
        if self._shard.has_played:
            self._unexplained_failures = 0
        self._drop_shard(State.STALLED)
        if isinstance(error, CommitRejected):
            self._faults.note_rejections(error.parts)
            self._unexplained_failures += not error.parts
        if self._unexplained_failures < _MOST_UNEXPLAINED_FAILURES:
            self._tasks.spawn(self._retake(status))
        else:
            # It stays stalled, which raises an alert, and lets the supervisor try another node.
            log.error("Every commit fails, so the shard is not loaded again", extra={"shard": status["id"]})

    async def _retake(self, status: ShardStatus) -> None:
        """Raising the epoch settles a commit of unknown outcome: it is in the store by then, or never will be."""
        began_at = self._loop.time()
        while self.state is State.STALLED:
            await asyncio.sleep(_RETAKE_PAUSE_S)
            try:
                async with self._changing:
                    if self.state is State.STALLED:
                        await self._serve(status["id"], status["epoch"], self._loop.time() - began_at)
                return
            except Fenced:
                self._exit()
            except StoreUnavailable as error:
                status["stalled"] = str(error)
            except Exception as error:
                # The supervisor gives the shard to other actors, a limited number of times.
                log.error("The shard cannot be loaded: %s", describe_fault(error), extra={"shard": status["id"]})
                self._exit()

    def _drop_shard(self, state: State) -> None:
        self._enter(state)
        if self._shard is not None:
            self._earlier_moves += self._shard.moves
            self._clock_offset = self._shard.clock_offset
            self._shard.stop()
        self._shard = None

    def _exit(self) -> None:
        self._drop_shard(State.EXITING)
        # The answer to the call that ended the actor needs time to reach the bus.
        self._loop.call_later(_LAST_ANSWER_S, self.finished.set)

    def _outage_over(self, outage_s: float) -> None:
        if self._shard is not None and self.state is State.SERVING:
            self._shard.resume(outage_s)

    def _reconnected(self) -> None:
        if self._shard is not None:
            self._send_heartbeat()
            self._shard.reconnected()

    def _send_heartbeat(self) -> None:
        if self.state is State.EXITING:
            # It would pass for a warm actor.
            return
        heartbeat = ActorHeartbeat(
            id=self._id,
            node=self._node_id,
            pid=os.getpid(),
            supports=self._wiring.supports,
            shard=self._last_status if self._shard is None else self._shard.status(),
            cpu_s=self._wiring.cpu_clock(),
            moves=self._earlier_moves + (0 if self._shard is None else self._shard.moves),
            commits=self._commits,
            now=self._wiring.steady_clock() + self._stored_clock_offset(),
        )
        self._mailbox.publish(subjects.ACTOR_HEARTBEATS, heartbeat)


def _busy() -> Refusal:
    return Refusal("actor_busy", Text("这个进程正忙", "The actor serves a shard, or is about to exit"))
