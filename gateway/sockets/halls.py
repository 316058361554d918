"""Which club's hall each socket follows."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from orjson import dumps

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.gateway import ClubChanged
from cluster.runtime.tasks import Tasks
from cluster.store.clubs.access import membership
from cluster.store.db.database import StoreUnavailable
from cluster.wiring import Wiring
from engine.room.commands import FollowHall
from engine.room.frames import error_frame
from engine.room.refusals import refusal
from engine.room.texts import read_code
from engine.words import Refusal
from gateway.limits import Limits
from gateway.live import LiveCopy
from gateway.sockets.hall import Hall, Rereads, Standing
from gateway.sockets.session import Session

_OPENING_S = 5
_CHECK_GATEWAYS_S = 0.5


@dataclass(eq=False)
class _Visit:
    hall: Hall | None = None
    """None until the player is let in."""


class Halls:
    def __init__(
        self,
        wiring: Wiring,
        mailbox: Mailbox,
        tasks: Tasks,
        limits: Limits,
        settings: LiveCopy,
        live_gateways: Callable[[], set[str]],
    ) -> None:
        self._wiring, self._mailbox, self._tasks, self._limits = wiring, mailbox, tasks, limits
        self._settings, self._live_gateways, self._live = settings, live_gateways, set[str]()
        self._halls: dict[str, Hall] = {}
        self._rereads = Rereads()
        self._visits: dict[Session, _Visit] = {}

    def start(self) -> None:
        self._tasks.every(_CHECK_GATEWAYS_S, self._check_gateways)

    def follow(self, session: Session, command: FollowHall) -> None:
        self.leave(session)
        if command.club is None:
            session.wire.send(dumps({"t": "hall", "club": None, "ack": command.id}))
        else:
            visit = self._visits[session] = _Visit()
            self._tasks.spawn(self._let_in(session, visit, read_code(command.club, 7), command.id))

    def leave(self, session: Session) -> None:
        if (visit := self._visits.pop(session, None)) is not None and visit.hall is not None:
            visit.hall.viewers.pop(session, None)

    def read_again(self) -> None:
        for hall in self._halls.values():
            hall.changed(ClubChanged())

    async def _let_in(self, session: Session, visit: _Visit, club_id: str, ack: str) -> None:
        try:
            async with asyncio.timeout(_OPENING_S):
                with self._limits.guessing(session.player_id):
                    member = (await self._wiring.store.read(membership, club_id, session.player_id)).must_be("member")
                hall = self._halls.get(club_id) or self._open(club_id)
                await hall.loaded.wait()
            if hall.gone is not None or self._visits.get(session) is not visit:
                raise hall.gone or refusal("stale")
        except (Refusal, StoreUnavailable, TimeoutError) as why:
            session.wire.send(error_frame(why if isinstance(why, Refusal) else refusals.unavailable(), ack))
        else:
            visit.hall = hall
            hall.enter(session, Standing(str(member.role), member.suspended), ack)

    def _open(self, club_id: str) -> Hall:
        hall = self._halls[club_id] = Hall(self._wiring, club_id, self._settings, self._live_gateways)
        self._mailbox.listen(subjects.club(club_id), ClubChanged, hall.changed)
        self._tasks.spawn(self._keep(club_id, hall))
        return hall

    async def _keep(self, club_id: str, hall: Hall) -> None:
        try:
            await hall.run(self._rereads)
        except Exception:
            # Its viewers would otherwise go on trusting a hall that has stopped.
            hall.close(refusals.internal())
            raise
        finally:
            del self._halls[club_id]
            self._mailbox.stop_listening(subjects.club(club_id))

    def _check_gateways(self) -> None:
        """A gateway that dies cannot say that its players are gone."""
        if (live := self._live_gateways()) != self._live:
            self._live = live
            self.read_again()
