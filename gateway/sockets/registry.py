"""Writes sockets' openings and closings to the store, many in a transaction, and tells the presence supervisor."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.gateway import ClubChanged
from cluster.messages.supervisors import PresenceChanged, SocketId
from cluster.store.accounts import connections
from cluster.store.accounts.connections import PlayerStatus
from cluster.store.clubs.hall import by_club
from cluster.store.db.database import StoreUnavailable
from cluster.store.db.statements import single_trip
from cluster.wiring import Wiring
from engine.words import Refusal
from gateway.live import LiveCopy
from gateway.notifier import Notifier
from gateway.sockets.session import Session

_HELLOS_A_TRANSACTION = 500
_MOST_WAITING_HELLOS = 50_000
_MOST_NAMED_TO_HALLS = 1000
"""A hall learns of the others when it next reads all its members."""
_RETRY_S = 0.25


@dataclass(frozen=True)
class Hello:
    token_hash: str
    client: str | None
    accept: Callable[[PlayerStatus, int], None]
    """Gets the player's state and the connection's number."""
    refuse: Callable[[Refusal], None]


class Registry:
    def __init__(
        self, wiring: Wiring, mailbox: Mailbox, gateway_id: str, sessions: dict[str, Session], live: LiveCopy
    ) -> None:
        self._live = live
        self._wiring, self._mailbox, self._gateway_id, self._sessions = wiring, mailbox, gateway_id, sessions
        self.presence = Notifier(mailbox, subjects.PRESENCE_SUPERVISOR, PresenceChanged)
        self._hellos: list[Hello] = []
        self._closed: dict[str, int] = {}
        self._seen: dict[str, float] = {}
        self._in_doubt: list[str] = []
        """The token hashes of refused hellos whose commit may have been kept."""
        self._work = asyncio.Event()
        self.idle = asyncio.Event()

    def hello(self, hello: Hello) -> None:
        if len(self._hellos) >= _MOST_WAITING_HELLOS:
            hello.refuse(refusals.unavailable())
        else:
            self._hellos.append(hello)
            self._wake()

    def closed(self, player_id: str, connection: int) -> None:
        self._closed[player_id] = max(connection, self._closed.get(player_id, 0))
        self._wake()

    def saw_exit(self, player_id: str, at: float) -> None:
        self._seen[player_id] = at
        self._wake()

    async def run(self) -> None:
        while True:
            if not self._work.is_set():
                self.idle.set()
            await self._work.wait()
            self._work.clear()
            try:
                await self._close_those_in_doubt()
                # Closings come first: a player's next `hello` must find the last one's final frame seen.
                await self._write_closings()
                await self._write_hellos()
            except StoreUnavailable:
                hellos, self._hellos = self._hellos, []
                for hello in hellos:
                    hello.refuse(refusals.unavailable())
                await asyncio.sleep(_RETRY_S)
                self._wake()

    def _wake(self) -> None:
        self.idle.clear()
        self._work.set()

    async def _close_those_in_doubt(self) -> None:
        """Or a player with no seat would be shown online until their next hello."""
        if self._in_doubt:
            # As a write, it comes after the one in doubt.
            statuses = await self._wiring.store.write(connections.player_statuses, self._in_doubt)
            self._in_doubt = []
            for status in statuses.values():
                if status.gateway_id == self._gateway_id and status.connection is not None:
                    self.closed(status.player_id, status.connection)

    async def _write_closings(self) -> None:
        # The presence supervisor may have asked about a connection whose `hello` was still being written. That is
        # forgotten before the write, during which the connection may really close.
        self._closed = {key: number for key, number in self._closed.items() if not self._holds(key, number)}
        closed, seen = dict(self._closed), dict(self._seen)
        gone = list(closed.items())

        @single_trip
        def write(db: Connection) -> dict[str, list[str]]:
            connections.mark_exits_seen(db, seen.items())
            connections.close_connections(db, gone)
            return by_club(db, list(closed)[:_MOST_NAMED_TO_HALLS])

        if gone or seen:
            self._tell_halls(await self._wiring.store.write(write))
        self._closed = {key: number for key, number in self._closed.items() if closed.get(key) != number}
        self._seen = {key: at for key, at in self._seen.items() if seen.get(key) != at}
        if gone:
            self.presence.add(player_id for player_id, _ in gone)

    async def _write_hellos(self) -> None:
        if not (hellos := self._hellos[:_HELLOS_A_TRANSACTION]):
            return
        hashes, now = [hello.token_hash for hello in hellos], self._wiring.clock()
        clients, day = [hello.client for hello in hellos], self._live.current.calendar.day_of(now)
        try:
            answers, members = await self._wiring.store.write(
                connections.open_connections, now, day, self._gateway_id, hashes, clients
            )
        except StoreUnavailable:
            self._in_doubt = hashes
            raise
        self._tell_halls(members)
        del self._hellos[: len(hellos)]
        if self._hellos:
            self._wake()
        replaced = []
        for hello, (before, opened) in zip(hellos, answers, strict=True):
            if before is None or before.banned:
                hello.refuse(refusals.unauthorized() if before is None else refusals.banned())
                if opened is not None:
                    self.closed(*opened)
                continue
            if opened is None:
                # The token has been revoked or its player banned this moment. The next hello is told which.
                hello.refuse(refusals.unavailable())
                continue
            if before.gateway_id is not None and before.gateway_id != self._gateway_id:
                replaced.append(SocketId(before.gateway_id, before.player_id, before.connection or 0))
            hello.accept(before, opened[1])
        if replaced:
            self._mailbox.send(subjects.PRESENCE_SUPERVISOR, PresenceChanged(replaced=replaced))

    def _tell_halls(self, members: dict[str, list[str]]) -> None:
        for club_id, player_ids in members.items():
            self._mailbox.publish(subjects.club(club_id), ClubChanged(players=player_ids))

    def _holds(self, player_id: str, connection: int) -> bool:
        session = self._sessions.get(player_id)
        return session is not None and session.connection == connection
