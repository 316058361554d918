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
from cluster.messages.shard import CreateRoom, JoinRoom
from cluster.messages.supervisors import PresenceChanged
from cluster.runtime.tasks import Tasks
from cluster.store.db import idempotency
from cluster.store.db.database import StoreUnavailable
from cluster.store.db.idempotency import RequestKey
from cluster.store.rooms import listing
from cluster.store.rooms.admission import refuse_for_good
from cluster.wiring import Wiring
from engine.game import Json
from engine.room import capabilities
from engine.room.refusals import refusal
from engine.room.terms import Setup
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

    async def create_room(self, player_id: str, setup: Setup, request: RequestKey | None) -> Json:
        if request is not None and (answer := await self.store.read(idempotency.recall, request)) is not None:
            return answer
        if not self.offers(capabilities.game(setup.game)):
            why = refusals.game_not_offered()
            return await self._refuse(player_id, request or self._own_key(), why)
        message = CreateRoom(self.wiring.random_hex(20), player_id, setup, request or self._own_key())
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

    def recheck_everywhere(self, player_id: str) -> None:
        """After a change to a player's seat, tokens or ban: the gateway that has the socket looks it up."""
        self.mailbox.send(subjects.ALL_GATEWAYS, RecheckPlayers([player_id]))

    async def _admit(
        self, subject: str, message: CreateRoom | JoinRoom, player_id: str, on_silence: Check | None = None
    ) -> Json:
        try:
            answer = (await self.call(subject, message, on_silence=on_silence)).answer
        except Refusal as refused:
            if refused.code in ("unavailable", "cluster_full"):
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
