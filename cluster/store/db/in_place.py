"""SQLite writes on the caller's own thread. On a quick disk, a trip to another thread costs more than the commit."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

P = ParamSpec("P")
T = TypeVar("T")

_LOOK_AGAIN_S = 0.0003
_LONGEST_WAIT_S = 0.01
_SLOW_COMMIT_S = 0.01
_REST_S = 10


class _Open(NamedTuple):
    lock: int
    db: Connection
    driver: Any


class InPlace:
    def __init__(self, engine: Engine, lock_path: Path) -> None:
        self._engine, self._lock_path = engine, lock_path
        self._open: _Open | None = None
        self._began_at = self._usual_s = self._rest_until = 0.0

    def begin(self) -> bool:
        """False if the write would hold up the event loop: another writer stays at work, or the disk has been slow."""
        now = time.monotonic()
        if now < self._rest_until:
            return False
        try:
            if self._open is None:
                db = self._engine.connect()
                lock = os.open(self._lock_path, os.O_RDWR | os.O_CREAT, 0o600)
                self._open = _Open(lock, db, db.connection.driver_connection)
            _lock(self._open.lock, now + _LONGEST_WAIT_S)
            self._open.driver.execute("BEGIN IMMEDIATE")
        except (OSError, DBAPIError, sqlite3.Error):
            if self._open is not None:
                fcntl.flock(self._open.lock, fcntl.LOCK_UN)
            return False
        self._began_at = time.monotonic()
        return True

    def finish(self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Do the work of the transaction that has begun, and commit it."""
        assert self._open is not None
        lock, db, driver = self._open
        try:
            result = work(db, *args, **kwargs)
            driver.execute("COMMIT")
        except BaseException:
            # A failed commit may leave its transaction open, and SQLAlchemy may have given the connection up.
            self.close()
            raise
        fcntl.flock(lock, fcntl.LOCK_UN)
        now = time.monotonic()
        self._usual_s += (now - self._began_at - self._usual_s) / 32
        if self._usual_s > _SLOW_COMMIT_S:
            self._usual_s, self._rest_until = 0, now + _REST_S
        return result

    def close(self) -> None:
        """Rolls back what is not committed. The next write connects again."""
        opened, self._open = self._open, None
        if opened is not None:
            try:
                opened.db.close()
            finally:
                self._engine.dispose()
                os.close(opened.lock)


def _lock(descriptor: int, until: float) -> None:
    """A blocking lock has no time limit, and its holder may be frozen."""
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > until:
                raise
            time.sleep(_LOOK_AGAIN_S)
