"""One search worker. It never writes to the store: at its priority, it could hold a lock for long."""

import asyncio
import os
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import orjson

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.search import SEARCH_HEARTBEAT_S, ChooseMove, ReviewHand, ReviewProgress, SearchHeartbeat
from cluster.runtime.tasks import Tasks
from cluster.wiring import Wiring
from engine.moves import Move
from engine.search.advice import Steps, knowledge_at_end, strong_move
from engine.search.review import review

MOST_MOVES, MOST_REVIEWS = 24, 12
_MOVES_AT_FULL_EFFORT = 3
"""With more in the queue, each gets a smaller share of its play-outs. That loses less than a miss would."""
_SLICE_S = 0.005
_SLICES_A_ROUND = 4
"""Reviews get one of them while bots are waiting too."""
_UNASKED_S = 20


@dataclass
class _Job:
    steps: Steps[Any]
    given_up_at: float
    outcome: asyncio.Future[Any] = field(default_factory=lambda: asyncio.get_running_loop().create_future())


class SearchWorker:
    def __init__(self, wiring: Wiring, worker_id: str, node_id: str) -> None:
        self._wiring, self._id, self._node_id = wiring, worker_id, node_id
        self._tasks, self._mailbox, self._clock = Tasks(), Mailbox(wiring), asyncio.get_running_loop().time
        self._moves: deque[_Job] = deque()
        self._reviews: deque[_Job] = deque()
        self._known_reviews: dict[str, _Job] = {}
        """Finished ones too, until nobody asks any more."""
        self._progress: dict[str, float] = {}
        self._has_work = asyncio.Event()
        self.answered = self.missed = 0

    def start(self) -> None:
        self._mailbox.serve(subjects.search_worker(self._id), {ChooseMove: self._choose, ReviewHand: self._review})
        self._tasks.every(SEARCH_HEARTBEAT_S, self._tick)
        self._tasks.spawn(self._work())

    def stop(self) -> None:
        self._tasks.cancel()
        self._mailbox.close()

    async def _choose(self, message: ChooseMove) -> Move:
        def steps() -> Steps[Move]:
            effort = min(_MOVES_AT_FULL_EFFORT / len(self._moves), 1)
            return (yield from strong_move(*knowledge_at_end(orjson.loads(message.record), message.seat), effort))

        try:
            job = self._queue(self._moves, MOST_MOVES, _Job(steps(), self._clock() + message.within_s))
            move: Move = await job.outcome
        except Exception:
            self.missed += 1
            raise
        self.answered += 1
        return move

    def _review(self, message: ReviewHand) -> ReviewProgress:
        key, given_up_at = message.key, self._clock() + _UNASKED_S
        if (job := self._known_reviews.get(key)) is None:
            steps = review(message.record, message.seat, lambda done: self._progress.update({key: done}))
            job = self._known_reviews[key] = self._queue(self._reviews, MOST_REVIEWS, _Job(steps, given_up_at))
        job.given_up_at = given_up_at
        if job.outcome.done():
            return ReviewProgress(1, job.outcome.result())
        return ReviewProgress(self._progress.get(key, 0))

    def _queue(self, jobs: deque[_Job], most: int, job: _Job) -> _Job:
        if len(jobs) >= most:
            raise refusals.search_busy()
        jobs.append(job)
        self._has_work.set()
        return job

    async def _work(self) -> None:
        while await self._has_work.wait():
            for number in range(_SLICES_A_ROUND):
                if jobs := (self._moves or self._reviews) if number else (self._reviews or self._moves):
                    self._run_slice(jobs)
                    await asyncio.sleep(0)
            if not (self._moves or self._reviews):
                self._has_work.clear()

    def _run_slice(self, jobs: deque[_Job]) -> None:
        job, ends_at = jobs[0], self._clock() + _SLICE_S
        if job.outcome.cancelled():
            jobs.popleft()
            return
        try:
            while self._clock() < ends_at:
                if jobs is self._moves and self._clock() > job.given_up_at:
                    raise refusals.search_busy()
                next(job.steps)
        except StopIteration as stop:
            jobs.popleft().outcome.set_result(stop.value)
        except Exception as error:
            jobs.popleft().outcome.set_exception(error)

    def _tick(self) -> None:
        for key, job in list(self._known_reviews.items()):
            if self._clock() > job.given_up_at:
                job.outcome.cancel()
                del self._known_reviews[key]
                self._progress.pop(key, None)
        heartbeat = SearchHeartbeat(
            id=self._id,
            node=self._node_id,
            pid=os.getpid(),
            supports=self._wiring.supports,
            queued=len(self._moves) + len(self._reviews),
            moves=self.answered,
            missed=self.missed,
        )
        self._mailbox.publish(subjects.SEARCH_HEARTBEATS, heartbeat)
