"""Commands to shards and frames back. The bus loses messages, so this asks again until it has an answer."""

import asyncio
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from cluster.bus import Bus, subjects
from cluster.messages.envelopes import (
    CommandBatch,
    Envelope,
    Mark,
    pack_commands,
    unpack_frames,
    unpack_new_shard,
    unstamp_exit,
)
from cluster.messages.heartbeats import ActorHeartbeat
from cluster.runtime.gathering import Gathering
from cluster.runtime.metrics import no_durations, observe
from engine.room.commands import Attach, Command, PlayerCommand
from gateway.sockets.session import Pending, Seating, Session

_RESEND_AFTER_S = (1, 2, 4, 6)
_SILENT_S = 5
_ATTACH_CHECK_S = 0.01
_MOST_ATTACH_CHECKS = 50
_TABLES_A_STEP = 40
_TICK_S = 0.02
_FULL_BATCH = 100
_LONGEST_GATHERING_S = 0.1
_PAUSED = b'{"t":"notice","code":"paused"}'
_RESUMED = b'{"t":"notice","code":"resumed"}'

_Tables = dict[Seating | None, list[Session]]


@dataclass
class _Link:
    shard_id: int
    epoch: int
    doubted_at: float
    """Each heartbeat puts this off. A shard that stays silent may have given its rooms away and ended."""
    number: int = 0
    stalled: bool = False
    sessions: dict[str, Session] = field(default_factory=dict)
    unattached: _Tables = field(default_factory=dict)
    """Tables that have yet to ask for their views, since the shard has a new owner or a message was lost."""
    outgoing: list[Envelope] = field(default_factory=list)
    flush: asyncio.Handle | None = None
    gathering: Gathering = field(default_factory=lambda: Gathering(_TICK_S))
    busy_until: float = 0
    """The shard has yet to answer the last message, and the next waits for that until this time."""
    answered_at: float = float("-inf")
    answered_up_to: float = 0
    """When the latest of the commands that it has answered arrived here."""


class Router:
    def __init__(self, bus: Bus, gateway_id: str, sessions: dict[str, Session], recheck: Callable[[Session], None]):
        """`recheck` looks a session up in the store."""
        self._bus, self._gateway_id, self._sessions, self._recheck = bus, gateway_id, sessions, recheck
        self._loop = asyncio.get_running_loop()
        self._links: dict[int, _Link] = {}
        self._waiting: dict[Session, None] = {}
        self.commands = no_durations()

    def bind(self, session: Session, seating: Seating, epoch: int) -> None:
        self.unbind(session)
        self._link(session, seating, epoch)

    def follow_room(self, session: Session, seating: Seating, shard_id: int, epoch: int) -> None:
        """Its room has gone to this shard."""
        session.seating_changes += 1
        self._unlink(session, seating)
        self._link(session, seating._replace(shard_id=shard_id), epoch)

    def unbind(self, session: Session) -> None:
        session.seating_changes += 1
        if session.seating is not None:
            self._unlink(session, session.seating)
            session.seating = session.position = None
            session.wants_view = False
            self._heard_back(session)

    def forget_shards_but(self, served: Container[int]) -> None:
        self._links = {key: link for key, link in self._links.items() if link.sessions or key in served}

    def forget(self, session: Session) -> None:
        self.unbind(session)
        self._waiting.pop(session, None)

    def submit(self, session: Session, command: PlayerCommand) -> None:
        if session.seating is not None and (unattached := self._links[session.seating.shard_id].unattached):
            self.resync(unattached.pop(session.seating, ()))
        now = self._loop.time()
        if (pending := session.pending.get(command.id)) is None:
            session.serial += 1
            pending = session.pending[command.id] = Pending(command, session.serial, now)
        self._wait_for_answer(session, now)
        if session.seating is None:
            self._recheck(session)
        else:
            self._forward(session, session.seating, pending.command, pending.serial)

    def answer(self, session: Session, command_id: str, frame: bytes) -> None:
        """For an answer that does not come from the shard."""
        del session.pending[command_id]
        session.wire.send(frame)
        self._heard_back(session)

    def resync(self, sessions: Iterable[Session]) -> None:
        now = self._loop.time()
        for session in sessions:
            if session.seating is not None:
                session.wants_view = True
                self._wait_for_answer(session, now)
                self._send_again(session, session.seating)

    def resend_overdue(self) -> None:
        now = self._loop.time()
        for session in [session for session in self._waiting if session.resend_at <= now]:
            if self._is_queued(session, now):
                continue
            session.resends += 1
            session.resend_at = now + _RESEND_AFTER_S[min(session.resends, len(_RESEND_AFTER_S) - 1)]
            if session.resends > 1:
                self._set_paused(session, True)
            if session.seating is not None:
                self._send_again(session, session.seating)
            if session.seating is None or session.resends > 2:
                self._recheck(session)
        for link in self._links.values():
            if link.doubted_at <= now:
                link.doubted_at = now + _SILENT_S
                for session in link.sessions.values():
                    self._recheck(session)

    def heard_actor(self, beat: ActorHeartbeat) -> None:
        if (shard := beat["shard"]) is None or (link := self._links.get(shard["id"])) is None:
            return
        self._learn_epoch(link, shard["epoch"])
        link.doubted_at = self._loop.time() + _SILENT_S
        if shard["epoch"] == link.epoch and link.stalled != (shard["stalled"] is not None):
            link.stalled = not link.stalled
            for session in link.sessions.values():
                self._set_paused(session, link.stalled)

    def receive(self, payload: bytes) -> None:
        shard_id, epoch, number, deliveries = unpack_frames(payload)
        link = self._links.get(shard_id)
        if link is None or epoch < link.epoch:
            return
        if epoch > link.epoch:
            self._learn_epoch(link, epoch)
        if number <= link.number:
            return
        lost_some, link.number = number > link.number + bool(deliveries), number
        if deliveries:
            self._stop_gathering(link)
        now = self._loop.time()
        for (player_id, connection, room_id, ack, mark), frame in deliveries:
            session = self._sessions.get(player_id)
            if session is None or session.connection != connection:
                continue
            seating = session.seating
            if seating is None or seating.room_id != room_id or seating.shard_id != shard_id:
                self._recheck(session)
                continue
            if mark >= Mark.NOT_SEATED:
                if mark == Mark.MOVED:
                    self.follow_room(session, seating, *unpack_new_shard(frame))
                else:
                    self._recheck(session)
                continue
            if ack is not None:
                if answered := session.pending.pop(ack, None):
                    observe(self.commands, now - answered.arrived_at)
                    link.answered_at, link.answered_up_to = now, max(link.answered_up_to, answered.arrived_at)
                elif mark == Mark.OTHER:
                    continue
            if mark == Mark.EXIT:
                self._send_exit(session, *unstamp_exit(frame))
            else:
                session.wire.send(frame)
            if mark == Mark.STATE:
                session.wants_view = session.paused = False
            if session in self._waiting:
                self._heard_back(session)
        if lost_some:
            self._attach_again(link)

    def reconnected(self) -> None:
        for link in self._links.values():
            self._attach_again(link)

    def _is_queued(self, session: Session, now: float) -> bool:
        """The shard is working through older commands. Sending this one again would only put it further behind."""
        link = None if session.seating is None else self._links[session.seating.shard_id]
        if link is None or now - link.answered_at > _RESEND_AFTER_S[0]:
            return False
        return session.waiting_since > link.answered_up_to

    def _link(self, session: Session, seating: Seating, epoch: int) -> None:
        if (link := self._links.get(seating.shard_id)) is None:
            link = self._links[seating.shard_id] = _Link(seating.shard_id, epoch, self._loop.time() + _SILENT_S)
        self._learn_epoch(link, epoch)
        session.seating = seating
        link.sessions[session.player_id] = session
        self.resync([session])

    def _unlink(self, session: Session, seating: Seating) -> None:
        link = self._links[seating.shard_id]
        del link.sessions[session.player_id]
        if session in (table := link.unattached.get(seating, [])):
            table.remove(session)

    def _send_exit(self, session: Session, at: float, frame: bytes) -> None:
        session.wire.ping()
        session.wire.send(frame)
        self.unbind(session)
        session.told_exit_at, session.unconfirmed_exit = at, True
        session.wire.confirm()
        if session.pending:
            self._recheck(session)

    def _learn_epoch(self, link: _Link, epoch: int) -> None:
        if epoch > link.epoch:
            link.epoch, link.number, link.stalled = epoch, 0, False
            self._stop_gathering(link)
            waiting = self._list_tables(link)
            self._loop.call_later(_ATTACH_CHECK_S, self._attach_some, link, link.unattached, waiting)

    def _attach_again(self, link: _Link) -> None:
        """All views at once could overflow the shard's outbox, and so lose further messages without end."""
        self._list_tables(link)
        self._attach_some(link, link.unattached, ())

    def _list_tables(self, link: _Link) -> list[Session]:
        """Those that wait for an answer are asked for at once, and returned. Those that were listed stay ahead."""
        link.unattached = {seating: [] for seating in link.unattached}
        for session in link.sessions.values():
            link.unattached.setdefault(session.seating, []).append(session)
        waiting = [session for session in link.sessions.values() if session.pending]
        for session in waiting:
            self.resync(link.unattached.pop(session.seating, ()))
        return waiting

    def _attach_some(self, link: _Link, tables: _Tables, asked: Sequence[Session], checks: int = 0) -> None:
        """A few at a time, each once the last have their views, so that no move waits behind those of a whole shard."""
        if link.unattached is not tables or not tables:
            return
        if checks >= _MOST_ATTACH_CHECKS or not any(session.wants_view for session in asked):
            some = [tables.pop(seating) for seating in list(islice(tables, _TABLES_A_STEP))]
            asked, checks = [session for table in some for session in table], 0
            self.resync(asked)
        self._loop.call_later(_ATTACH_CHECK_S, self._attach_some, link, tables, asked, checks + 1)

    def _wait_for_answer(self, session: Session, now: float) -> None:
        if session not in self._waiting:
            self._waiting[session] = None
            session.waiting_since, session.resends, session.resend_at = now, 0, now + _RESEND_AFTER_S[0]

    def _heard_back(self, session: Session) -> None:
        if not session.pending and not session.wants_view:
            self._waiting.pop(session, None)
            self._set_paused(session, False)

    @staticmethod
    def _set_paused(session: Session, paused: bool) -> None:
        if session.paused != paused:
            session.paused = paused
            session.wire.send(_PAUSED if paused else _RESUMED)

    def _send_again(self, session: Session, seating: Seating) -> None:
        if session.wants_view:
            self._forward(session, seating, Attach(network=session.network, position=session.position), 0)
        for pending in session.pending.values():
            self._forward(session, seating, pending.command, pending.serial)

    def _forward(self, session: Session, seating: Seating, command: Command, serial: int) -> None:
        """A message and its commit cost more than a move does, so commands gather while their shard is at work."""
        link = self._links[seating.shard_id]
        link.outgoing.append((seating.room_id, session.player_id, session.connection, serial, command))
        if link.flush is None or len(link.outgoing) == _FULL_BATCH:
            self._plan_flush(link)

    def _plan_flush(self, link: _Link) -> None:
        if link.flush is not None:
            link.flush.cancel()
        at = link.busy_until if len(link.outgoing) >= _FULL_BATCH else max(link.busy_until, link.gathering.until)
        link.flush = self._loop.call_at(max(at, self._loop.time()), self._flush, link)

    def _stop_gathering(self, link: _Link) -> None:
        link.busy_until = 0
        if link.flush is not None:
            self._plan_flush(link)

    def _flush(self, link: _Link) -> None:
        envelopes, link.outgoing, link.flush = link.outgoing, [], None
        now = self._loop.time()
        link.busy_until = now + _LONGEST_GATHERING_S
        link.gathering.left(now, (room_id for room_id, *_ in envelopes))
        for payload in pack_commands(CommandBatch(self._gateway_id, link.epoch, envelopes)):
            self._bus.publish(subjects.shard_commands(link.shard_id), payload)
