"""Copying a whole SQLite store into an empty PostgreSQL database."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Table, delete, func, insert, inspect, select, text
from sqlalchemy.exc import DataError, IntegrityError

from cluster.store.db.migrate import check_schema, migrate
from cluster.store.schema import bus_namespace, leases, metadata

_VERSION_TABLE = "alembic_version"
_ROWS_AT_ONCE = 200


class CopyRefused(Exception):
    """One line that tells the operator why. The target is as it was."""


def copy_tables(source: Connection, target: Connection, copied: Callable[[str, int], None]) -> None:
    """Run inside one transaction of each. `copied` hears of each table once its rows have been read back."""
    check_schema(source)
    # A cluster must never wait this long, but a copy may.
    target.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
    _claim(target)
    for table in metadata.sorted_tables:
        try:
            for rows in _batches(source, table):
                target.execute(insert(table), [row._asdict() for row in rows])
        except (DataError, IntegrityError) as error:
            reason = str(error.orig).partition("\n")[0]
            raise CopyRefused(f"PostgreSQL refused a row of the table {table.name}: {reason}") from None
        count, _ = original = _fingerprint(source, table)
        if _fingerprint(target, table) != original:
            raise CopyRefused(f"The table {table.name} read back differently from PostgreSQL")
        _continue_sequence(source, target, table)
        copied(table.name, count)
    target.execute(text(f"ANALYZE {', '.join(metadata.tables)}"))


def _claim(target: Connection) -> None:
    """A database that Paizhuo has migrated but never used is empty too."""
    present = inspect(target).get_table_names()
    if present and _VERSION_TABLE not in present:
        raise CopyRefused(f"The target database is not empty: it has a table named {min(present)}")
    migrate(target)
    target.execute(text(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE"))
    # A process that has only started leaves these rows.
    target.execute(delete(bus_namespace))
    target.execute(delete(leases))
    for table in metadata.sorted_tables:
        if target.execute(select(table).limit(1)).first() is not None:
            raise CopyRefused(f"The target database is not empty: its table {table.name} has rows")


def _batches(db: Connection, table: Table) -> Iterator[Sequence[Any]]:
    with db.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
        yield from rows.partitions()


def _fingerprint(db: Connection, table: Table) -> tuple[int, int]:
    """The count and a sum of hashes, since the two databases do not sort alike."""
    count = total = 0
    for rows in _batches(db, table):
        count += len(rows)
        total += sum(int.from_bytes(sha256(repr(tuple(row)).encode()).digest()) for row in rows)
    return count, total


def _continue_sequence(source: Connection, target: Connection, table: Table) -> None:
    """From the highest id ever given, which may be that of a deleted row: a shard's id is never used again."""
    if (column := table.autoincrement_column) is None:
        return
    ever = source.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name})
    if highest := max(ever or 0, source.scalar(select(func.max(column))) or 0):
        target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, column.name), highest)))
