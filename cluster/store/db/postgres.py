"""Connections to PostgreSQL that follow its primary, and keep nothing in the session.

Behind a pooler such as PgBouncer, each transaction may run in another session, and after a switchover on another
server. So each transaction's first round trip also gives its settings, and fails unless the server takes writes.
"""

import re
import select
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.pq import ExecStatus, PGconn, Ping
from sqlalchemy import URL, Connection, Engine, event
from sqlalchemy.exc import DBAPIError

from cluster.store.db.pipeline import Driver, Pipeline
from cluster.store.db.postgres_urls import transaction_settings
from cluster.store.db.statements import PIPELINE, flush
from cluster.store.db.writers import APPLICATION_NAME

T = TypeVar("T")

_DEFAULTS = {
    "connect_timeout": 3,
    "keepalives_idle": 2,
    "keepalives_interval": 1,
    "keepalives_count": 3,
    "tcp_user_timeout": 5000,
}
_READ_ONLY = "SHOW transaction_read_only"
_IF_WRITABLE = " WHERE current_setting('transaction_read_only') = 'off'"
_PLACE = ("host", "hostaddr", "port")
_PASSING = re.compile(
    "server login has been failing|cannot connect to server|client_login_timeout|query_wait_timeout|"
    "the database system is|no more connections allowed|too many clients|connection slots|"
    "session is read-only|server is in hot standby"
)
"""From those who answer a ping as if all were well: a PgBouncer whose server is away, a full server, a standby."""


class NoServer(psycopg.OperationalError):
    """None of the URL's hosts gave a connection."""

    failures: Sequence[tuple[dict[str, Any], psycopg.Error]] = ()
    """The parameters of each attempt, and its error."""

    def is_refusal(self) -> bool:
        """Whether a server is up but turns this login down, as for a wrong password, database or certificate."""
        return any(_is_refusal(parameters, error) for parameters, error in self.failures)


class _TakesNoWrites(psycopg.OperationalError):
    pass


class _HungUp(psycopg.OperationalError):
    pass


class Primary:
    """`engine` connects to whichever of the URL's hosts takes writes. With `or_standby`, to any if none does."""

    def __init__(self, url: URL, create_engine: Callable[..., Engine], or_standby: bool = False) -> None:
        arguments = {key: value for key, value in _DEFAULTS.items() if key not in url.query}
        name = " ".join([APPLICATION_NAME, *url.normalized_query.get("application_name", ())])
        self.engine = create_engine(url, connect_args={**arguments, "application_name": name})
        event.listen(self.engine, "do_connect", self._connect)
        event.listen(self.engine, "before_cursor_execute", lambda db, *_: flush(db))
        self._or_standby = or_standby
        self._last_place: dict[str, str] | None = None
        self._settings = {
            False: transaction_settings(url),
            True: transaction_settings(url) | {"application_name": name},
        }

    def begin(self, writes: bool) -> Connection:
        """A connection with its transaction begun, on which each statement leaves at once."""
        return self._attempt(writes, lambda db, pipeline: pipeline.flush(db))[0]

    def run(self, writes: bool, work: Callable[[Connection], T], is_single_trip: bool) -> T:
        """A whole transaction. Its BEGIN travels with the first statements, and its end with the last."""
        ending = "COMMIT" if writes else "ROLLBACK"

        def whole(db: Connection, pipeline: Pipeline) -> T:
            db.begin()
            if is_single_trip:
                pipeline.end_with_next_trip(ending)
            result = work(db)
            pipeline.end(db, ending)
            return result

        db, result = self._attempt(writes, whole)
        db.close()
        return result

    def _attempt(self, writes: bool, work: Callable[[Connection, Pipeline], T]) -> tuple[Connection, T]:
        """Pooled connections that have died or are on a standby are thrown away, and `work` begins again."""
        while True:
            db = self.engine.connect()
            was_pooled, db.info["used"] = "used" in db.info, True
            driver: Any = db.connection.driver_connection
            pipeline: Pipeline = db.info[PIPELINE]
            try:
                if was_pooled and _has_hung_up(driver):
                    raise _HungUp
                pipeline.start()
                self._send_begin(db, pipeline, writes)
                result = work(db, pipeline)
                pipeline.stop()
                return db, result
            except BaseException as error:
                pipeline.stop()
                is_unfit = isinstance(error, _TakesNoWrites | _HungUp)
                broke_at_first = driver.closed and pipeline.trips == 1 and not pipeline.may_have_committed
                if is_unfit or driver.closed:
                    # Closed in mid-transaction, which makes PgBouncer give up its own connection to that server too.
                    db.invalidate()
                db.close()
                if not (was_pooled and (is_unfit or (broke_at_first and isinstance(error, DBAPIError)))):
                    raise

    def _send_begin(self, db: Connection, pipeline: Pipeline, writes: bool) -> None:
        driver: Any = db.connection.driver_connection
        settings = self._settings[writes]
        pipeline.add(db, f"BEGIN ISOLATION LEVEL {'READ COMMITTED' if writes else 'REPEATABLE READ'}")
        sql = "SELECT " + ", ".join(f"set_config('{name}', ${place}, true)" for place, name in enumerate(settings, 1))
        if self._or_standby:
            pipeline.add(db, sql, [[*settings.values()]])
        else:
            pipeline.add(db, sql + _IF_WRITABLE, [[*settings.values()]], otherwise=_takes_no_writes(driver))

    def _connect(self, _dialect: object, record: Any, _args: object, parameters: dict[str, Any]) -> Driver:
        driver, is_own_session = self._find_server(parameters)
        # A prepared statement belongs to one session.
        record.info[PIPELINE] = Pipeline(driver, prepares=is_own_session)
        return driver

    def _find_server(self, parameters: dict[str, Any]) -> tuple[Driver, bool]:
        """Not left to `target_session_attrs`, which PgBouncer answers from what its server was when they first met."""
        lists = [str(parameters.get(key, "")).split(",") for key in _PLACE]
        places = [{key: to for key, to in zip(_PLACE, each, strict=True) if to} for each in zip_longest(*lists)]
        common = {key: value for key, value in parameters.items() if key not in _PLACE}
        failures: list[tuple[dict[str, Any], psycopg.Error]] = []
        # A dead machine at the head of the list would cost every new connection its timeout.
        for place in sorted(places, key=lambda place: place != self._last_place):
            try:
                opened = _open(common | place, needs_writes=True)
            except psycopg.Error as error:
                failures.append((common | place, error))
            else:
                self._last_place = place
                return opened
        for tried, failure in failures:
            if self._or_standby and isinstance(failure, _TakesNoWrites):
                return _open(tried, needs_writes=False)
        no_server = NoServer("; ".join(_first_line(tried, failure) for tried, failure in failures))
        no_server.failures = failures
        raise no_server


def is_pooled(driver: Driver) -> bool:
    """A pooler makes up the process id that it gives its client."""
    return int(_ask(driver, b"SELECT pg_backend_pid()")) != driver.info.backend_pid


def _open(parameters: dict[str, Any], needs_writes: bool) -> tuple[Driver, bool]:
    """The connection, and whether its session is its own."""
    # Once psycopg has prepared a statement, each rollback drops all that are prepared, the pipeline's too.
    driver = psycopg.connect(**parameters, prepare_threshold=None)
    try:
        if _ask(driver, f"BEGIN; {_READ_ONLY}".encode()) != b"off" and needs_writes:
            raise _takes_no_writes(driver)
        if pooled := is_pooled(driver):
            # A client with no name inherits the session's, and an earlier format would pass for this one.
            name = f"pooled {parameters['application_name']}"
            driver.execute("SELECT set_config('application_name', %s, false)", [name])
        driver.commit()
    except BaseException:
        driver.close()
        raise
    return driver, not pooled


def _has_hung_up(driver: Driver) -> bool:
    """An idle connection has nothing else to say. Found out by a trip with a COMMIT, its outcome would be unknown."""
    poll = select.poll()
    poll.register(driver.fileno(), select.POLLIN)
    return bool(poll.poll(0))


def _is_refusal(parameters: dict[str, Any], error: psycopg.Error) -> bool:
    """libpq gives no code for a failed login, and the server's words may be in any language. So it is pinged."""
    if isinstance(error, psycopg.ProgrammingError):
        return True
    if isinstance(error, _TakesNoWrites | psycopg.errors.ConnectionTimeout) or _PASSING.search(str(error)):
        return False
    # With no password and no check of the certificate, so that a wrong one does not look like a server that is away.
    kept = {key: parameters[key] for key in (*_PLACE, "user", "dbname", "connect_timeout") if key in parameters}
    return PGconn.ping(make_conninfo(sslmode="prefer", **kept).encode()) == Ping.OK


def _ask(driver: Driver, statements: bytes) -> bytes:
    """The last statement's value, in one round trip. Through a cursor, psycopg would first send a BEGIN of its own."""
    result = driver.pgconn.exec_(statements)
    if result.status != ExecStatus.TUPLES_OK:
        raise psycopg.OperationalError(result.error_message.decode(errors="replace"))
    return result.get_value(0, 0) or b""


def _takes_no_writes(driver: Driver) -> _TakesNoWrites:
    return _TakesNoWrites(f"the server at {driver.info.host}, port {driver.info.port}, is a standby or read-only")


def _first_line(parameters: dict[str, Any], failure: psycopg.Error) -> str:
    line, host = str(failure).partition("\n")[0], parameters.get("host", "")
    return line if host in line else f"{host}: {line}"
