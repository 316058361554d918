"""The steps by which a shard gets or loses an actor. Each may fail at any point; the next tick looks again."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from actors.supervisors.shards.failure_detector import FailureDetector
from actors.supervisors.shards.state import NEVER, ActorRecord, ClusterState, PlannedMove, ShardRecord
from actors.supervisors.shards.timeline_writer import TimelineWriter
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.actor import Checkpoint, Preload, Release, Retire, Take
from cluster.messages.base import Message
from cluster.messages.heartbeats import ShardWork
from cluster.messages.transfers import GiveRooms, RoomsGiven
from cluster.runtime.tasks import Tasks
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms.shards import add_shard, drop_empty_shard
from cluster.wiring import Wiring
from engine.words import Refusal

log = logging.getLogger(__name__)

T = TypeVar("T")

_UNKNOWN_OUTAGE_S = 1e9
_SLOWEST_RESEND_S = 1
_RETRY_S = 0.2
_STOP_WAIT_S = 0.1
_CHECKPOINT_S = 5
_PRELOAD_ROUNDS = 2
_PREPARE_S = 20
_RELEASE_S = 3
_GIVE_S = 3
_MOST_TIMEOUT_FACTOR = 16
_RECOVERY_PER_ROOM_S = 0.002
_LONGEST_RECOVERY_S = 2


class _Failed(Exception):
    """The actor is gone, or did not do it in time."""


class Handovers:
    def __init__(
        self,
        wiring: Wiring,
        cluster: ClusterState,
        detector: FailureDetector,
        timeline: TimelineWriter,
        mailbox: Mailbox,
        tasks: Tasks,
    ) -> None:
        self._store, self._cluster, self._detector = wiring.store, cluster, detector
        self.timeline, self._mailbox, self.tasks = timeline, mailbox, tasks
        self.opening: dict[str, float] = {}
        """Since when each of these actors has been getting a new shard."""
        self.recovering_until = NEVER
        """Until about then, players wait for a shard's rooms to be loaded and shown again."""

    def open(self, actor: ActorRecord) -> None:
        self.opening[actor.id] = self._cluster.now()
        self._begin(self._open(actor), None, "opening", actor)

    def open_for(self, actor: ActorRecord, use: Callable[[ShardRecord], None]) -> None:
        """A new shard that `use` gets before any new room can."""

        async def steps() -> None:
            use(await self._add_shard(actor))

        self._begin(steps(), None, "opening", actor)

    async def give_rooms(self, giver: ShardRecord, taker: ShardRecord, keep: int) -> RoomsGiven:
        return await self._mailbox.call(subjects.shard(giver.id), GiveRooms(taker.id, keep, giver.epoch), _GIVE_S)

    def recover(self, shard: ShardRecord, actor: ActorRecord) -> None:
        self._expect_recovery(shard)
        self._begin(self._recover(shard, actor), shard, "recovering", actor)

    def move(self, shard: ShardRecord, old: ActorRecord, new: ActorRecord, planned: PlannedMove) -> None:
        self._begin(self._move(shard, old, new, planned), shard, "moving", new)

    def retire(self, actor: ActorRecord, shard: ShardRecord | None) -> None:
        self._begin(self._retire(actor), shard, "retiring", actor)

    def drop(self, shard: ShardRecord) -> None:
        self._begin(self._drop(shard), shard, "retiring", None)

    def _expect_recovery(self, shard: ShardRecord) -> None:
        until = self._cluster.now() + min(shard.rooms * _RECOVERY_PER_ROOM_S, _LONGEST_RECOVERY_S)
        self.recovering_until = max(self.recovering_until, until)

    def _begin(
        self, steps: Coroutine[Any, Any, None], shard: ShardRecord | None, work: ShardWork, actor: ActorRecord | None
    ) -> None:
        """The shard and the actor are spoken for from now until the steps end."""

        async def run() -> None:
            try:
                await steps
            except (_Failed, Refusal, StoreUnavailable) as error:
                log.warning("Gave up %s a shard for now: %r", work, error, extra={"shard": shard and shard.id})
                await asyncio.sleep(_RETRY_S)
            finally:
                if shard is not None:
                    shard.work = None
                if actor is not None:
                    actor.job = None
                self._cluster.changed()

        if shard is not None:
            shard.work = work
        if actor is not None:
            actor.job = "reserved"
        self.tasks.spawn(run())

    async def _open(self, actor: ActorRecord) -> None:
        try:
            await self._add_shard(actor)
        finally:
            del self.opening[actor.id]

    async def _add_shard(self, actor: ActorRecord) -> ShardRecord:
        shard = self._cluster.shard(await self._store.write(add_shard))
        shard.work = "opening"
        try:
            await self._take(shard, actor)
        finally:
            shard.work = None
        return shard

    async def _recover(self, shard: ShardRecord, actor: ActorRecord) -> None:
        ended_by, since = shard.lost or ("actor_died", shard.known_at)
        from_node = shard.node
        # On SQLite a frozen owner may hold the write lock. The take then waits for its end; nothing else need.
        await self._detector.wait_until_stopped(shard.owner_id, _STOP_WAIT_S)
        await self._take(shard, actor)
        self.timeline.note(
            "failover", "restart" if from_node is None else ended_by, **self._facts(shard, from_node, since)
        )

    async def _move(self, shard: ShardRecord, old: ActorRecord, new: ActorRecord, planned: PlannedMove) -> None:
        cluster, from_node = self._cluster, shard.node
        shard.moved_at = cluster.now()
        # What is played during one round is left for the next, and what the last one leaves, players wait for.
        try:
            for _ in range(_PRELOAD_ROUNDS):
                await self._preload(shard, old, new)
        except (_Failed, Refusal):
            if not old.gone.done():
                shard.moves.failed(cluster.now())
            raise
        if cluster.planned_moves.get(shard.id) is not planned or shard.stalled or not cluster.is_fresh(new):
            raise _Failed("the move is no longer wanted, or no longer safe")
        since = cluster.now()
        del cluster.planned_moves[shard.id]
        self._expect_recovery(shard)
        try:
            # Whatever becomes of the release, the take fences the old owner.
            await self._call_until_answered(old, Release, _RELEASE_S)
        except (_Failed, Refusal):
            self._detector.end(old, "move_failed", since=since)
        try:
            await self._take(shard, new)
        finally:
            self._detector.end(old, "moved", since=since)
        shard.moves.reset()
        shard.moved_at, new.cores_used = cluster.now(), old.cores_used
        self.timeline.note("move", planned.cause, **self._facts(shard, from_node, since))

    async def _preload(self, shard: ShardRecord, old: ActorRecord, new: ActorRecord) -> None:
        # It only makes the preload cheaper, and an overloaded shard, which most needs to move, may never finish it.
        with suppress(_Failed):
            await self._call_until_answered(old, Checkpoint, _CHECKPOINT_S, timeout_factor=2, resend_s=_CHECKPOINT_S)
        await self._call_until_answered(
            new, lambda: Preload(shard.id), _PREPARE_S, timeout_factor=4, resend_s=3, needing=old
        )

    async def _retire(self, actor: ActorRecord) -> None:
        with suppress(_Failed):
            await self._call_until_answered(actor, Retire, _RELEASE_S)
            self._detector.end(actor, "retired")

    async def _drop(self, shard: ShardRecord) -> None:
        if await self._store.write(drop_empty_shard, shard.id):
            self._cluster.forget_shard(shard)
        else:
            # Either it is gone already, or it got a room that we had not heard of.
            await self._detector.read_store()
            shard.rooms = max(shard.rooms, 1)

    async def _take(self, shard: ShardRecord, actor: ActorRecord) -> None:
        """Keeps at it while the actor lives, since a take that seems to have failed may have raised the epoch."""
        cluster, epoch = self._cluster, shard.epoch

        def take() -> Take:
            outage_s = _UNKNOWN_OUTAGE_S if shard.served_at == NEVER else cluster.now() - shard.served_at
            clock = None if shard.clock_offset is None else cluster.steady_clock() + shard.clock_offset
            return Take(shard.id, epoch, outage_s, clock, cluster.term)

        actor.job = "taking"
        try:
            # A shard that is slow to load must not get one actor after another killed.
            answer = await self._call_until_answered(
                actor, take, timeout_factor=min(2 << shard.takes.failures, _MOST_TIMEOUT_FACTOR)
            )
        except _Failed:
            if actor.gone.result() != "store_unreachable":
                shard.takes.failed(cluster.now())
            raise
        except Refusal as refusal:
            if refusal.code == "actor_busy":
                actor.claims = actor.claims or shard.id
            elif refusal.code != "epoch_moved":
                shard.takes.failed(cluster.now())
            await self._detector.read_store()
            if shard.owner_id == actor.id and shard.claimed_at == NEVER:
                self._detector.end(actor, "shard_unserved")
            raise
        finally:
            actor.job = "reserved"
        cluster.learn_owner(shard, answer.epoch, actor.id)
        actor.claims = shard.id
        if shard.owner_id == actor.id and not actor.gone.done():
            cluster.note_served(shard, actor, answer.rooms, loading=answer.loading)

    async def _call_until_answered(
        self,
        actor: ActorRecord,
        message: Callable[[], Message[T]],
        within_s: float = float("inf"),
        *,
        timeout_factor: float = 1,
        resend_s: float = 0.25,
        needing: ActorRecord | None = None,
    ) -> T:
        """Repeats a call until any try is answered, while the actor lives and the one it is `needing` does."""
        deadline = self._cluster.now() + within_s
        outcome: asyncio.Future[T | Refusal] = asyncio.get_running_loop().create_future()
        ends: list[asyncio.Future[Any]] = [outcome, actor.gone, (needing or actor).gone]
        tries = Tasks()
        actor.timeout_factor = timeout_factor
        try:
            while self._cluster.now() < deadline and not any(end.done() for end in ends):
                tries.spawn(self._try(actor, message(), outcome))
                await asyncio.wait(ends, timeout=resend_s, return_when=asyncio.FIRST_COMPLETED)
                resend_s = max(resend_s, min(2 * resend_s, _SLOWEST_RESEND_S))
        finally:
            tries.cancel()
            actor.timeout_factor = 1
        if not outcome.done():
            raise _Failed(f"{actor.id} did not {message().kind}")
        actor.heard_at = self._cluster.now()
        if isinstance(answer := outcome.result(), Refusal):
            raise answer
        return answer

    async def _try(self, actor: ActorRecord, message: Message[T], outcome: asyncio.Future[T | Refusal]) -> None:
        answer: T | Refusal
        try:
            answer = await self._mailbox.call(subjects.actor(actor.id), message, _PREPARE_S)
        except NoAnswer:
            return
        except Refusal as refusal:
            if refusal.code == "unavailable":
                return
            answer = refusal
        if not outcome.done():
            outcome.set_result(answer)

    def _facts(self, shard: ShardRecord, from_node: str | None, since: float) -> dict[str, object]:
        return {
            "shard_id": shard.id,
            "from_node": from_node,
            "to_node": shard.node,
            "rooms": shard.rooms,
            "duration_s": round(self._cluster.now() - since, 4),
        }
