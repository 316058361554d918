"""Statements that share a round trip. Play uses these, and everything else may use SQLAlchemy's `execute`.

`Statement.send` does not wait. On PostgreSQL, all that a transaction has sent travels together, once somebody reads a
`Reply` or the transaction ends. On SQLite each statement runs at once. Either way they run in order, and none runs
after one that fails. So send every question first and read the replies afterwards, and expect an error at any later
statement, or at the commit.
"""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import orjson
from sqlalchemy import JSON, Boolean, ColumnElement, Connection, Insert, Select, UpdateBase, bindparam, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeDecorator

if TYPE_CHECKING:
    from cluster.store.db.pipeline import Pipeline

F = TypeVar("F", bound=Callable[..., Any])
Query = Select[*tuple[Any, ...]] | UpdateBase
Parameters = Mapping[str, Any]

PIPELINE = "pipeline"
"""The key of a PostgreSQL connection's `Pipeline` in its `info`."""

_DIALECTS = {
    "sqlite": sqlite.dialect(json_deserializer=orjson.loads),
    "postgresql": postgresql.psycopg.dialect(paramstyle="numeric_dollar"),  # type: ignore[no-untyped-call]
}


def single_trip(work: F) -> F:
    """Marks work that sends all its statements before it reads a reply.

    When it is a whole transaction, the transaction's end travels with them. So it must not raise in order to roll back.
    """
    vars(work)["is_single_trip"] = True
    return work


def flush(db: Connection) -> None:
    """Waits for all that has been sent, and raises its error."""
    if not db.invalidated and (pipeline := db.info.get(PIPELINE)) is not None:
        pipeline.flush(db)


class Reply:
    """A statement's rows, as named tuples."""

    def __init__(self, db: Connection, as_row: Callable[[Sequence[Any]], Any], rows: list[Any] | None = None) -> None:
        self._db, self._as_row, self._rows = db, as_row, rows

    def arrive(self, rows: Sequence[Sequence[Any]]) -> None:
        self._rows = [*map(self._as_row, rows)]

    def all(self) -> list[Any]:
        if self._rows is None:
            flush(self._db)
        assert self._rows is not None
        return self._rows

    def __iter__(self) -> Iterator[Any]:
        return iter(self.all())

    def first(self) -> Any:
        return next(iter(self), None)

    def scalar(self) -> Any:
        return next((row[0] for row in self), None)


class Statement:
    """Compiled once for each set of parameters' names, so make it a constant. It may have no list: see `one_of`."""

    def __init__(self, query: Query | Callable[[str], Query]) -> None:
        """A function is given the dialect's name."""
        self._query = query
        self._compiled: dict[tuple[str, ...], _Compiled] = {}

    def send(self, db: Connection, /, **parameters: Any) -> Reply:
        return self._send(db, [parameters])

    def send_each(self, db: Connection, rows: Sequence[Parameters]) -> None:
        """All the rows have the same keys."""
        if rows:
            self._send(db, rows)

    def require(self, db: Connection, otherwise: Exception, /, **parameters: Any) -> None:
        """For a statement with RETURNING, or a query. If it gives no row, the transaction fails with `otherwise`."""
        self._send(db, [parameters], otherwise)

    def _send(self, db: Connection, rows: Sequence[Parameters], otherwise: Exception | None = None) -> Reply:
        key = (dialect := db.dialect.name, *rows[0])
        if (compiled := self._compiled.get(key)) is None:
            query = self._query(dialect) if callable(self._query) else self._query
            compiled = self._compiled[key] = _compile(query, dialect, list(rows[0]))
        values, reply = [*map(compiled.values_of, rows)], Reply(db, compiled.as_row)
        if dialect == "sqlite":
            reply.arrive(found := _run_on_sqlite(db, compiled.sql, values))
            if otherwise is not None and not found:
                raise otherwise
        else:
            pipeline: Pipeline = db.info[PIPELINE]
            pipeline.add(db, compiled.sql, values, reply.arrive, otherwise)
        return reply


def one_of(column: ColumnElement[str], parameter: str) -> ColumnElement[bool]:
    """`column IN (...)`, with the same SQL for a list of any length."""
    return _OneOf(column, bindparam(parameter, type_=_Texts())).as_comparison(1, 2)


def last_id(dialect: str, table: str) -> Any:
    """The id of the row that the previous statement has inserted into the table."""
    return text("last_insert_rowid()" if dialect == "sqlite" else f"currval(pg_get_serial_sequence('{table}', 'id'))")


class _Texts(TypeDecorator[list[str]]):
    impl, cache_ok = postgresql.ARRAY(postgresql.TEXT), True


class _OneOf(FunctionElement[bool]):
    type, inherit_cache = Boolean(), True


@compiles(_OneOf)
def _write_one_of(element: _OneOf, compiler: SQLCompiler, **options: Any) -> str:
    column, texts = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({texts}))"
    return f"{column} = ANY({texts})"


class _Compiled(NamedTuple):
    sql: str
    values_of: Callable[[Parameters], list[Any]]
    as_row: Callable[[Sequence[Any]], Any]


def _compile(query: Query, dialect_name: str, keys: list[str]) -> _Compiled:
    dialect = _DIALECTS[dialect_name]
    compiled: Any = (query.inline() if isinstance(query, Insert) else query).compile(dialect=dialect, column_keys=keys)
    binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
    if missing := [name for name, bind in binds if bind.required and name not in keys]:
        raise TypeError(f"the statement needs {missing}")
    defaults = [(name, bind.value) for name, bind in binds]
    as_json = (JSON, _Texts) if dialect_name == "sqlite" else JSON
    to_encode = [index for index, (_, bind) in enumerate(binds) if isinstance(bind.type, as_json)]
    columns = query.exported_columns
    row_type: Any = namedtuple("Row", map(str, columns.keys()), rename=True)  # type: ignore[misc]
    to_decode = [
        (index, decode)
        for index, column in enumerate(columns if dialect_name == "sqlite" else ())
        if (decode := column.type.dialect_impl(dialect).result_processor(dialect, None))
    ]

    def values_of(parameters: Parameters) -> list[Any]:
        values = [parameters.get(name, default) for name, default in defaults]
        for index in to_encode:
            if values[index] is not None:
                values[index] = orjson.dumps(values[index]).decode()
        return values

    def as_row(stored: Sequence[Any]) -> Any:
        values = list(stored)
        for index, decode in to_decode:
            values[index] = decode(values[index])
        return row_type._make(values)

    return _Compiled(compiled.string, values_of, as_row)


def _run_on_sqlite(db: Connection, sql: str, values: list[list[Any]]) -> list[Any]:
    driver: Any = db.connection.driver_connection
    try:
        cursor = driver.execute(sql, values[0]) if len(values) == 1 else driver.executemany(sql, values)
        rows: list[Any] = cursor.fetchall()
    except sqlite3.Error as error:
        raise DBAPIError.instance(sql, None, error, sqlite3.Error) from None
    return rows
