"""A gateway without its HTTP: its place on the bus, its sockets' hub, and its calls to the rest of the cluster."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.base import Message
from cluster.messages.gateway import RecheckPlayers
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, GatewayHeartbeat
from cluster.messages.shard import ApplyCommand, CreateRoom, JoinRoom
from cluster.messages.supervisors import PresenceChanged
from cluster.runtime.tasks import Tasks
from cluster.store.db import idempotency
from cluster.store.db.database import StoreUnavailable
from cluster.store.db.idempotency import RequestKey
from cluster.store.rooms import listing, rematches
from cluster.store.rooms.admission import refuse_for_good
from cluster.wiring import Wiring
from engine.game import Json
from engine.options import read_options
from engine.room import capabilities, rematch
from engine.room.commands import Command, Disband, Kick
from engine.room.refusals import refusal
from engine.room.terms import Rematch, Setup
from engine.words import Refusal
from gateway.heartbeats import FRESH_S, HeartbeatTracker
from gateway.http.addresses import Addresses
from gateway.limits import Limits
from gateway.sockets.acceptor import Acceptor
from gateway.sockets.hub import Hub

T = TypeVar("T")
Check = Callable[[], Awaitable[object]]

_CALL_S = 2
_TIMEOUT_S = 30
_RETRY_PAUSE_S = 0.2
_TIDY_EVERY_S = 30


class Gateway:
    def __init__(self, wiring: Wiring) -> None:
        self.id = wiring.random_hex(12)
        self.wiring, self.settings, self.store = wiring, wiring.settings, wiring.store
        self.mailbox, self.tasks = Mailbox(wiring), Tasks()
        self.limits = Limits(self.settings)
        self.addresses = Addresses(self.settings.trusted_proxies)
        self.hub = Hub(wiring, self.mailbox, self.id, self.limits, self.offers)
        self.acceptor = Acceptor(self.settings, self.hub, self.tasks)
        self.heartbeats = HeartbeatTracker(self.mailbox, wiring.supports, self.hub.router.heard_actor)

    def start(self) -> None:
        self.hub.start()
        self.tasks.every(HEARTBEAT_INTERVAL_S, self._send_heartbeat)
        self.tasks.every(self.settings.socket_silence_s / 25, self.acceptor.check_silence)
        self.tasks.every(_TIDY_EVERY_S, self._tidy)

    def stop(self) -> None:
        self.hub.stop()
        self.tasks.cancel()
        self.mailbox.close()

    def offers(self, capability: str) -> bool:
        return self.heartbeats.offers(capability)

    async def call(
        self, subject: str, message: Message[T], timeout_s: float = _TIMEOUT_S, on_silence: Check | None = None
    ) -> T:
        """For calls that are safe to repeat. Raises the `Refusal` of the callee or `on_silence`, or `unavailable`."""
        loop = asyncio.get_running_loop()
        give_up_at = loop.time() + timeout_s
        while loop.time() < give_up_at:
            try:
                return await self.mailbox.call(subject, message, _CALL_S)
            except NoAnswer:
                if on_silence is not None:
                    await on_silence()
            except Refusal as refused:
                if refused.code != "unavailable":
                    raise
                await asyncio.sleep(_RETRY_PAUSE_S)
        raise refusals.unavailable()

    async def create_room(
        self, player_id: str, setup: Setup, request: RequestKey | None, follows: Rematch | None = None
    ) -> Json:
        if request is not None and (answer := await self.store.read(idempotency.recall, request)) is not None:
            return answer
        if not self.offers(capabilities.game(setup.game)):
            why = refusals.game_not_offered()
            return await self._refuse(player_id, request or self._own_key(), why)
        if not setup.hints and not self.offers(capabilities.HINTS_OFF):
            return await self._refuse(player_id, request or self._own_key(), refusal("unsupported"))
        message = CreateRoom(self.wiring.random_hex(20), player_id, setup, request or self._own_key(), rematch=follows)
        return await self._admit(subjects.SHARD_SUPERVISOR, message, player_id)

    async def join_room(self, player_id: str, code: str, request: RequestKey | None) -> Json:
        try:
            room = await self.store.read(listing.open_room, code)
        except Refusal:
            if request is not None and (answer := await self.store.read(idempotency.recall, request)) is not None:
                return answer
            raise
        if all(seat is not None and seat["player"] != player_id for seat in room["roster"]):
            if request is None:
                raise refusal("room_full")
            return await self._refuse(player_id, request, refusal("room_full"))
        # A shard is dropped after its last room, and then nobody is left to answer.
        still_open = partial(self.store.read, listing.open_room, code)
        message = JoinRoom(room["id"], player_id, request or self._own_key())
        return await self._admit(subjects.shard(room["shard_id"]), message, player_id, still_open)

    async def rematch(self, player_id: str, match_id: str, with_bots: bool, request: RequestKey | None) -> Json:
        """Opens the match's successor, or joins it. The store settles a race, and its loser joins."""
        match, request = await self.store.read(rematches.ended_match, player_id, match_id), request or self._own_key()
        answer = await self.store.read(idempotency.recall, request)
        if answer is None and await self.store.read(rematches.successor_of, match_id) is None:
            answer = await self._open_successor(player_id, match, with_bots, request)
        successor = await self.store.read(rematches.successor_of, match_id)
        assert successor is not None
        if answer is None and successor.open_code is None:
            answer = await self._refuse(player_id, request, rematches.successor_closed())
        elif answer is None:
            answer = await self.join_room(player_id, successor.code, request)
        # A create's answer names no seat, since the host has the first.
        return {"code": successor.code, "match": successor.id, "seat": answer.get("seat", 0)}

    async def kick(
        self, host: str, code: str, seat: int, player_id: str | None, kept: bool, request: RequestKey | None
    ) -> None:
        """With `player_id`, only if that player still has the seat. With `kept`, only if it is still empty."""
        key = request or self._own_key()

        def command(room: Json) -> Kick:
            sitter = room["roster"][seat] if seat < len(room["roster"]) and not kept else None
            return Kick(id=key.key[:16], by=host, seat=seat, player=player_id or (sitter["player"] if sitter else None))

        await self._apply_once(code, command, key)

    async def disband(self, host: str, code: str, request: RequestKey | None) -> None:
        await self._apply_once(code, lambda _: Disband(by=host), request or self._own_key())

    async def is_ready(self) -> bool:
        mapped = self.heartbeats.cluster_map(FRESH_S)
        if self.acceptor.draining or not self.wiring.bus.connected or mapped is None or not mapped["ready"]:
            return False
        # A store that cannot be written, as on a full disk, can still be read.
        served = [beat["shard"] for beat in self.heartbeats.fresh(self.heartbeats.actors).values() if beat["shard"]]
        if served and all(shard["stalled"] for shard in served):
            return False
        try:
            async with asyncio.timeout(_CALL_S):
                await self.store.read(listing.due_rooms, 0, 1)
        except (StoreUnavailable, TimeoutError):
            return False
        return True

    def recheck_everywhere(self, *player_ids: str) -> None:
        """After a change to players' tokens, bans, cards or invitations: the gateway of each socket looks it up."""
        self.mailbox.send(subjects.ALL_GATEWAYS, RecheckPlayers(list(player_ids)))

    async def _open_successor(self, player_id: str, match: Json, with_bots: bool, request: RequestKey) -> Json | None:
        """None if another request has opened it first."""
        if (game := self.wiring.games.get(match["game"])) is None or not self.offers(capabilities.REMATCH):
            return await self._refuse(player_id, request, refusal("unsupported"))
        options = read_options(game.options, match["options"])
        setup = Setup(game.id, options, match["hands"], match["pay"], match["hints"])
        follows = rematch.plan(match["id"], match["seats"], match["you"], with_bots)
        try:
            answer = await self.create_room(player_id, setup, request, follows)
        except Refusal as refused:
            # The room that has filled the cluster may be the successor.
            lost_race = refused.code in ("rematch_exists", "cluster_full")
            if lost_race and await self.store.read(rematches.successor_of, match["id"]) is not None:
                return None
            raise
        self.recheck_everywhere(*(invitee.player for invitee in follows.invitees if invitee is not None))
        return answer

    async def _apply_once(self, code: str, command_for: Callable[[Json], Command], request: RequestKey) -> None:
        """A repeat is refused by the room, or finds it closed. The stored key then shows that it has succeeded."""
        if await self.store.read(idempotency.recall, request) is not None:
            return
        still_open = partial(self.store.read, listing.open_room, code)
        try:
            room = await self.store.read(listing.open_room, code)
            message = ApplyCommand(room["id"], command_for(room), request=request)
            if not self.offers(capabilities.command(message.command.t)):
                raise refusal("unsupported")
            await self.call(subjects.shard(room["shard_id"]), message, on_silence=still_open)
        except Refusal:
            if await self.store.read(idempotency.recall, request) is None:
                raise

    async def _admit(
        self, subject: str, message: CreateRoom | JoinRoom, player_id: str, on_silence: Check | None = None
    ) -> Json:
        try:
            answer = (await self.call(subject, message, on_silence=on_silence)).answer
        except Refusal as refused:
            if refused.code in ("unavailable", "cluster_full", "rematch_exists"):
                raise
            answer = await self._refuse(player_id, message.request, refused)
        if player_id in self.hub.sessions:
            self.hub.recheck_players([player_id])
        else:
            self.mailbox.send(subjects.PRESENCE_SUPERVISOR, PresenceChanged(players=[player_id]))
        return answer

    def _own_key(self) -> RequestKey:
        """Without a key from the caller, this gateway's own repeats still need one."""
        return RequestKey(self.wiring.random_hex(32), "")

    async def _refuse(self, player_id: str, request: RequestKey, why: Refusal) -> Json:
        """Raises `why`, once no other try can succeed any more. If one already has, its answer stands."""
        answer = await self.store.write(refuse_for_good, self.wiring.clock(), player_id, request, why)
        if answer is None:
            raise why
        return answer

    def _tidy(self) -> None:
        self.limits.forget_full()
        self.heartbeats.forget_old()
        shards = (beat.said["shard"] for beat in self.heartbeats.actors.values())
        self.hub.router.forget_shards_but({shard["id"] for shard in shards if shard is not None})

    def _send_heartbeat(self) -> None:
        beat: GatewayHeartbeat = {
            "id": self.id,
            "pid": os.getpid(),
            "supports": self.wiring.supports,
            "sockets": len(self.acceptor.wires),
            "draining": self.acceptor.draining,
            "cpu_s": self.wiring.cpu_clock(),
            "commands": self.hub.router.commands,
        }
        self.mailbox.publish(subjects.GATEWAY_HEARTBEATS, beat)
