"""A process that runs supervisors while it holds their leases, and otherwise stands by.

The store says who holds a lease, and the bus says whether the holder lives. So a lease needs no renewing and no wall
clock, and nobody can take it while the store or the bus is away.
"""

import asyncio
import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NotRequired, Protocol

from typing_extensions import TypedDict

from actors.supervisors.lease import Lease
from cluster.bus import subjects
from cluster.bus.listening import ListeningSpan
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, CandidateHeartbeat
from cluster.runtime.tasks import Tasks, Wakeup
from cluster.store import leases
from cluster.store.db.database import StoreUnavailable
from cluster.wiring import Wiring

log = logging.getLogger(__name__)

PROBATION_S = 5
"""How long a candidate must hear the bus and reach the store before it replaces a holder that is alive."""
STALLED_AFTER_S = 5

_NEVER = float("-inf")
_HURRIED_BEAT_S = 0.1
_CONFIRM_EVERY_S = 2
_LOOK_EVERY_S = 1
_RETRY_S = 0.2


class Supervisor(Protocol):
    def start(self) -> None: ...

    def stop(self) -> None: ...


class Program(Protocol):
    def stand_by(self, wiring: Wiring) -> None:
        """Begin to keep whatever will let the supervisor act at once."""

    def build(self, lease: Lease, listening: ListeningSpan) -> Supervisor: ...

    def stop(self) -> None:
        """Ends the standing by."""


class _SupervisorSign(TypedDict):
    name: str
    leased: NotRequired[bool]


@dataclass
class _Post:
    """One supervisor's place, as this candidate sees it."""

    name: str
    program: Program
    is_owed: bool
    """To a candidate on the head that has just started: whoever holds it is its predecessor, or stands in for it."""
    lease: Lease | None = None
    term: int = 0
    heard_at: float = _NEVER
    """When its holder was last heard."""
    is_wanted: bool = False
    """Its holder lives, but this candidate would do better."""
    fit_since: float | None = None
    wakeup: Wakeup = field(default_factory=Wakeup)


class Candidate:
    """Those on the head are preferred, because they always belong to the Ray that can start actors."""

    def __init__(self, wiring: Wiring, programs: Mapping[str, Program], node_id: str, *, on_head: bool) -> None:
        self._wiring, self._node_id, self._on_head = wiring, node_id, on_head
        self._id = wiring.random_hex(16)
        self._now = asyncio.get_running_loop().time
        self._tasks, self._mailbox = Tasks(), Mailbox(wiring)
        self._posts = {name: _Post(name, program, on_head) for name, program in programs.items()}
        # Sooner than actors count as dead, so that a failover need not wait for a new supervisor as well.
        self._silence_s = max(0.75 * wiring.settings.dead_after_s, 2.5 * HEARTBEAT_INTERVAL_S)
        self._listening = self._new_span()
        self._echo_sent_at = self._heard_since = _NEVER
        self.leading: dict[str, Supervisor] = {}

    def start(self) -> None:
        self._mailbox.listen(subjects.CANDIDATES, CandidateHeartbeat, self._hear)
        if not self._on_head:
            self._mailbox.listen(subjects.SUPERVISOR_HEARTBEATS, _SupervisorSign, self._hear_supervisor)
        self._wiring.bus.on_reconnect(self._reconnected)
        self._tasks.every(0, self._beat)
        for post in self._posts.values():
            post.program.stand_by(self._wiring)
            self._tasks.every(0, partial(self._mind, post))

    def stop(self) -> None:
        self._tasks.cancel()
        self._mailbox.close()
        for post in self._posts.values():
            self._step_down(post)
            post.program.stop()

    async def _beat(self) -> None:
        self._send_heartbeat()
        # Silence is judged when this heartbeat comes back, so it is sent more often while a holder is late.
        late_s = self._silence_s - HEARTBEAT_INTERVAL_S
        is_late = any(post.lease is None and self._now() - post.heard_at > late_s for post in self._posts.values())
        await asyncio.sleep(_HURRIED_BEAT_S if is_late else HEARTBEAT_INTERVAL_S)

    def _send_heartbeat(self) -> None:
        now, held = self._now(), [post.lease for post in self._posts.values() if post.lease is not None]
        heartbeat = CandidateHeartbeat(
            id=self._id,
            node=self._node_id,
            pid=os.getpid(),
            on_head=self._on_head,
            names=list(self._posts),
            terms={lease.name: lease.term for lease in held},
            stalled=any(now - lease.confirmed_at > STALLED_AFTER_S for lease in held),
            sent_at=now,
        )
        self._mailbox.publish(subjects.CANDIDATES, heartbeat)

    def _hear(self, beat: CandidateHeartbeat) -> None:
        if beat["id"] == self._id:
            self._hear_echo(beat["sent_at"])
            return
        for name, term in beat["terms"].items():
            if (post := self._posts.get(name)) is not None and term >= post.term:
                self._note_holder(post, is_wanted=beat["stalled"] or (self._on_head and not beat["on_head"]))
                post.term = term

    def _hear_supervisor(self, sign: _SupervisorSign) -> None:
        """An older release's supervisor knows of no lease, so it is left to work alone."""
        if not sign.get("leased") and (post := self._posts.get(sign["name"])) is not None:
            self._note_holder(post, is_wanted=False)

    def _note_holder(self, post: _Post, *, is_wanted: bool) -> None:
        self._give_up(post)
        post.heard_at, post.is_wanted = self._now(), is_wanted

    def _hear_echo(self, sent_at: float) -> None:
        if self._unmissed_since() is None:
            self._heard_since = self._now()
        self._echo_sent_at = max(self._echo_sent_at, sent_at)
        self._listening.heard()
        for post in self._posts.values():
            if self._is_vacant(post) if post.lease is None else not post.lease.is_sure:
                post.wakeup.set()

    def _unmissed_since(self) -> float | None:
        return self._heard_since if self._now() - self._echo_sent_at < self._silence_s else None

    def _is_vacant(self, post: _Post) -> bool:
        if post.is_owed:
            return self._unmissed_since() is not None
        # After a break in the bus, the holder may take longer than we did to connect again.
        has_listened = self._listening.unbroken_s > 2 * self._silence_s
        return has_listened and self._echo_sent_at - post.heard_at > self._silence_s

    async def _mind(self, post: _Post) -> None:
        await post.wakeup.wait(_LOOK_EVERY_S if post.lease is None else _CONFIRM_EVERY_S)
        try:
            if (lease := post.lease) is not None:
                if not await lease.confirm():
                    self._give_up(post)
            elif self._is_vacant(post) or await self._has_proved_fit(post):
                await self._claim(post)
        except StoreUnavailable:
            post.fit_since = None
            await asyncio.sleep(_RETRY_S)

    async def _has_proved_fit(self, post: _Post) -> bool:
        began_at = self._now()
        if post.is_wanted:
            await self._wiring.store.read(leases.holding, post.name)
        now = self._now()
        # A read that hung shows that the store was away for the holder too.
        if not post.is_wanted or now - began_at > _LOOK_EVERY_S:
            post.fit_since = None
            return False
        if post.fit_since is None:
            post.fit_since = now
        return min(now - post.fit_since, self._listening.unbroken_s) >= PROBATION_S

    async def _claim(self, post: _Post) -> None:
        began_at, seen_term = self._now(), None if post.is_owed else post.term
        post.term, is_ours = await self._wiring.store.write(leases.claim, post.name, self._id, seen_term)
        post.heard_at, post.fit_since, post.is_owed, post.is_wanted = self._now(), None, False, False
        if not is_ours:
            return
        log.info("Leading as the %s supervisor, in term %d", post.name, post.term, extra={"node": self._node_id})
        lease = post.lease = Lease(self._wiring, post.name, post.term, self._unmissed_since)
        lease.confirmed_at = began_at
        self._send_heartbeat()
        supervisor = self.leading[post.name] = post.program.build(lease, self._listening)
        post.program.stop()
        supervisor.start()

    def _give_up(self, post: _Post) -> None:
        if post.lease is not None:
            log.info("Another process is the %s supervisor now; standing by", post.name, extra={"node": self._node_id})
            self._step_down(post)
            post.heard_at = self._now()
            post.program.stand_by(self._wiring)

    def _step_down(self, post: _Post) -> None:
        if post.lease is not None:
            post.lease.is_lost, post.lease = True, None
            self.leading.pop(post.name).stop()

    def _new_span(self) -> ListeningSpan:
        return ListeningSpan(max(self._wiring.settings.dead_after_s / 2, 2 * HEARTBEAT_INTERVAL_S))

    def _reconnected(self) -> None:
        self._listening = self._new_span()
        for post in self._posts.values():
            if post.lease is not None:
                post.lease.bus.reconnected()
        if self._tasks:
            self._send_heartbeat()
