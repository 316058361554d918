"""Calls to shards and supervisors, repeated until they are answered, with one outcome for each request's key."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.base import Message
from cluster.messages.gateway import RecheckPlayers
from cluster.messages.shard import CreateRoom, JoinRoom
from cluster.store.db.idempotency import RequestKey
from cluster.store.rooms.admission import refuse_for_good
from cluster.wiring import Wiring
from engine.game import Json
from engine.words import Refusal
from gateway.sockets.hub import Hub

T = TypeVar("T")
Check = Callable[[], Awaitable[object]]

CALL_S = 2
TIMEOUT_S = 30
NOT_FINAL = ("unavailable", "cluster_full", "rematch_exists")
"""Refusals that do not become the answer to a request's key."""

_RETRY_PAUSE_S = 0.2
_FUND_PAUSE_S = 0.01
_MOVED_PAUSE_S = 0.02


class Calls:
    def __init__(self, wiring: Wiring, mailbox: Mailbox, hub: Hub, offers: Callable[[str], bool]) -> None:
        self.wiring, self.offers = wiring, offers
        self._mailbox, self._hub = mailbox, hub

    async def call(
        self, subject: str, message: Message[T], timeout_s: float = TIMEOUT_S, on_silence: Check | None = None
    ) -> T:
        """For calls that are safe to repeat. Raises the `Refusal` of the callee or `on_silence`, or `unavailable`."""
        loop = asyncio.get_running_loop()
        give_up_at, fund_pause_s = loop.time() + timeout_s, _FUND_PAUSE_S
        while loop.time() < give_up_at:
            try:
                return await self._mailbox.call(subject, message, CALL_S)
            except NoAnswer:
                if on_silence is not None:
                    await on_silence()
            except Refusal as refused:
                if refused.code == "fund_busy":
                    await asyncio.sleep(fund_pause_s)
                    fund_pause_s = min(2 * fund_pause_s, _RETRY_PAUSE_S)
                elif refused.code == "room_moved":
                    subject = subjects.shard(refused.details["shard"])
                    await asyncio.sleep(_MOVED_PAUSE_S)
                elif refused.code == "unavailable":
                    await asyncio.sleep(_RETRY_PAUSE_S)
                else:
                    raise
        raise refusals.unavailable()

    async def admit(
        self, subject: str, message: CreateRoom | JoinRoom, player_id: str, on_silence: Check | None = None
    ) -> Json:
        try:
            answer = (await self.call(subject, message, on_silence=on_silence)).answer
        except Refusal as refused:
            if refused.code in NOT_FINAL:
                raise
            answer = await self.refuse(player_id, message.request, refused)
        self.seated(player_id)
        return answer

    async def refuse(self, player_id: str, request: RequestKey, why: Refusal) -> Json:
        """Raises `why`, once no other try can succeed any more. If one already has, its answer stands."""
        answer = await self.wiring.store.write(refuse_for_good, self.wiring.clock(), player_id, request, why)
        if answer is None:
            raise why
        return answer

    def seated(self, player_id: str) -> None:
        """Brings the player's socket to the new seat."""
        if player_id in self._hub.sessions:
            self._hub.recheck_players([player_id])
        else:
            self._hub.registry.presence.add([player_id])

    def recheck_everywhere(self, *player_ids: str) -> None:
        self._mailbox.send(subjects.ALL_GATEWAYS, RecheckPlayers(list(player_ids)))

    def own_key(self) -> RequestKey:
        """Without a key from the caller, this gateway's own repeats still need one."""
        return RequestKey(self.wiring.random_hex(32), "")
