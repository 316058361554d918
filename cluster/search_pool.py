"""The search pool as its callers know it, from its heartbeats."""

import asyncio
from hashlib import sha256
from typing import TypeVar

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.base import Message
from cluster.messages.search import SEARCH_HEARTBEAT_S, SearchHeartbeat
from engine.game import Game
from engine.room import capabilities

T = TypeVar("T")

_SILENT_S = 3 * SEARCH_HEARTBEAT_S


class SearchPool:
    def __init__(self, mailbox: Mailbox) -> None:
        self._mailbox, self._clock = mailbox, asyncio.get_running_loop().time
        self._heard: dict[str, tuple[float, SearchHeartbeat]] = {}
        mailbox.listen(subjects.SEARCH_HEARTBEATS, SearchHeartbeat, self._hear)

    @property
    def workers(self) -> list[SearchHeartbeat]:
        return [beat for at, beat in self._heard.values() if self._clock() - at < _SILENT_S]

    def can_search(self, game: Game) -> bool:
        return bool(self._able(game))

    async def call(self, game: Game, key: str, message: Message[T], timeout_s: float) -> T:
        """All callers send one key to the same worker. Raises `Refusal`."""
        if not (able := self._able(game)):
            raise refusals.search_away()
        worker_id = max(able, key=lambda each: sha256(f"{key} {each}".encode()).digest())
        try:
            return await self._mailbox.call(subjects.search_worker(worker_id), message, timeout_s)
        except NoAnswer:
            raise refusals.search_busy() from None

    def _able(self, game: Game) -> list[str]:
        needed = capabilities.rules(game.id, game.version)
        return [beat["id"] for beat in self.workers if game.sampler is not None and needed in beat["supports"]]

    def _hear(self, beat: SearchHeartbeat) -> None:
        if beat["id"] not in self._heard:
            self._heard = {each["id"]: self._heard[each["id"]] for each in self.workers}
        self._heard[beat["id"]] = self._clock(), beat
