"""A backup is one SQLite file, whichever database it came from."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from sqlalchemy import JSON, Connection, MetaData, Table, func, insert, select, text

from cluster.settings import sqlite_url
from cluster.store import schema
from cluster.store.db.database import Database, writer_lock_path
from cluster.store.db.migrate import alembic_config, stored_revision

_ROWS_AT_ONCE = 200
_COUNTED = {
    "players": schema.players,
    "ledger_entries": schema.ledger,
    "open_rooms": schema.snapshots,
    "hands": schema.hands,
}


def write_copy(source: Connection, path: Path) -> None:
    """The one picture that `source`, a reading transaction, has. Nobody waits for it. `path` is an empty file."""
    if source.dialect.name != "sqlite":
        _copy_rows(source, path)
    with closing(sqlite3.connect(path)) as target:
        if isinstance(pages := source.connection.driver_connection, sqlite3.Connection):
            pages.backup(target)
        # With no log beside it, the one file is the whole backup.
        target.execute("PRAGMA journal_mode=DELETE")


def damage_in(db: Connection) -> str | None:
    """The first fault of an SQLite file, if it has any."""
    found = db.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
    return None if found == "ok" else " ".join(str(found).split())


def contents_of(db: Connection) -> dict[str, int]:
    return {name: db.execute(select(func.count()).select_from(table)).scalar_one() for name, table in _COUNTED.items()}


def _tables_of(db: Connection) -> list[Table]:
    """As the store has them, which may be an earlier release's way."""
    found = MetaData()
    found.reflect(db, only=lambda name, _: name != "alembic_version")
    for table in found.sorted_tables:
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)
    return found.sorted_tables


def _copy_rows(source: Connection, path: Path) -> None:
    # A cluster must never keep a transaction open this long, but a backup may.
    source.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
    with closing(Database(sqlite_url(path))) as store:
        try:
            with store.writing() as target:
                command.upgrade(alembic_config(target), str(stored_revision(source)))
                for table in _tables_of(target):
                    with source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
                        for some in rows.partitions():
                            target.execute(insert(table), [row._asdict() for row in some])
        finally:
            writer_lock_path(store.url).unlink(missing_ok=True)
