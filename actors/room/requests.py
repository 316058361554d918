"""What gateways and supervisors ask of a shard. No answer leaves before all that it rests on is committed."""

import asyncio
from collections.abc import Callable
from dataclasses import fields
from typing import TypeVar

from actors.room import onlookers, talk
from actors.room.committer import Committer
from actors.room.faults import Faults
from actors.room.live import LiveRoom
from actors.room.runner import RoomRunner
from cluster import refusals
from cluster.bus.mailbox import Handlers
from cluster.messages.shard import (
    Admitted,
    ApplyCommand,
    CreateRoom,
    InspectRoom,
    JoinRoom,
    OfferCommands,
    PlayClip,
    Watched,
    WatchRoom,
)
from cluster.store.db import idempotency
from cluster.store.rooms.admission import Admission, Outcome
from cluster.store.rooms.transfers import shard_of
from cluster.wiring import Wiring
from engine.game import Json
from engine.room import lobby, rematch
from engine.room.frames import shown_seat, shown_vote
from engine.room.refusals import refusal
from engine.room.snapshot import save_room
from engine.room.state import empty_room
from engine.room.terms import PRACTICE_KEPT_S, Clocks, Level, Terms
from engine.words import Refusal, Text

T = TypeVar("T")
M = TypeVar("M", CreateRoom, JoinRoom)

_CODES_TO_TRY = 20
_SLOW_WORK_A_BATCH = 64
"""Of admissions, and again of supervisors' commands. Each is some ten statements that the batch's moves wait for."""


class Requests:
    def __init__(self, wiring: Wiring, runner: RoomRunner, committer: Committer, faults: Faults) -> None:
        self._wiring, self._runner, self._committer, self._faults = wiring, runner, committer, faults
        self._one_message_a_pass = asyncio.Lock()
        self._offered = 0
        """Supervisors' commands since they last waited for a commit."""
        self._watched: dict[str, None] = {}
        self.arriving: set[str] = set()
        """The rooms that are being created, or are expected from another shard."""
        self.takes_new_rooms = True
        self.handlers: Handlers = {
            CreateRoom: lambda message: self._admit(message, self._creation),
            JoinRoom: lambda message: self._admit(message, self._joining),
            InspectRoom: self._inspect,
            ApplyCommand: self._apply,
            OfferCommands: self._offer,
            PlayClip: self._play_clip,
            WatchRoom: self._watch,
        }

    @property
    def has_space(self) -> bool:
        most = self._wiring.settings.rooms_per_actor
        return self.takes_new_rooms and self._runner.count + len(self.arriving) < most

    def note_watched(self, room_id: str) -> None:
        self._watched[room_id] = None

    def forget_silent_spectators(self) -> None:
        for room_id in list(self._watched):
            if (live := self._runner.rooms.get(room_id)) is not None:
                onlookers.forget_silent(self._committer, live, asyncio.get_running_loop().time())
            if live is None or live.spectators is None:
                del self._watched[room_id]

    async def _watch(self, message: WatchRoom) -> Watched:
        def admit(live: LiveRoom) -> Watched:
            self.note_watched(live.id)
            return onlookers.watch(self._committer, live, asyncio.get_running_loop().time(), message)

        return await self._with_room(message.room_id, admit)

    async def _inspect(self, message: InspectRoom) -> Json:
        def describe(live: LiveRoom) -> Json:
            room = live.room
            seats = [shown_seat(seat) for seat in room.seats]
            progress = {"phase": room.phase, "hand": room.hand_number, "vote": shown_vote(room.vote)}
            return {**progress, "seats": seats, "set_aside": live.set_aside}

        return await self._with_room(message.room_id, describe)

    async def _apply(self, message: ApplyCommand) -> None:
        def apply(live: LiveRoom) -> None:
            try:
                self._runner.apply(live, None, message.command)
            except Refusal:
                intact = not live.set_aside and live.id not in self._runner.busy
                if intact and lobby.note_refused(live.room, message.command):
                    self._runner.snapshot(live)
                raise
            if message.audit is not None:
                self._committer.changes().audit_entries.append(message.audit)
            if message.request is not None:
                self._committer.changes().requests.append((self._wiring.clock(), message.request))
            if message.club_log is not None:
                self._committer.changes().club_log.append(message.club_log)

        if message.club_log is not None and message.request is not None:
            # A gateway may have refused a later try, because its sender has ceased to be a manager.
            await self._wiring.store.read(idempotency.recall, message.request)
        await self._with_room(message.room_id, apply)

    async def _offer(self, message: OfferCommands) -> None:
        """When every player drops at once, all these messages in one pass of the loop would outlast a heartbeat."""
        async with self._one_message_a_pass:
            for room_id, command in message.commands:
                self._offered += room_id in self._runner.rooms
                self._runner.offer(room_id, command)
                if self._offered == _SLOW_WORK_A_BATCH:
                    self._offered = 0
                    await self._committer.committed()
            await asyncio.sleep(0)

    async def _play_clip(self, message: PlayClip) -> None:
        def say(live: LiveRoom) -> None:
            if (index := live.room.seat_of(message.player_id)) is None:
                raise refusal("not_seated")
            said = {"clip": message.clip_id, "seconds": message.seconds}
            talk.say(self._wiring, self._committer, live, index, said, message.clip_id, None)
            if message.request is not None:
                self._committer.changes().requests.append((self._wiring.clock(), message.request))

        await self._with_room(message.room_id, say)

    async def _with_room(self, room_id: str, act: Callable[[LiveRoom], T]) -> T:
        try:
            await self._until_free(room_id)
            if (live := self._runner.rooms.get(room_id)) is None:
                raise refusals.room_set_aside() if room_id in self._runner.damaged else refusals.no_such_room()
            result = act(live)
        except Refusal as refused:
            await self._committer.committed()
            raise await self._redirected(room_id, refused) from None
        await self._committer.committed()
        return result

    async def _admit(self, message: M, prepare: Callable[[M], Admission]) -> Admitted:
        room_id, runner = message.room_id, self._runner
        outcomes: list[Outcome | Refusal] = []
        clock_offset: float

        def show(outcome: Outcome | Refusal) -> None:
            outcomes.append(outcome)
            if isinstance(outcome, Outcome) and outcome.change is not None:
                room, effects = outcome.change
                runner.seat_admitted(room, effects, clock_offset)

        def finish() -> None:
            self.arriving.discard(room_id)
            runner.free(room_id)

        if self._faults.rejection(message.request.key) is not None:
            raise refusals.internal()
        await self._until_free(room_id)
        while self._committer.admissions >= _SLOW_WORK_A_BATCH:
            await self._committer.committed()
            await self._until_free(room_id)
        clock_offset = self._wiring.clock_offset()
        self._committer.admit(prepare(message), show, finish)
        runner.hold(room_id)
        await self._committer.committed()
        if isinstance(outcome := outcomes[0], Refusal):
            raise await self._redirected(room_id, outcome)
        return Admitted(outcome.answer, runner.count)

    async def _redirected(self, room_id: str, refused: Refusal) -> Refusal:
        if refused.code == "room_not_found" and (shard_id := await self._wiring.store.read(shard_of, room_id)):
            return refusals.room_moved(shard_id)
        return refused

    async def _until_free(self, room_id: str) -> None:
        while room_id in self._runner.busy:
            freed = asyncio.Event()
            if not self._runner.when_free(room_id, freed.set):
                raise refusals.unavailable()
            await freed.wait()

    def _creation(self, message: CreateRoom) -> Admission:
        wiring, rooms = self._wiring, self._runner.rooms
        if (game := wiring.games.get(message.setup.game)) is None:
            raise refusals.game_not_offered()
        terms = _terms_of(message, wiring)
        room = empty_room(terms, game)
        if message.rematch is not None:
            rematch.keep_seats(room, message.rematch)
        state, sits = save_room(room), message.host_sits
        if terms.id not in rooms:
            if not self.has_space:
                raise Refusal("shard_full", Text("这个分片已满", "The shard takes no more rooms"))
            self.arriving.add(terms.id)
        codes = tuple(str(wiring.rng.randrange(100_000, 1_000_000)) for _ in range(_CODES_TO_TRY))
        opening = (codes, terms.payer, sits, _bots_of(message, len(room.seats)), message.table, message.network)
        return Admission(terms.id, terms.host, message.request, terms.created_at, game, state, *opening)

    def _joining(self, message: JoinRoom) -> Admission:
        live = self._runner.rooms.get(message.room_id)
        if message.room_id in self._runner.damaged or (live is not None and live.set_aside):
            raise refusals.room_set_aside()
        now = self._wiring.clock() if live is None else self._runner.time_of(live)
        game, state = (None, b"") if live is None else (live.room.game, save_room(live.room))
        return Admission(message.room_id, message.player_id, message.request, now, game, state, network=message.network)


def _bots_of(message: CreateRoom, seats: int) -> tuple[tuple[int, Level], ...]:
    if (follows := message.rematch) is not None:
        return tuple((index, "strong" if index in follows.strong_bots else "normal") for index in follows.bots)
    return () if message.practice is None else tuple((index, message.practice) for index in range(1, seats))


def _terms_of(message: CreateRoom, wiring: Wiring) -> Terms:
    settings, setup = wiring.settings, message.setup
    clocks = {clock.name: getattr(settings, clock.name) for clock in fields(Clocks)}
    if settings.keep_offline_guests:
        clocks["lobby_grace_s"] = None
    if message.practice is not None:
        clocks.update({name: min(clocks[name], PRACTICE_KEPT_S) for name in ("lobby_expiry_s", "abandon_s")})
    return Terms(
        id=message.room_id,
        code="",
        game=setup.game,
        options=setup.options,
        hands=setup.hands,
        host=message.host,
        payer=None if setup.pay == "split" else message.payer or message.host,
        share=settings.seat_price(setup.hands) if message.share is None else message.share,
        created_at=wiring.clock(),
        secret=wiring.random_hex(64),
        clocks=Clocks(**clocks),
        hints=setup.hints,
        rematch_of=None if message.rematch is None else message.rematch.of,
        spectators=setup.spectators,
        auto_play_s=setup.auto_play_s,
        host_sits=message.host_sits,
        club=None if message.table is None else message.table.club_id,
        practice=message.practice is not None,
    )
