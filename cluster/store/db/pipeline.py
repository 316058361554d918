"""Many statements in one round trip to PostgreSQL, in libpq's pipeline mode.

The server skips all that follows a statement that fails, and that includes the COMMIT. So a check needs no round trip
of its own, provided that it fails on the server: a statement that must give a row divides by its number of rows.

psycopg's own pipeline makes a cursor and a system call for each statement, and a round trip for its BEGIN.
"""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NamedTuple

import psycopg
from psycopg import generators
from psycopg.abc import PQGen
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import DivisionByZero, error_from_result
from psycopg.pq import ExecStatus, Format
from psycopg.pq.abc import PGresult
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

Driver = psycopg.Connection[Any]
OnRows = Callable[[Sequence[Sequence[Any]]], None]

_REQUIRING = "WITH found AS ({}) SELECT 1 / count(*) AS fails_on_purpose_if_no_row FROM found"
_SECOND_TRIP = "work that is marked as a single trip has asked for a second"


class _Queued(NamedTuple):
    sql: str
    rows: list[tuple[Sequence[Any], Sequence[Format] | None]]
    on_rows: OnRows | None
    otherwise: Exception | None


class Pipeline:
    """One connection's statements that have yet to leave."""

    def __init__(self, driver: Driver, prepares: bool) -> None:
        self._driver, self._prepares = driver, prepares
        self._queue: list[_Queued] = []
        self._prepared: dict[str, bytes] = {}
        self._numbers = count()
        self._adapter = Transformer(driver)
        self._waits = self._has_ended = False
        self._ends_with: str | None = None
        self.trips = 0
        """How many this transaction has made."""
        self.may_have_committed = False

    def start(self) -> None:
        """For a new transaction. Until `stop`, statements wait for a `flush`."""
        self._waits, self.trips, self.may_have_committed = True, 0, False

    def stop(self) -> None:
        """Forgets what has not left. From now on each statement leaves at once."""
        self._queue, self._waits, self._ends_with, self._has_ended = [], False, None, False

    def end_with_next_trip(self, sql: str) -> None:
        self._ends_with = sql

    def end(self, db: Connection, sql: str) -> None:
        if not self._has_ended:
            self._ends_with = sql
            self.flush(db)

    def add(
        self,
        db: Connection,
        sql: str,
        rows: Sequence[Sequence[Any]] = ((),),
        on_rows: OnRows | None = None,
        otherwise: Exception | None = None,
    ) -> None:
        """The statement runs once for each row of parameters. With `otherwise`, it must give a row each time."""
        if self._has_ended:
            raise RuntimeError(_SECOND_TRIP)
        if otherwise is not None:
            sql, on_rows = _REQUIRING.format(sql), None
        try:
            self._queue.append(_Queued(sql, [*map(self._dump, rows)], on_rows, otherwise))
        except psycopg.Error as error:
            raise DBAPIError.instance(sql, None, error, psycopg.Error) from None
        if not self._waits:
            self.flush(db)

    def flush(self, db: Connection) -> None:
        if self._has_ended:
            raise RuntimeError(_SECOND_TRIP)
        if (ending := self._ends_with) is not None:
            self._queue.append(_Queued(ending, [((), None)], None, None))
            self._has_ended, self.may_have_committed = True, ending == "COMMIT"
        if not self._queue:
            return
        queue, self._queue = self._queue, []
        self.trips += 1
        try:
            failed = self._driver.wait(self._exchange(queue))
        except BaseException as error:
            db.invalidate()
            if isinstance(error, psycopg.Error):
                raise DBAPIError.instance(None, None, error, psycopg.Error) from None
            raise
        if failed is not None:
            statement, failure = failed
            if statement.otherwise is not None and isinstance(failure, DivisionByZero):
                raise statement.otherwise
            raise DBAPIError.instance(statement.sql, None, failure, psycopg.Error)

    def _dump(self, values: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Format] | None]:
        """As text, which the server reads as whichever type the statement needs."""
        formats = [PyFormat.BINARY if type(value) is bytes else PyFormat.TEXT for value in values]
        return self._adapter.dump_sequence(values, formats), self._adapter.formats

    def _exchange(self, queue: list[_Queued]) -> PQGen[tuple[_Queued, psycopg.Error] | None]:
        """Returns the statement that has failed, if any."""
        pgconn, encoding = self._driver.pgconn, self._driver.info.encoding
        pgconn.enter_pipeline_mode()
        steps, failed = self._write(queue), None
        pgconn.pipeline_sync()
        yield from generators.send(pgconn)
        for statement, prepared_as in steps:
            result = yield from self._next_result()
            if result.status == ExecStatus.FATAL_ERROR:
                failed = failed or (statement, error_from_result(result, encoding))
            elif result.status == ExecStatus.COMMAND_OK and prepared_as:
                self._prepared[statement.sql] = prepared_as
            elif result.status == ExecStatus.TUPLES_OK and statement.on_rows is not None:
                self._adapter.set_pgresult(result)
                statement.on_rows(self._adapter.load_rows(0, result.ntuples, tuple))
        yield from self._next_result()
        pgconn.exit_pipeline_mode()
        return failed

    def _write(self, queue: list[_Queued]) -> list[tuple[_Queued, bytes | None]]:
        """Into libpq's buffer. Returns a step for each result to come, with a name if it prepares the statement."""
        pgconn, names = self._driver.pgconn, dict(self._prepared)
        steps: list[tuple[_Queued, bytes | None]] = []
        for statement in queue:
            if not (name := names.get(statement.sql)):
                # The statement with no name lasts until the next, so it leaves nothing in a pooler's session.
                name = names[statement.sql] = b"paizhuo_%d" % next(self._numbers) if self._prepares else b""
                pgconn.send_prepare(name, statement.sql.encode())
                steps.append((statement, name))
            for values, formats in statement.rows:
                pgconn.send_query_prepared(name, values, formats, result_format=Format.BINARY)
                steps.append((statement, None))
        return steps

    def _next_result(self) -> PQGen[PGresult]:
        if not (results := (yield from generators.fetch_many(self._driver.pgconn))):
            raise psycopg.OperationalError("the server closed the connection")
        result: PGresult = results[0]
        return result
