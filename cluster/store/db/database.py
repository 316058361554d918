"""Transactions on SQLite or PostgreSQL, off the event loop."""

import asyncio
import fcntl
import os
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import orjson
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, insert
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from cluster.release import FORMAT
from cluster.settings import SettingsError
from cluster.store.db.in_place import InPlace
from cluster.store.db.moved import check_not_moved
from cluster.store.db.postgres_urls import read_url, with_a_port_for_each_host
from cluster.store.db.statements import Statement, flush
from cluster.store.db.writers import SQLITE_FUNCTION

P = ParamSpec("P")
T = TypeVar("T")

_READERS = 2
GATEWAY_READERS = 6
"""On PostgreSQL. A reader waits out each round trip, and every request begins with one."""
_MOST_WAITING = 2000
SLOW_READ_LIMIT_S = 5.0
"""How long a slow read may run, and how long it may wait for its turn before that."""
MOST_SLOW_READS = 16
_SQLITE_STEPS_PER_LOOK = 20_000


class StoreUnavailable(Exception):
    """The transaction failed for a reason that may pass. If it was a write, it may have committed all the same."""


class StoreRejected(StoreUnavailable):
    """The database is there, but refused a row. The transaction was rolled back, and would fail again."""


class StoreBusy(StoreUnavailable):
    """Too many slow reads were waiting, so this one was not begun."""


class StoreTooSlow(StoreUnavailable):
    """A slow read was stopped at its time limit."""


class Store(Protocol):
    async def read(self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` on one consistent picture of the store."""

    async def read_slowly(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """As `read`, for searches and reports, which play must never wait for. Raises `StoreBusy` or `StoreTooSlow`."""

    async def write(self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` in one transaction, and return once it is on disk. An exception rolls it back."""


class Database:
    """The real store. Commands that have no event loop use `reading` and `writing`."""

    def __init__(
        self, url: str, writes_in_place: bool = False, *, or_standby: bool = False, readers: int = _READERS
    ) -> None:
        """With `writes_in_place`, an SQLite write that need hardly wait is made on the caller's own thread.

        With `or_standby`, a PostgreSQL server that takes no writes will do. What is read there may be out of date.
        """
        self.url = parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._primary = None
        if self.is_sqlite:
            check_not_moved(str(self.url.database))
            self.engine = _open_sqlite(self.url)
        else:
            # Imported late: a cluster on SQLite need not load the driver into each of its processes.
            from cluster.store.db.postgres import Primary

            self._primary = Primary(self.url, partial(_create_engine, pool_size=readers + 3), or_standby)
            self.engine = self._primary.engine
        self._turn = _WriterTurn(writer_lock_path(self.url)) if self.is_sqlite else nullcontext()
        self._in_place = None
        if writes_in_place and self.is_sqlite:
            self._in_place = InPlace(_open_sqlite(self.url, timeout_s=0), writer_lock_path(self.url))
        self._failures = (DBAPIError, self.engine.dialect.loaded_dbapi.Error, PoolTimeout, OSError)
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(_READERS if self.is_sqlite else readers, "store-reader")
        self._slow_reader = ThreadPoolExecutor(1, "store-slow-reader")
        self._waiting = self._slow_reads = 0

    async def read(self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(False, lambda db: work(db, *args, **kwargs), hasattr(work, "is_single_trip"))

    async def read_slowly(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        asked_at = time.monotonic()

        def run() -> T:
            if time.monotonic() - asked_at > SLOW_READ_LIMIT_S:
                raise StoreBusy(f"a slow read waited over {SLOW_READ_LIMIT_S:g} s for its turn")
            with self.reading() as db, _time_limit(db, SLOW_READ_LIMIT_S):
                return work(db, *args, **kwargs)

        if self._slow_reads >= MOST_SLOW_READS:
            raise StoreBusy("too many slow reads are waiting")
        self._slow_reads += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._slow_reader, run)
        finally:
            self._slow_reads -= 1

    async def write(self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        if self._in_place is not None and not self._waiting and self._in_place.begin():
            try:
                return self._in_place.finish(work, *args, **kwargs)
            except self._failures as error:
                raise _unavailable(error) from error
        return await self._run(True, lambda db: work(db, *args, **kwargs), hasattr(work, "is_single_trip"))

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._failures_as_unavailable(), self._connect(writes=False) as db:
            if self.is_sqlite:
                execute_directly(db, "BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        # All writers of an SQLite store wait for the turn, so it is taken last and given up first.
        with self._failures_as_unavailable(), self._connect(writes=True) as db, self._turn, db.begin():
            if self.is_sqlite:
                execute_directly(db, "BEGIN IMMEDIATE")
            yield db

    def close(self) -> None:
        for threads in (self._writer, self._readers, self._slow_reader):
            threads.shutdown(wait=False, cancel_futures=True)
        if self._in_place is not None:
            self._in_place.close()
        self.engine.dispose()

    def _connect(self, writes: bool) -> Connection:
        return self.engine.connect() if self._primary is None else self._primary.begin(writes)

    @contextmanager
    def _failures_as_unavailable(self) -> Iterator[None]:
        try:
            yield
        except self._failures as error:
            raise _unavailable(error) from error

    async def _run(self, writes: bool, work: Callable[[Connection], T], is_single_trip: bool) -> T:
        def run() -> T:
            if self._primary is not None:
                with self._failures_as_unavailable():
                    return self._primary.run(writes, work, is_single_trip)
            with self.writing() if writes else self.reading() as db:
                return work(db)

        if self._waiting >= _MOST_WAITING:
            raise StoreUnavailable("too many transactions are waiting")
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._writer if writes else self._readers, run)
        finally:
            self._waiting -= 1


class _WriterTurn:
    """SQLite's waiters sleep and retry, which starves some. The kernel wakes the waiters on a file lock at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor = -1

    def __enter__(self) -> None:
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except BaseException:
            os.close(descriptor)
            raise
        self._descriptor = descriptor

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


@contextmanager
def _time_limit(db: Connection, seconds: float) -> Iterator[None]:
    """For all the statements of one transaction together."""
    deadline = time.monotonic() + seconds
    driver: Any = db.connection.driver_connection
    is_sqlite = db.dialect.name == "sqlite"
    too_slow = StoreTooSlow(f"the read took over {seconds:g} s")
    allowed_s = float("inf")

    @event.listens_for(db, "before_cursor_execute")
    def limit_statement(*_: object) -> None:
        nonlocal allowed_s
        if (left_s := deadline - time.monotonic()) <= 0:
            raise too_slow
        # PostgreSQL's limit is for each statement, and setting it costs a round trip.
        if not is_sqlite and allowed_s - left_s > seconds / 10:
            allowed_s = left_s
            driver.execute(f"SET LOCAL statement_timeout = {int(left_s * 1000) + 1}", prepare=False)

    if is_sqlite:
        driver.set_progress_handler(lambda: time.monotonic() > deadline, _SQLITE_STEPS_PER_LOOK)
    try:
        yield
    except (DBAPIError, db.dialect.loaded_dbapi.Error) as error:
        if time.monotonic() > deadline:
            raise too_slow from error
        raise
    finally:
        if is_sqlite:
            driver.set_progress_handler(None, 0)


def _unavailable(error: BaseException) -> StoreUnavailable:
    failure = StoreRejected if isinstance(error, IntegrityError | DataError) else StoreUnavailable
    return failure(str(getattr(error, "orig", error)).partition("\n")[0])


def execute_directly(db: Connection, sql: str, *parameters: object) -> Any:
    """The driver's own cursor. Write each parameter as `?`."""
    flush(db)
    driver: Any = db.connection.driver_connection
    return driver.execute(sql if db.dialect.name == "sqlite" else sql.replace("?", "%s"), parameters)


def writer_lock_path(url: URL) -> Path:
    """The file that the process now writing to an SQLite store holds a lock on."""
    return Path(f"{url.database}-writer")


def parse_url(text: str) -> URL:
    try:
        url = with_a_port_for_each_host(read_url(text))
    except (ArgumentError, ValueError):
        raise SettingsError(
            "Setting database: not a URL like postgresql://user:password@host/name, or with host:port,host:port"
        ) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or not url.database:
        raise SettingsError("Setting database: only postgresql://... and sqlite:///FILE are supported")
    return url


def upsert_into(dialect: str, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_update`. It costs more to build than to run, so keep what you make of it."""
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def insert_if_new(db: Connection, table: Table, row: Mapping[str, object]) -> bool:
    """False if a key of the row is taken. On PostgreSQL this waits for a transaction that is taking it."""
    return inserting_new(table).send(db, **row).first() is not None


@cache
def inserting_new(table: Table) -> Statement:
    """It gives the key of its row, unless that is taken. Use `send`: SQLite has no RETURNING for many rows at once."""
    return Statement(lambda dialect: upsert_into(dialect, table).on_conflict_do_nothing().returning(*table.primary_key))


@cache
def inserting(table: Table) -> Statement:
    return Statement(insert(table))


_create_engine = partial(
    create_engine,
    json_serializer=lambda value: orjson.dumps(value).decode(),
    json_deserializer=orjson.loads,
    # Parameters hold hidden cards, and errors go to logs.
    hide_parameters=True,
)


def _open_sqlite(url: URL, timeout_s: float = 10) -> Engine:
    engine = _create_engine(url, connect_args={"isolation_level": None, "timeout": timeout_s})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        if connection.execute("PRAGMA journal_mode").fetchone()[0] == "delete":
            # When two connections switch at once, SQLite refuses one of them and does not wait.
            with _WriterTurn(writer_lock_path(url)):
                connection.execute("PRAGMA journal_mode=WAL")
        for pragma in ("synchronous=FULL", "foreign_keys=ON", "journal_size_limit=33554432"):
            connection.execute(f"PRAGMA {pragma}")
        connection.create_function(SQLITE_FUNCTION, 0, lambda: FORMAT)

    return engine
