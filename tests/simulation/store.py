"""The real SQL on SQLite in memory, behind virtual latency: one writer at a time, and commits that go wrong."""

import asyncio
import functools
import sqlite3
from collections import deque
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy.exc import DBAPIError

from cluster.store.db.database import Database, StoreUnavailable
from cluster.store.db.migrate import migrate
from cluster.store.rooms.shards import Fenced

_POLL_S = 0.05


@functools.cache
def _migrated():
    """One connection serves every run, so that SQLAlchemy compiles each statement once."""
    db, empty = Database("sqlite:///:memory:").engine.connect(), sqlite3.connect(":memory:")
    migrate(db)
    db.commit()
    db.connection.driver_connection.backup(empty)
    return db, empty


@dataclass
class _Transaction:
    client: "Store"
    work: Callable
    args: tuple
    kwargs: dict
    answer: asyncio.Future
    doomed: bool = False
    """It is rolled back."""
    answered: bool = False

    @property
    def name(self):
        return self.work.__name__


class Server:
    def __init__(self, rng, trace):
        self.rng, self.trace, self.loop = rng, trace, asyncio.get_running_loop()
        self._db, empty = _migrated()
        self._driver = self._db.connection.driver_connection
        empty.backup(self._driver)
        self._writers = deque()
        self.fault_rate, self.slowness = 0, 1
        self.outages = self.stalls = 0
        self.on_write = lambda process, write: None
        """Called as a write is about to commit."""

    @contextmanager
    def transaction(self, keep=True):
        self._driver.execute("BEGIN")
        try:
            yield self._db
            if keep:
                self._driver.commit()
        finally:
            self._driver.rollback()

    def read(self, read):
        self.loop.outside(self._latency_s(), self._read, read)

    def write(self, write):
        """At most one of a process's writes is on its way."""
        delay_s = self._latency_s()
        # A shard commits far more often than the others write.
        times = 1 if write.name == "commit" else 10
        if self._strikes(times):
            self.trace.count("commits slow to start", write.client.process)
            delay_s += self.rng.uniform(0, 4)
        if self._strikes(times):
            write.doomed = self.rng.random() < 0.5
            self.trace.count("unknown commits lost" if write.doomed else "unknown commits kept", write.client.process)
            self._answer(write, StoreUnavailable("the connection broke"), self.rng.uniform(0, 3 * delay_s))
        self.loop.outside(delay_s, self._queue, write)

    def _read(self, read):
        if self._is_away(read) or self._strikes():
            self._answer(read, StoreUnavailable("the database is away"))
        else:
            outcome = self._execute(read, keep=False)
            self._answer(read, outcome, self.rng.uniform(0, 3) if self._strikes() else 0)

    def _queue(self, write):
        self._writers.append(write)
        if len(self._writers) == 1:
            self.loop.outside(self._latency_s(), self._commit)

    def _commit(self):
        if self.stalls:
            self.loop.outside(_POLL_S, self._commit)
            return
        write = self._writers.popleft()
        process = write.client.process
        if self._is_away(write) or (not process.alive and self.rng.random() < 0.5):
            self.trace.count("commits failed", process)
            outcome = StoreUnavailable("the database is away")
        else:
            if not process.alive:
                self.trace.count("commits after a crash", process)
            self.on_write(process, write)
            outcome = self._execute(write, keep=not write.doomed)
            self.trace.note(f"{process.name} writes {write.name}: {type(outcome).__name__}")
            if isinstance(outcome, Fenced) and write.name == "commit":
                self.trace.count("fenced commits", process)
            elif write.name == "commit" and not write.doomed:
                self.trace.counts.update(f"journaled: {entry.command.t}" for entry in write.args[-1].entries)
        self._answer(write, outcome, self.rng.uniform(0, 3) if self._strikes() else 0)
        write.client.write_ended()
        if self._writers:
            self.loop.outside(self._latency_s(), self._commit)

    def _execute(self, transaction, keep):
        try:
            with self.transaction(keep) as db:
                result = transaction.work(db, *transaction.args, **transaction.kwargs)
            return _Returned(result) if isinstance(result, Exception) else result
        except (DBAPIError, sqlite3.Error) as error:
            # The real store would report a broken constraint as an outage, and be asked again for ever.
            self.trace.violate("errors", f"the database refused {transaction.name}: {getattr(error, 'orig', error)}")
            return StoreUnavailable("refused")
        except Exception as error:
            return error

    def _answer(self, transaction, outcome, delay_s=0):
        if not transaction.answered:
            transaction.answered = True
            transaction.client.process.later(delay_s, _settle, transaction.answer, outcome)

    def _is_away(self, transaction):
        return self.outages or transaction.client.cuts

    def _strikes(self, times=1):
        return self.fault_rate and self.rng.random() < times * self.fault_rate

    def _latency_s(self):
        return self.slowness * (0.0005 + 0.002 * self.rng.random())


@dataclass
class _Returned:
    """An exception that the work returned, and did not raise."""

    value: Exception


def _settle(answer, outcome):
    if answer.done():
        return
    if isinstance(outcome, Exception):
        answer.set_exception(outcome)
    else:
        answer.set_result(outcome.value if isinstance(outcome, _Returned) else outcome)


class Store:
    """One process's `Store`. As on a writer thread, a write that has begun goes on though its caller is cancelled."""

    def __init__(self, server, process):
        self._server, self.process = server, process
        self._writes, self._writing = deque(), False
        self.cuts = 0

    async def read(self, work, /, *args, **kwargs):
        self._server.read(read := self._transaction(work, args, kwargs))
        return await read.answer

    read_slowly = read

    async def write(self, work, /, *args, **kwargs):
        self._writes.append(write := self._transaction(work, args, kwargs))
        self._begin_next()
        return await write.answer

    def write_ended(self):
        self._writing = False
        self.process.later(0, self._begin_next)

    def _begin_next(self):
        while self._writes and not self._writing:
            if not (write := self._writes.popleft()).answer.cancelled():
                self._writing = True
                self._server.write(write)

    def _transaction(self, work, args, kwargs):
        return _Transaction(self, work, args, kwargs, self.process.loop.create_future())
