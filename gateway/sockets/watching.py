"""Spectators (观战). A gateway keeps naming its own to the room, and each answer makes up for a lost frame."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from orjson import dumps
from sqlalchemy import Connection

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.shard import PublicFrame, WatchRoom
from cluster.runtime.tasks import Tasks, Wakeup
from cluster.store.clubs.access import membership
from cluster.store.clubs.refusals import club_refusal
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms import listing, spectating
from cluster.wiring import Wiring
from engine.room.commands import Watch
from engine.room.frames import error_frame, with_ack
from engine.room.refusals import refusal
from engine.room.texts import read_code
from engine.words import Refusal
from gateway.limits import Limits
from gateway.sockets.session import Session

_RENEW_EVERY_S = 2
_BETWEEN_RENEWALS_S = 0.1
_CALL_S = 2
_LAST_FRAME_S = 0.5
"""The store may show that a room has closed before its last frame arrives."""


@dataclass(eq=False)
class _Spectator:
    ack: str | None
    """The id of its `watch`, until the room has admitted it."""
    table: "_Table | None" = None
    place: tuple[int, int] = (0, 0)


@dataclass(eq=False)
class _Table:
    room_id: str
    code: str
    spectators: dict[Session, _Spectator] = field(default_factory=dict)
    latest: PublicFrame | None = None
    wakeup: Wakeup = field(default_factory=Wakeup)


class Watching:
    def __init__(self, wiring: Wiring, mailbox: Mailbox, tasks: Tasks, limits: Limits, gateway_id: str) -> None:
        self._store, self._mailbox, self._tasks, self._limits = wiring.store, mailbox, tasks, limits
        self._gateway_id = gateway_id
        self._tables: dict[str, _Table] = {}
        self._spectators: dict[Session, _Spectator] = {}

    def follow(self, session: Session, command: Watch) -> None:
        if (earlier := self._spectators.get(session)) is not None and earlier.ack == command.id:
            return
        self.leave(session)
        if command.room is None:
            session.wire.send(dumps({"t": "watch_ended", "room": None, "ack": command.id}))
        elif session.seating is not None:
            session.wire.send(error_frame(refusal("already_seated"), command.id))
        else:
            spectator = self._spectators[session] = _Spectator(command.id)
            self._tasks.spawn(self._find_table(session, spectator, read_code(command.room, 6)))

    def seated(self, session: Session) -> None:
        if (spectator := self._spectators.get(session)) is not None:
            self._end(session, spectator, refusal("already_seated"))

    def leave(self, session: Session) -> None:
        if (spectator := self._spectators.pop(session, None)) is None:
            return
        if spectator.table is not None:
            del spectator.table.spectators[session]
            spectator.table.wakeup.set()
        if spectator.ack is not None:
            session.wire.send(error_frame(refusal("stale"), spectator.ack))

    async def _find_table(self, session: Session, spectator: _Spectator, code: str) -> None:
        try:
            with self._limits.guessing(session.player_id):
                room_id = await self._store.read(_room_to_watch, code, session.player_id)
        except (Refusal, StoreUnavailable) as why:
            self._end(session, spectator, why if isinstance(why, Refusal) else refusals.unavailable())
            return
        if self._spectators.get(session) is spectator:
            table = spectator.table = self._tables.get(room_id) or self._open(room_id, code)
            table.spectators[session] = spectator
            table.wakeup.set()

    def _open(self, room_id: str, code: str) -> _Table:
        table = self._tables[room_id] = _Table(room_id, code)
        self._mailbox.listen(subjects.spectators(room_id), PublicFrame, lambda shown: self._show(table, shown))
        self._tasks.spawn(self._keep(table))
        return table

    async def _keep(self, table: _Table) -> None:
        """The last renewal names nobody, which tells the table at once."""
        try:
            while True:
                asked = dict(table.spectators)
                with suppress(NoAnswer, StoreUnavailable):
                    await self._renew(table, asked)
                if not asked and not table.spectators:
                    return
                await asyncio.sleep(_BETWEEN_RENEWALS_S)
                await table.wakeup.wait(_RENEW_EVERY_S if table.spectators else 0)
        finally:
            del self._tables[table.room_id]
            self._mailbox.stop_listening(subjects.spectators(table.room_id))

    async def _renew(self, table: _Table, asked: dict[Session, _Spectator]) -> None:
        try:
            allowed = await self._store.read(spectating.allowed, table.room_id, [each.player_id for each in asked])
            names = {each.player_id: allowed.names[each.player_id] for each in asked if each.player_id in allowed.names}
            message = WatchRoom(table.room_id, self._gateway_id, names)
            watched = await self._mailbox.call(subjects.shard(allowed.shard_id), message, _CALL_S)
        except Refusal as why:
            if why.code == "room_moved":
                table.wakeup.set()
            elif why.code != "unavailable":
                await asyncio.sleep(_LAST_FRAME_S)
                for session, spectator in asked.items():
                    self._end(session, spectator, why)
            return
        for session, spectator in asked.items():
            if session.player_id not in watched.admitted:
                why_not = refusal("spectators_full") if session.player_id in names else club_refusal("not_member")
                self._end(session, spectator, why_not)
            elif spectator.ack is not None and self._spectators.get(session) is spectator:
                session.wire.send(with_ack(watched.shown.frame.encode(), spectator.ack))
                spectator.ack, spectator.place = None, watched.shown.place
        self._show(table, watched.shown)

    def _show(self, table: _Table, shown: PublicFrame) -> None:
        if table.latest is None or shown.place > table.latest.place:
            table.latest = shown
        latest, frame = table.latest, table.latest.frame.encode()
        for session, spectator in list(table.spectators.items()):
            if spectator.ack is None and spectator.place < latest.place:
                spectator.place = latest.place
                session.wire.send(frame)
                if latest.is_last:
                    self.leave(session)

    def _end(self, session: Session, spectator: _Spectator, why: Refusal) -> None:
        if self._spectators.get(session) is not spectator:
            return
        ack, spectator.ack = spectator.ack, None
        self.leave(session)
        if ack is not None or spectator.table is None:
            session.wire.send(error_frame(why, ack))
        else:
            session.wire.send(dumps({"t": "watch_ended", "room": spectator.table.code, **why.json()}))


def _room_to_watch(db: Connection, code: str, player_id: str) -> str:
    room = listing.open_room(db, code)
    if room["club_id"] is not None:
        membership(db, room["club_id"], player_id).must_be("member")
    if not room["spectators"]:
        raise refusal("spectators_off")
    return str(room["id"])
