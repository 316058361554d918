"""Follows each review that a player has asked for while the search pool works on it, and stores the result."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

import orjson

from cluster import refusals
from cluster.messages.search import ReviewHand, ReviewProgress
from cluster.runtime.tasks import Tasks
from cluster.search_pool import SearchPool
from cluster.store.db.database import Store
from cluster.store.rooms import reviews
from engine.game import Game, Json
from engine.words import Refusal
from gateway.limits import Limit
from gateway.memo import Flights

_CALL_S = 3
_ASK_EVERY_S = 0.5
_MOST_UNANSWERED_ASKS = 20
_MOST_UNDER_WAY = 200


class ReviewKey(NamedTuple):
    match_id: str
    number: int
    seat: int


class Reviews:
    def __init__(self, store: Store, pool: SearchPool, tasks: Tasks, limit: Limit) -> None:
        self._store, self._pool, self._tasks, self._limit = store, pool, tasks, limit
        self._progress: dict[ReviewKey, float] = {}
        self._starts = Flights[ReviewKey, float]()

    async def progress_of(self, key: ReviewKey, game: Game, record: Json, player_id: str) -> float:
        """Starts it, unless it is under way. Raises `Refusal`."""
        if key in self._progress:
            return self._progress[key]
        return await self._starts.join(key, lambda: self._start(key, game, record, player_id))

    async def _start(self, key: ReviewKey, game: Game, record: Json, player_id: str) -> float:
        if len(self._progress) >= _MOST_UNDER_WAY:
            raise refusals.search_busy()
        self._limit.check(player_id)
        message = ReviewHand(" ".join(map(str, key)), record, key.seat)
        first = await self._pool.call(game, message.key, message, _CALL_S)
        # Only work that the pool has taken on counts against the player.
        with suppress(Refusal):
            self._limit.take(player_id)
        self._progress[key] = first.done
        self._tasks.spawn(self._follow(key, game, message, first))
        return first.done

    async def _follow(self, key: ReviewKey, game: Game, message: ReviewHand, last: ReviewProgress) -> None:
        """If its worker dies, the same question starts the work on another."""
        unanswered = 0
        try:
            while last.review is None and unanswered < _MOST_UNANSWERED_ASKS:
                await asyncio.sleep(_ASK_EVERY_S)
                try:
                    last, unanswered = await self._pool.call(game, message.key, message, _CALL_S), 0
                except Refusal as refused:
                    unanswered += 1 if refused.code in ("search_away", "search_busy") else _MOST_UNANSWERED_ASKS
                self._progress[key] = last.done
            if last.review is not None:
                await self._store.write(reviews.keep, *key, orjson.dumps(last.review))
        finally:
            del self._progress[key]
