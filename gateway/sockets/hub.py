"""All the signed-in sockets of one gateway, kept in step with what the store says of their players."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice

import orjson

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.gateway import Announce, MutePlayer, RecheckPlayers, RecheckSockets, TellPlayers
from cluster.messages.heartbeats import ActorHeartbeat
from cluster.runtime.tasks import Tasks
from cluster.shard_clocks import ShardClocks
from cluster.store.accounts.connections import PlayerStatus, player_statuses
from cluster.store.accounts.players import hash_secret
from cluster.store.db.database import StoreUnavailable
from cluster.wiring import Wiring
from engine.game import Json
from engine.room.commands import FollowHall, Talk, Watch
from engine.room.frames import error_frame, with_ack
from engine.room.refusals import refusal
from engine.words import Refusal, Text
from gateway.http.addresses import network_hash
from gateway.limits import Limits
from gateway.live import LiveCopy
from gateway.sockets import account_frames, closes, intake
from gateway.sockets.halls import Halls
from gateway.sockets.registry import Hello, Registry
from gateway.sockets.router import Router
from gateway.sockets.session import Seating, Session, Wire
from gateway.sockets.watching import Watching

_RESEND_TICK_S = 0.25
_SWEEP_TICK_S = 2
_SESSIONS_A_SWEEP = 200
_SESSIONS_A_READ = 500
_SESSIONS_A_BROADCAST_STEP = 200
_BREATH_S = 0.002
_RETRY_S = 0.25
_FORGET_CLOCKS_EVERY_S = 30


class Hub:
    def __init__(
        self,
        wiring: Wiring,
        mailbox: Mailbox,
        gateway_id: str,
        limits: Limits,
        live: LiveCopy,
        offers: Callable[[str], bool],
        live_gateways: Callable[[], set[str]],
    ) -> None:
        self._wiring, self._mailbox, self._gateway_id, self._limits = wiring, mailbox, gateway_id, limits
        self._live, self._offers, self._tasks = live, offers, Tasks()
        self._unsubscribe: Callable[[], None] = lambda: None
        self._to_recheck: dict[Session, None] = {}
        self._recheck_wanted = asyncio.Event()
        self._unswept: deque[str] = deque()
        self._broadcasting = asyncio.Lock()
        self._clocks = ShardClocks(wiring)
        """Clients count down to deadlines, so they are told the time on their room's clock."""
        self.sessions: dict[str, Session] = {}
        self.registry = Registry(wiring, mailbox, gateway_id, self.sessions, live)
        self.router = Router(wiring.bus, gateway_id, self.sessions, self._recheck)
        self.halls = Halls(wiring, mailbox, self._tasks, limits, live, live_gateways)
        self.watching = Watching(wiring, mailbox, self._tasks, limits, gateway_id)

    def start(self) -> None:
        bus = self._wiring.bus
        self._unsubscribe = bus.subscribe(subjects.gateway_frames(self._gateway_id), self.router.receive)
        bus.on_reconnect(self.router.reconnected)
        self._mailbox.serve(
            subjects.gateway(self._gateway_id), {RecheckSockets: self._asked_to_recheck, MutePlayer: self._mute}
        )
        self._mailbox.serve(
            subjects.ALL_GATEWAYS,
            {
                RecheckPlayers: lambda message: self.recheck_players(message.players),
                Announce: lambda message: self._tell_all({"t": "announcement", "text": message.text}),
                TellPlayers: self._tell,
            },
        )
        self._tasks.every(_RETRY_S, self.registry.run)
        self._tasks.every(0, self.registry.presence.send_some)
        self._tasks.every(0, self._recheck_some)
        self._tasks.every(_RESEND_TICK_S, self.router.resend_overdue)
        self._tasks.every(_SWEEP_TICK_S, self._sweep)
        self._tasks.every(_FORGET_CLOCKS_EVERY_S, self._clocks.forget_silent)
        self.halls.start()

    def heard_actor(self, beat: ActorHeartbeat) -> None:
        self._clocks.take_heartbeat(beat)
        self.router.heard_actor(beat)

    def stop(self) -> None:
        self._unsubscribe()
        self._tasks.cancel()

    async def sign_in(
        self, wire: Wire, address: str, token: str, was_in: str | None, client: str | None = None
    ) -> Session:
        """Sends the welcome. Raises `Refusal`."""
        token_hash, client = hash_secret(token), hash_secret(client)[:16] if client else None
        network = network_hash(self._wiring.settings.admin_token, address)
        signed_in: asyncio.Future[Session] = asyncio.get_running_loop().create_future()

        def accept(status: PlayerStatus, connection: int) -> None:
            if signed_in.done():
                self.registry.closed(status.player_id, connection)
                return
            session = Session(wire, status.player_id, token_hash, connection, network, client, was_in=was_in)
            self._welcome(session, status)
            signed_in.set_result(session)

        def refuse(why: Refusal) -> None:
            if not signed_in.done():
                signed_in.set_exception(why)

        self.registry.hello(Hello(token_hash, client, accept, refuse))
        try:
            return await signed_in
        except asyncio.CancelledError:
            # The wait may be given up in the same turn of the loop as the welcome.
            if not signed_in.cancelled() and signed_in.exception() is None:
                self.sign_out(signed_in.result())
            raise

    def receive(self, session: Session, frame: str | bytes) -> None:
        if self.sessions.get(session.player_id) is not session:
            return
        command = intake.checked_command(session, frame, self._limits, self._wiring.clock, self._clocks, self._offers)
        if type(command) is FollowHall:
            self.halls.follow(session, command)
        elif type(command) is Watch:
            self.watching.follow(session, command)
        elif command is not None:
            if type(command) is Talk and command.text is not None:
                command.text = self._live.current.word_list.masked(command.text)
            self.router.submit(session, command)

    def count_noise(self, session: Session) -> None:
        intake.count_noise(session, self._limits)

    def confirmed(self, session: Session) -> None:
        """The client has read all that it was sent before the last `Wire.confirm`."""
        if session.unconfirmed_exit and session.told_exit_at is not None:
            self.registry.saw_exit(session.player_id, session.told_exit_at)
        session.unconfirmed_exit = False

    def sign_out(self, session: Session) -> None:
        if self.sessions.get(session.player_id) is session:
            del self.sessions[session.player_id]
            self.router.forget(session)
            self.halls.leave(session)
            self.watching.leave(session)
            self._to_recheck.pop(session, None)
            self.registry.closed(session.player_id, session.connection)

    def recheck_players(self, player_ids: Iterable[str]) -> None:
        for player_id in player_ids:
            if session := self.sessions.get(player_id):
                self._recheck(session)

    def tell_site(self, shown: Json) -> None:
        self._tell_all({"t": "site", **shown})
        self.halls.read_again()

    def _welcome(self, session: Session, status: PlayerStatus) -> None:
        if older := self.sessions.get(session.player_id):
            self._replace(older, session.client)
        self.sessions[session.player_id] = session
        now = self._clocks.time_of(status.shard_id)
        welcome = {"t": "welcome", "player": session.player_id, "room": status.code, "now": now}
        session.wire.send(orjson.dumps(welcome))
        if self._live.last_shown["notices"]:
            session.wire.send(orjson.dumps({"t": "site", **self._live.last_shown}))
        self._follow(session, status, [])

    def _replace(self, session: Session, newer_client: str | None) -> None:
        if session.client is not None and session.client == newer_client:
            # A hello that its client gave up on may be written after the next. This may be the socket that it reads.
            self._dismiss(session, closes.TRY_LATER, refusals.unavailable())
        else:
            self._dismiss(session, closes.REPLACED, _replaced())

    def _dismiss(self, session: Session, code: int, why: Refusal) -> None:
        self.sign_out(session)
        session.wire.close(code, why)

    def _tell_all(self, said: Json) -> None:
        self._tasks.spawn(self._broadcast(orjson.dumps(said), list(self.sessions.values())))

    async def _broadcast(self, frame: bytes, sessions: list[Session]) -> None:
        """A few sockets at a time, so that no move waits behind all of them. The lock keeps broadcasts in order."""
        async with self._broadcasting:
            for count, session in enumerate(sessions, 1):
                session.wire.send(frame)
                if count % _SESSIONS_A_BROADCAST_STEP == 0:
                    await asyncio.sleep(_BREATH_S)

    def _tell(self, message: TellPlayers) -> None:
        frame = orjson.dumps(message.frame)
        for player_id in message.players:
            if session := self.sessions.get(player_id):
                session.wire.send(frame)

    def _mute(self, message: MutePlayer) -> None:
        if session := self.sessions.get(message.player):
            session.muted_until = message.until
            # A check that began before the mute would undo it.
            self._recheck(session)

    def _asked_to_recheck(self, message: RecheckSockets) -> None:
        for player_id, connection in message.sockets:
            session = self.sessions.get(player_id)
            if session is not None:
                self._recheck(session)
            if session is None or session.connection < connection:
                self.registry.closed(player_id, connection)

    def _recheck(self, session: Session) -> None:
        self._to_recheck[session] = None
        self._recheck_wanted.set()

    def _sweep(self) -> None:
        """Word of a ban or a newer socket may be lost, so every session is looked up in its turn."""
        if not self._unswept:
            self._unswept.extend(self.sessions)
        self.recheck_players([self._unswept.popleft() for _ in range(min(_SESSIONS_A_SWEEP, len(self._unswept)))])

    async def _recheck_some(self) -> None:
        if not self._to_recheck:
            self._recheck_wanted.clear()
            await self._recheck_wanted.wait()
        asked = [
            (each, each.seating_changes, list(each.pending)) for each in islice(self._to_recheck, _SESSIONS_A_READ)
        ]
        for session, _, _ in asked:
            del self._to_recheck[session]
        try:
            found = await self._wiring.store.read(player_statuses, [session.token_hash for session, _, _ in asked])
        except StoreUnavailable:
            await asyncio.sleep(_RETRY_S)
            found = None
        for session, seating_changes, command_ids in asked:
            if self.sessions.get(session.player_id) is not session:
                continue
            if found is None or session.seating_changes != seating_changes:
                self._recheck(session)
            elif (status := found.get(session.token_hash)) is None or status.banned:
                self._dismiss(session, closes.SHUT_OUT, refusals.banned() if status else refusals.unauthorized())
            elif (status.connection or 0) > session.connection:
                self._replace(session, status.client)
            else:
                self._follow(session, status, command_ids)

    def _follow(self, session: Session, status: PlayerStatus, command_ids: list[str]) -> None:
        """Bring the session in step with the store. `command_ids` were pending before that read."""
        self._follow_seat(session, status, command_ids)
        session.muted_until = status.muted_until
        account_frames.tell_balance(session, status)
        account_frames.tell_invitation(session, status)

    def _follow_seat(self, session: Session, status: PlayerStatus, command_ids: list[str]) -> None:
        seating, was_in, session.was_in = session.seating, session.was_in, None
        if seating is not None and seating.room_id == status.room_id:
            if seating.shard_id != status.shard_id:
                assert status.shard_id is not None and status.epoch is not None
                self.router.follow_room(session, seating, status.shard_id, status.epoch)
            # The player may have left and sat down again, unseen by this gateway.
            elif status.seat_connection != session.connection and not session.wants_view:
                self.router.resync([session])
            return
        if seating is not None:
            self.router.unbind(session)
        if status.last_frame is not None and status.last_room_id != status.room_id:
            was_there = status.last_code == was_in or (seating is not None and seating.room_id == status.last_room_id)
            missed = not status.last_seen and status.room_id is None
            self._send_exit(session, status, status.last_frame, command_ids, was_there or missed)
        if status.room_id is not None:
            assert status.code is not None and status.shard_id is not None and status.epoch is not None
            self.watching.seated(session)
            self.router.bind(session, Seating(status.room_id, status.code, status.shard_id), status.epoch)
            return
        for command_id in command_ids:
            if pending := session.pending.get(command_id):
                refused = refusal("not_seated" if pending.command.room is None else "stale")
                self.router.answer(session, command_id, error_frame(refused, command_id))

    def _send_exit(
        self, session: Session, status: PlayerStatus, frame: bytes, command_ids: list[str], owed: bool
    ) -> None:
        applied = [each for each in command_ids if each in session.pending and each in (status.last_command_ids or ())]
        if untold := owed and session.told_exit_at != status.last_at:
            session.wire.ping()
        for command_id in applied:
            self.router.answer(session, command_id, with_ack(frame, command_id))
        if untold:
            if not applied:
                session.wire.send(frame)
            session.told_exit_at, session.unconfirmed_exit = status.last_at, True
            session.wire.confirm()


def _replaced() -> Refusal:
    return Refusal("replaced", Text("你已在别处登录", "This player has opened a newer socket"))
