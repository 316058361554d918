"""What gateways and supervisors ask of a shard. No answer leaves before all that it rests on is committed."""

import asyncio
from collections.abc import Callable
from dataclasses import fields
from typing import TypeVar

from actors.room import talk
from actors.room.committer import Committer
from actors.room.live import LiveRoom
from actors.room.runner import RoomRunner
from cluster import refusals
from cluster.bus.mailbox import Handler
from cluster.store.db.idempotency import RequestKey
from cluster.store.operators.audit_log import AuditEntry
from cluster.store.rooms.admission import Admission, Admitted
from cluster.wiring import Wiring
from engine.game import Json
from engine.room.frames import shown_seat, shown_vote
from engine.room.refusals import refusal
from engine.room.state import save_room
from engine.room.terms import Clocks, Terms, price_of_seat
from engine.words import Refusal, Text

T = TypeVar("T")

_CODES_TO_TRY = 20


class Requests:
    def __init__(self, wiring: Wiring, runner: RoomRunner, committer: Committer) -> None:
        self._wiring, self._runner, self._committer = wiring, runner, committer
        self._one_message_a_pass = asyncio.Lock()
        self.creating: set[str] = set()
        self.takes_new_rooms = True
        self.handlers: dict[str, Handler] = {
            "create": self._create,
            "join": self._join,
            "inspect": self._inspect,
            "command": self._command,
            "commands": self._commands,
            "voice": self._voice,
        }

    async def _create(self, message: Json) -> Json:
        answer = await self._admit(message, self._creation)
        return {"answer": answer, "rooms": len(self._runner.rooms)}

    async def _join(self, message: Json) -> Json:
        return {"answer": await self._admit(message, self._joining)}

    async def _inspect(self, message: Json) -> Json:
        """For operators, so it has no view."""

        def describe(live: LiveRoom) -> Json:
            room = live.room
            seats = [shown_seat(seat) for seat in room.seats]
            standing = {"phase": room.phase, "hand": room.hand_number, "vote": shown_vote(room.vote)}
            return {**standing, "seats": seats, "set_aside": live.set_aside}

        return await self._with_room(message["room"], describe)

    async def _command(self, message: Json) -> None:
        def apply(live: LiveRoom) -> None:
            self._runner.apply(live, None, message["command"])
            if "deed" in message:
                self._committer.changes().audit_entries.append(
                    (AuditEntry(*message["deed"]), RequestKey(*message["request"]))
                )

        await self._with_room(message["room"], apply)

    async def _commands(self, message: Json) -> None:
        """When every player drops at once, all these messages in one pass of the loop would outlast a heartbeat."""
        async with self._one_message_a_pass:
            for room_id, command in message["commands"]:
                self._runner.offer(room_id, command)
            await asyncio.sleep(0)

    async def _voice(self, message: Json) -> None:
        def say(live: LiveRoom) -> None:
            if (index := live.room.seat_of(message["player"])) is None:
                raise refusal("not_seated")
            talk.say(self._committer, live, index, message["said"], message["said"]["clip"], None)

        await self._with_room(message["room"], say)

    async def _with_room(self, room_id: str, act: Callable[[LiveRoom], T]) -> T:
        try:
            await self._until_free(room_id)
            if (live := self._runner.rooms.get(room_id)) is None:
                raise refusals.no_such_room()
            result = act(live)
        except Refusal:
            await self._committer.committed()
            raise
        await self._committer.committed()
        return result

    async def _admit(self, message: Json, prepare: Callable[[Json], Admission]) -> Json:
        room_id, runner = message["room"], self._runner
        outcomes: list[Admitted | Refusal] = []

        def finish(outcome: Admitted | Refusal) -> None:
            outcomes.append(outcome)
            if isinstance(outcome, Admitted) and outcome.change is not None:
                runner.seat_admitted(*outcome.change)
            self.creating.discard(room_id)
            runner.free(room_id)

        await self._until_free(room_id)
        self._committer.admit(prepare(message), finish)
        runner.hold(room_id)
        await self._committer.committed()
        if isinstance(outcome := outcomes[0], Refusal):
            raise outcome
        return outcome.answer

    async def _until_free(self, room_id: str) -> None:
        while room_id in self._runner.busy:
            freed = asyncio.Event()
            if not self._runner.when_free(room_id, freed.set):
                raise refusals.unavailable()
            await freed.wait()

    def _creation(self, message: Json) -> Admission:
        wiring, room_id, setup = self._wiring, message["room"], message["setup"]
        settings, now = wiring.settings, wiring.clock()
        if room_id not in self._runner.rooms:
            if not self.takes_new_rooms or len(self._runner.rooms) + len(self.creating) >= settings.rooms_per_actor:
                raise Refusal("shard_full", Text("这个分片已满", "The shard takes no more rooms"))
            self.creating.add(room_id)
        clocks = {clock.name: getattr(settings, clock.name) for clock in fields(Clocks)}
        if settings.keep_offline_guests:
            clocks["lobby_grace_s"] = None
        terms = Terms(
            **setup,
            id=room_id,
            code="",
            share=price_of_seat(setup["hands"], settings.cards_per_seat, settings.hands_per_card),
            created_at=now,
            secret=wiring.random_hex(64),
            clocks=Clocks(**clocks),
        )
        codes = tuple(str(wiring.rng.randrange(100_000, 1_000_000)) for _ in range(_CODES_TO_TRY))
        return Admission(room_id, message["player"], RequestKey(*message["request"]), now, terms, codes)

    def _joining(self, message: Json) -> Admission:
        live = self._runner.rooms.get(message["room"])
        if live is not None and live.set_aside:
            raise refusals.room_set_aside()
        state = None if live is None else save_room(live.room)
        request = RequestKey(*message["request"])
        return Admission(message["room"], message["player"], request, self._wiring.clock(), state=state)
