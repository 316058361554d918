"""A room actor: warm at first, then the owner of one shard until it is released, retired or fenced."""

import asyncio
import logging
import os

from sqlalchemy import Connection

from actors.room.gateway_tracker import GatewayTracker
from actors.room.shard import Shard
from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, ActorHeartbeat, ShardStatus
from cluster.recovery import Recovery
from cluster.runtime.metrics import no_durations
from cluster.runtime.tasks import Tasks
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms.journal import StoredRooms, read_shard
from cluster.store.rooms.listing import salvage
from cluster.store.rooms.shards import Fenced, take_shard
from cluster.wiring import Wiring
from engine.game import Json
from engine.words import Refusal, Text

log = logging.getLogger(__name__)

_RETAKE_PAUSE_S = 0.2
_LAST_WORDS_S = 0.05


class RoomActor:
    def __init__(self, wiring: Wiring, actor_id: str, node_id: str) -> None:
        self._wiring, self._id, self._node_id = wiring, actor_id, node_id
        self._loop = asyncio.get_running_loop()
        self._tasks, self._mailbox = Tasks(), Mailbox(wiring)
        self._gateways = GatewayTracker(self._outage_over)
        self._changing = asyncio.Lock()
        self._preloaded: Recovery | None = None
        self._shard: Shard | None = None
        self._stalled: ShardStatus | None = None
        """The shard that is still this actor's, while the store will not let it be loaded again."""
        self._done = False
        self._commits = no_durations()
        self._earlier_moves = 0
        self.finished = asyncio.Event()

    def start(self) -> None:
        handlers = {
            "preload": self._preload,
            "take": self._take,
            "checkpoint": self._checkpoint,
            "release": self._release,
            "retire": self._retire,
        }
        self._mailbox.serve(subjects.actor(self._id), handlers)
        self._mailbox.listen(subjects.GATEWAY_HEARTBEATS, self._gateways.heard)
        self._wiring.bus.on_reconnect(self._reconnected)
        self._tasks.every(HEARTBEAT_INTERVAL_S, self._beat)

    def stop(self) -> None:
        self._done = True
        self._drop_shard()
        self._tasks.cancel()
        self._mailbox.close()

    async def release(self) -> None:
        """Stop serving, and snapshot every room. Whatever fails here, the journal still has."""
        async with self._changing:
            self._done = True
            try:
                if self._shard is not None:
                    await self._shard.release()
            except Refusal:
                log.warning("The shard was released without its last snapshots")
            self._finish()

    async def _release(self, _: Json) -> None:
        await self.release()

    async def _preload(self, message: Json) -> None:
        async with self._changing:
            self._must_be_warm()
            recovery = self._recovery_of(message["shard"])
            recovery.advance(await self._wiring.store.read(read_shard, recovery.shard_id, recovery.batch))
            self._preloaded = recovery

    async def _take(self, message: Json) -> Json:
        async with self._changing:
            shard = self._shard
            if shard is None or shard.id != message["shard"]:
                if self._stalled is not None and self._stalled["id"] == message["shard"]:
                    raise refusals.unavailable()
                self._must_be_warm()
                try:
                    shard = await self._serve(message["shard"], message["epoch"], message["outage_s"])
                except Fenced:
                    raise Refusal("epoch_moved", Text("分片已有新的主人", "The shard has a newer owner")) from None
            return {"epoch": shard.epoch, "rooms": shard.rooms}

    async def _checkpoint(self, _: Json) -> None:
        if self._shard is None:
            raise refusals.unavailable()
        await self._shard.checkpoint()

    async def _retire(self, _: Json) -> None:
        async with self._changing:
            if self._stalled is not None or (self._shard is not None and not self._shard.refuse_new_rooms()):
                raise _busy()
            if self._shard is not None:
                await self._shard.flush()
            self._finish()

    def _must_be_warm(self) -> None:
        if self._done or self._shard is not None or self._stalled is not None:
            raise _busy()

    def _recovery_of(self, shard_id: int) -> Recovery:
        preloaded, self._preloaded = self._preloaded, None
        return preloaded if preloaded is not None and preloaded.shard_id == shard_id else Recovery(shard_id)

    async def _serve(self, shard_id: int, seen_epoch: int, outage_s: float) -> Shard:
        store, began_at = self._wiring.store, self._loop.time()
        recovery = self._recovery_of(shard_id)

        def take_and_read(db: Connection) -> tuple[int, StoredRooms]:
            return take_shard(db, shard_id, seen_epoch, self._id), read_shard(db, shard_id, recovery.batch)

        epoch, stored = await store.write(take_and_read)
        recovery.advance(stored)
        lost = [room_id for room_id, rebuilt in recovery.rooms.items() if rebuilt.room is None]
        salvaged = {room_id: await store.read(salvage, room_id) for room_id in lost}
        shard = Shard(self._wiring, recovery, salvaged, epoch, self._gateways, self._commits, self._lost)
        self._shard, self._stalled = shard, None
        shard.start(outage_s + self._loop.time() - began_at)
        log.info("Serving %d rooms in epoch %d", shard.rooms, epoch, extra={"shard": shard_id})
        self._beat()
        return shard

    def _lost(self, error: Exception) -> None:
        if self._shard is None:
            return
        stalled = self._shard.beat()
        log.warning("Stopped serving: %s", error, extra={"shard": stalled["id"]})
        self._drop_shard()
        if isinstance(error, Fenced) or self._done:
            self._finish()
        else:
            stalled["stalled"] = str(error)
            self._stalled = stalled
            self._tasks.spawn(self._retake(stalled))

    async def _retake(self, stalled: ShardStatus) -> None:
        """Raising the epoch settles a commit of unknown outcome: it is in the store by then, or never will be."""
        began_at = self._loop.time()
        while not self._done:
            await asyncio.sleep(_RETAKE_PAUSE_S)
            try:
                async with self._changing:
                    if not self._done:
                        await self._serve(stalled["id"], stalled["epoch"], self._loop.time() - began_at)
                return
            except Fenced:
                self._finish()
            except StoreUnavailable as error:
                stalled["stalled"] = str(error)

    def _drop_shard(self) -> None:
        if self._shard is not None:
            self._earlier_moves += self._shard.moves
            self._shard.stop()
        self._shard = self._stalled = None

    def _finish(self) -> None:
        self._done = True
        self._drop_shard()
        # Time for the answer to the call that ended it to reach the bus.
        self._loop.call_later(_LAST_WORDS_S, self.finished.set)

    def _outage_over(self, outage_s: float) -> None:
        if self._shard is not None and not self._done:
            self._shard.resume(outage_s)

    def _reconnected(self) -> None:
        if self._shard is not None:
            self._beat()
            self._shard.reconnected()

    def _beat(self) -> None:
        if self._done and self._shard is None:
            # It would pass for a warm actor.
            return
        beat: ActorHeartbeat = {
            "id": self._id,
            "node": self._node_id,
            "pid": os.getpid(),
            "shard": self._stalled if self._shard is None else self._shard.beat(),
            "cpu_s": self._wiring.cpu_clock(),
            "moves": self._earlier_moves + (0 if self._shard is None else self._shard.moves),
            "commits": self._commits,
        }
        self._mailbox.send(subjects.ACTOR_HEARTBEATS, beat)


def _busy() -> Refusal:
    return Refusal("actor_busy", Text("这个 actor 正忙", "The actor serves a shard, or is about to exit"))
