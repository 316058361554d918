"""Many processes on one virtual loop. A callback belongs to the process that set it, and runs only if that does."""

import asyncio
import contextvars
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count

from tests.support.virtual_time import VirtualLoop

CURRENT = contextvars.ContextVar("process", default=None)
"""None for the world outside: the network, the database, the players and the faults."""

_OUTSIDE = contextvars.Context()
_MOST_PASSES_AN_INSTANT = 100_000


class ProcessLoop(VirtualLoop):
    """Timers that are due together run in the order in which they were set."""

    def __init__(self):
        super().__init__()
        self._timers, self._order, self._passes = [], count(), 0
        # A dead process's task must not be collected: that would run its `finally` blocks.
        self.tasks = []

    def call_at(self, when, callback, *args, context=None):
        handle = asyncio.TimerHandle(when, callback, args, self, context)
        heappush(self._timers, (when, next(self._order), handle))
        return handle

    def outside(self, delay_s, callback, *args):
        """For what goes on whatever becomes of the caller."""
        return self.call_at(self.time() + delay_s, callback, *args, context=_OUTSIDE)

    def create_task(self, coro, **options):
        self.tasks.append(task := super().create_task(coro, **options))
        return task

    def abandon_tasks(self):
        for task in self.tasks:
            if not task.done() and task is not asyncio.current_task():
                task._log_destroy_pending = False
                with suppress(Exception):
                    task.get_coro().close()
        self._ready.clear()
        self._timers.clear()

    def _run_once(self):
        ready, timers = self._ready, self._timers
        self._passes += 1
        assert self._passes < _MOST_PASSES_AN_INSTANT, "something spins without waiting"
        if not ready and timers[0][0] > self.time():
            self._jumping.now, self._passes = timers[0][0], 0
        now = self.time()
        while timers and timers[0][0] <= now:
            ready.append(heappop(timers)[2])
        for _ in range(len(ready)):
            if ready and not (handle := ready.popleft())._cancelled:
                process = handle._context.get(CURRENT)
                if process is None or process.running:
                    handle._run()
                else:
                    process.held_back.append(handle)


class Process:
    def __init__(self, name, node=None):
        self.name, self.node = name, node
        self.loop = asyncio.get_running_loop()
        self.running = self.alive = True
        self.held_back, self.on_crash = [], []
        self._context = contextvars.Context()
        self._context.run(CURRENT.set, self)

    def __repr__(self):
        return self.name

    def run(self, function, *args):
        return self._context.copy().run(function, *args)

    def later(self, delay_s, callback, *args):
        self.loop.call_at(self.loop.time() + delay_s, callback, *args, context=self._context)

    def spawn(self, work):
        return self.loop.create_task(work, context=self._context.copy())

    def freeze(self):
        self.running = False

    def thaw(self):
        if self.alive:
            self.running = True
            self.loop._ready.extend(self.held_back)
            self.held_back.clear()

    def crash(self):
        if self.alive:
            self.running = self.alive = False
            for callback in self.on_crash:
                _OUTSIDE.copy().run(callback)
