"""Commit first, send afterwards. While one batch is written, the next gathers."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from actors.room.live import Route
from cluster import refusals
from cluster.bus import subjects
from cluster.messages.codec import encode
from cluster.messages.envelopes import Delivery, FrameBatch, Mark, pack_frames, split_deliveries
from cluster.recovery import describe_fault
from cluster.runtime.gathering import Gathering
from cluster.runtime.metrics import Durations, observe
from cluster.store.db.database import StoreRejected, StoreUnavailable
from cluster.store.rooms.admission import Admission, Outcome, Overtaken
from cluster.store.rooms.commit import Changes, commit
from cluster.store.rooms.isolating import failing_parts
from cluster.store.rooms.shards import Fenced, check_epoch
from cluster.wiring import Wiring
from engine.words import Refusal

log = logging.getLogger(__name__)

_MOST_QUEUED_FRAMES = 30_000
_TICK_S = 0.012
"""Shorter than a gateway's, so that what one gateway has gathered seldom waits again."""
_FULL_BATCH = 300
_RACES_TO_LOSE = 20


class CommitRejected(Exception):
    """A commit failed, and not through an outage. `parts` has the error of each part that fails when tried alone."""

    def __init__(self, error: Exception, parts: dict[str, str]) -> None:
        super().__init__(f"a commit failed with {describe_fault(error)}")
        self.parts = parts


@dataclass
class _Batch:
    changes: Changes = field(default_factory=Changes)
    deliveries: defaultdict[str, list[Delivery]] = field(default_factory=lambda: defaultdict(list))
    messages: list[tuple[str, bytes]] = field(default_factory=list)
    on_outcome: list[Callable[[Outcome | Refusal], None]] = field(default_factory=list)
    on_sent: list[Callable[[], None]] = field(default_factory=list)
    frames: int = 0
    waiters: list[asyncio.Future[None]] = field(default_factory=list)


class Committer:
    def __init__(
        self,
        wiring: Wiring,
        shard_id: int,
        epoch: int,
        last_batch: int,
        commits: Durations,
        on_commit: Callable[[Changes, float], None],
    ) -> None:
        self._wiring, self._shard_id, self.epoch = wiring, shard_id, epoch
        self._commits, self._on_commit = commits, on_commit
        self._loop = asyncio.get_running_loop()
        self._open = self._writing = _Batch()
        self._writing_since: float | None = None
        self._work, self._gathering = asyncio.Event(), Gathering(_TICK_S)
        self._numbers: dict[str, int] = {}
        self._stopped = False
        self.batch = last_batch + 1
        """The number that the gathering batch will have."""

    @property
    def writing_s(self) -> float:
        return 0 if self._writing_since is None else self._loop.time() - self._writing_since

    @property
    def gateway_ids(self) -> Iterable[str]:
        """Those that it has sent frames to."""
        return self._numbers.keys()

    @property
    def full(self) -> bool:
        return self._open.frames > _MOST_QUEUED_FRAMES

    @property
    def admissions(self) -> int:
        """In the gathering batch."""
        return len(self._open.changes.admissions)

    def changes(self) -> Changes:
        """The gathering batch, to add to at once."""
        self._work.set()
        return self._open.changes

    def send(self, route: Route, room_id: str, mark: Mark, frame: bytes = b"", ack: str | None = None) -> None:
        self._work.set()
        label = route.player_id, route.connection, room_id, ack, mark
        self._open.deliveries[route.gateway_id].append((label, frame))
        self._open.frames += 1

    def publish(self, subject: str, message: object) -> None:
        """For anyone but a seat. Like a frame, it leaves once all that is queued is on disk."""
        self._work.set()
        self._open.messages.append((subject, encode(message)))

    def admit(
        self, admission: Admission, on_outcome: Callable[[Outcome | Refusal], None], on_sent: Callable[[], None]
    ) -> None:
        """What `on_outcome` sends leaves at once, so it may show only what is committed. `on_sent` comes after that."""
        self.changes().admissions.append(admission)
        self._open.on_outcome.append(on_outcome)
        self._open.on_sent.append(on_sent)

    async def committed(self) -> None:
        """Wait until all that is queued now is on disk. Raises `unavailable` if this owner cannot tell."""
        if self._stopped:
            raise refusals.unavailable()
        self._work.set()
        waiter = self._loop.create_future()
        self._open.waiters.append(waiter)
        await waiter

    async def run(self) -> Exception:
        """Until a commit fails. Memory is then ahead of the store, and must be thrown away."""
        try:
            while True:
                await self._work.wait()
                if (wait_s := self._gathering.until - self._loop.time()) > 0 and self._open.frames < _FULL_BATCH:
                    await asyncio.sleep(wait_s)
                self._work.clear()
                await self._commit_one()
        except (Fenced, StoreUnavailable, CommitRejected) as error:
            return error
        except Exception as error:
            log.exception("A commit failed", extra={"shard": self._shard_id})
            return CommitRejected(error, {})

    def stop(self) -> None:
        self._stopped = True
        for waiter in (*self._writing.waiters, *self._open.waiters):
            if not waiter.done():
                waiter.set_exception(refusals.unavailable())

    def repeat_numbers(self, is_alive: Callable[[str], bool]) -> None:
        for gateway_id, number in self._numbers.items():
            if is_alive(gateway_id):
                self._publish(gateway_id, number, [])

    def skip_numbers(self) -> None:
        """Gateways see a gap, and so resend whatever this shard missed while it was off the bus."""
        for gateway_id in self._numbers:
            self._numbers[gateway_id] += 1

    async def _commit_one(self) -> None:
        batch = self._writing = self._open
        self._open = _Batch()
        store, outcomes = self._wiring.store, []
        self._writing_since = self._loop.time()
        if batch.changes.entries:
            self._gathering.left(self._writing_since, (entry.room_id for entry in batch.changes.entries))
        if batch.changes:
            self.batch += 1
            outcomes = await self._write(self.batch - 1, batch.changes)
            observe(self._commits, self.writing_s)
        else:
            await store.read(check_epoch, self._shard_id, self.epoch)
        took_s, self._writing_since = self.writing_s, None
        if outcomes:
            self._show_outcomes(batch, outcomes)
        self._deliver(batch.deliveries)
        for subject, payload in batch.messages:
            self._wiring.bus.publish(subject, payload)
        for on_sent in batch.on_sent:
            on_sent()
        for waiter in batch.waiters:
            if not waiter.done():
                waiter.set_result(None)
        self._writing = self._open
        self._on_commit(batch.changes, took_s)

    def _show_outcomes(self, batch: _Batch, outcomes: list[Outcome | Refusal]) -> None:
        """Their frames leave with the committed batch. In the next, they would cost a round trip to check the epoch."""
        gathering, had_work = self._open, self._work.is_set()
        self._open = replace(gathering, deliveries=batch.deliveries, messages=batch.messages)
        try:
            for on_outcome, outcome in zip(batch.on_outcome, outcomes, strict=True):
                on_outcome(outcome)
        finally:
            self._open = gathering
        if not (had_work or gathering.changes):
            self._work.clear()

    async def _write(self, batch: int, changes: Changes) -> list[Outcome | Refusal]:
        store = self._wiring.store
        try:
            for _ in range(_RACES_TO_LOSE):
                with suppress(Overtaken):
                    return await store.write(commit, self._shard_id, self.epoch, batch, changes)
            return await store.write(commit, self._shard_id, self.epoch, batch, changes)
        except Exception as error:
            if isinstance(error, Fenced | StoreUnavailable) and not isinstance(error, StoreRejected):
                raise
            log.exception("A commit failed", extra={"shard": self._shard_id})
            failed = await store.write(failing_parts, self._shard_id, self.epoch, batch, changes)
            raise CommitRejected(error, {name: type(why).__name__ for name, why in failed.items()}) from None

    def _deliver(self, by_gateway: dict[str, list[Delivery]]) -> None:
        for gateway_id, deliveries in by_gateway.items():
            for run in split_deliveries(deliveries):
                number = self._numbers[gateway_id] = self._numbers.get(gateway_id, 0) + 1
                self._publish(gateway_id, number, run)

    def _publish(self, gateway_id: str, number: int, deliveries: list[Delivery]) -> None:
        payload = pack_frames(FrameBatch(self._shard_id, self.epoch, number, deliveries))
        self._wiring.bus.publish(subjects.gateway_frames(gateway_id), payload)
