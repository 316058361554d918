"""One club's hall on one gateway: a copy of what the store says, sent whole at first and then as changes."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from orjson import dumps
from sqlalchemy import Connection

from cluster.messages.gateway import ClubChanged
from cluster.runtime.tasks import Wakeup
from cluster.store.clubs import hall
from cluster.store.clubs.access import MANAGERS
from cluster.store.clubs.refusals import club_refusal
from cluster.store.db.database import StoreUnavailable
from cluster.wiring import Wiring
from engine.game import Json
from engine.words import Refusal
from gateway.live import LiveCopy
from gateway.sockets.session import Session

_BETWEEN_PUSHES_S = 0.3
_READ_ALL_EVERY_S = 10
"""Word of a change may be lost."""
_ROWS_PER_S = 2000
_MOST_NAMED = 500
_SOCKETS_AT_ONCE = 8
_BREATH_S = 0.001


class Standing(NamedTuple):
    role: str
    suspended: bool


class _Reading(NamedTuple):
    facts: hall.Facts
    tables: dict[str, Json]
    members: dict[str, hall.Member]


class Rereads:
    """The halls of one gateway take turns to read everything again, so that more halls are no more work a second."""

    def __init__(self) -> None:
        self._clock, self._free_at = asyncio.get_running_loop().time, 0.0

    def book(self, rows: int) -> float:
        """The time at which to read about so many rows."""
        at = max(self._clock() + _READ_ALL_EVERY_S, self._free_at)
        self._free_at = at + rows / _ROWS_PER_S
        return at


class Hall:
    def __init__(self, wiring: Wiring, club_id: str, settings: LiveCopy, live_gateways: Callable[[], set[str]]) -> None:
        self._wiring, self._club_id, self._settings, self._live_gateways = wiring, club_id, settings, live_gateways
        self._facts = hall.Facts({}, {})
        self._tables: dict[str, Json] = {}
        self._members: dict[str, hall.Member] = {}
        self._online: dict[str, str] = {}
        self._live: set[str] = set()
        self._changed_rooms: set[str] = set()
        self._changed_players: set[str] = set()
        self._wakeup = Wakeup()
        self.viewers: dict[Session, Standing] = {}
        self.loaded = asyncio.Event()
        self.gone: Refusal | None = None

    def changed(self, change: ClubChanged) -> None:
        self._changed_rooms.update(change.rooms)
        self._changed_players.update(change.players)
        self._wakeup.set()

    def enter(self, session: Session, standing: Standing, ack: str) -> None:
        self.viewers[session] = standing
        self._send_whole(session, {"ack": ack})
        # Word of a change to that standing may have come and gone since it was read.
        self.changed(ClubChanged(players=[session.player_id]))

    async def run(self, rereads: Rereads) -> None:
        """Until the club is closed, or nobody here looks at it."""
        loop, read_all_at = asyncio.get_running_loop(), 0.0
        while True:
            is_due = loop.time() >= read_all_at
            if is_due and self.loaded.is_set() and not self.viewers:
                return
            reads_all = is_due or len(self._changed_rooms) + len(self._changed_players) > _MOST_NAMED
            try:
                await self._step(reads_all)
                if is_due:
                    read_all_at = rereads.book(len(self._members) + len(self._tables))
            except StoreUnavailable:
                read_all_at = 0
            except Refusal as closed:
                self.close(closed)
                return
            await asyncio.sleep(_BETWEEN_PUSHES_S)
            await self._wakeup.wait(read_all_at - loop.time())

    def close(self, why: Refusal) -> None:
        self.gone = why
        self.loaded.set()
        for session in list(self.viewers):
            self._dismiss(session, why)

    async def _step(self, reads_all: bool) -> None:
        rooms, players = (None, None) if reads_all else (self._changed_rooms, self._changed_players)
        self._changed_rooms, self._changed_players = set(), set()
        # Whoever enters during the read may know better than it does.
        judged = [session for session in self.viewers if players is None or session.player_id in players]
        found = await self._wiring.store.read(self._read, rooms, players)
        changes = self._take_tables(found.tables, rooms) | self._take_members(found.members, players)
        before, self._facts = self._facts, found.facts
        public, managing = (_differing(old, new) for old, new in zip(before, found.facts, strict=True))
        self.loaded.set()
        for session in judged:
            self._judge(session)
        await self._push(self._frame(changes, public), self._frame(changes, public | managing))

    def _read(self, db: Connection, rooms: set[str] | None, players: set[str] | None) -> _Reading:
        return _Reading(
            hall.facts(db, self._club_id, self._settings.seat_prices()),
            hall.tables(db, self._club_id, rooms) if rooms != set() else {},
            hall.present_members(db, self._club_id, players) if players != set() else {},
        )

    def _take_tables(self, found: dict[str, Json], asked: set[str] | None) -> Json:
        closed = [key for key in self._tables if key not in found and (asked is None or key in asked)]
        changed = _differing(self._tables, found)
        self._tables.update(changed)
        for key in closed:
            del self._tables[key]
        return {"tables": list(changed.values()), "closed": closed}

    def _take_members(self, found: dict[str, hall.Member], asked: set[str] | None) -> Json:
        live, known = self._live_gateways(), list(self._members)
        for player_id in known if asked is None else asked:
            if player_id not in found:
                self._members.pop(player_id, None)
        self._members.update(found)
        if asked == set() and live == self._live:
            return {}
        before, self._live = self._online, live
        self._online = {key: member.name for key, member in self._members.items() if member.gateway_id in live}
        gone = [player_id for player_id in before if player_id not in self._online]
        return {"online": _named(_differing(before, self._online)), "offline": gone}

    def _judge(self, session: Session) -> None:
        if session not in self.viewers:
            return
        if (member := self._members.get(session.player_id)) is None:
            self._dismiss(session, club_refusal("not_member"))
        elif (standing := Standing(member.role, member.suspended)) != self.viewers[session]:
            self.viewers[session] = standing
            self._send_whole(session, {})

    def _frame(self, changes: Json, facts: Json) -> bytes | None:
        said = {key: value for key, value in {**changes, "set": facts}.items() if value}
        return dumps({"t": "hall_changes", "club": self._club_id, **said}) if said else None

    async def _push(self, for_members: bytes | None, for_managers: bytes | None) -> None:
        """A few sockets at a time, so that no move waits behind a thousand of them."""
        for count, session in enumerate(list(self.viewers) if for_managers else (), 1):
            if (standing := self.viewers.get(session)) is not None:
                frame = for_managers if standing.role in MANAGERS else for_members
                if frame is not None:
                    session.wire.send(frame)
            if count % _SOCKETS_AT_ONCE == 0:
                await asyncio.sleep(_BREATH_S)

    def _send_whole(self, session: Session, more: Json) -> None:
        club = {**self._facts.shown_to(*self.viewers[session]), "tables": list(self._tables.values())}
        session.wire.send(dumps({"t": "hall", "club": club, "online": _named(self._online), **more}))

    def _dismiss(self, session: Session, why: Refusal) -> None:
        del self.viewers[session]
        session.wire.send(dumps({"t": "hall_closed", "club": self._club_id, **why.json()}))


def _differing(old: Json, new: Json) -> Json:
    return {key: value for key, value in new.items() if key not in old or old[key] != value}


def _named(names: dict[str, str]) -> list[Json]:
    return [{"player": player_id, "name": name} for player_id, name in names.items()]
