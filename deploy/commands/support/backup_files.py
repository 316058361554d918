"""Writing a store into a file that appears whole or not at all."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection

from cluster.settings import sqlite_url
from cluster.store.db.backups import contents_of, damage_in, write_copy
from cluster.store.db.database import Database
from cluster.store.db.migrate import check_known, is_outdated, migrate
from cluster.store.db.read_only import reading_only
from deploy.errors import CommandError


@contextmanager
def checked_copy(source: Connection, folder: Path) -> Iterator[tuple[Path, dict[str, int]]]:
    """A draft in `folder` that only its owner may read, and what it holds. Unless it is kept, it goes afterwards."""
    try:
        with tempfile.TemporaryDirectory(prefix=".paizhuo-draft-", dir=folder) as scratch:
            (draft := Path(scratch, "store.db")).touch(0o600)
            write_copy(source, draft)
            with reading_only(sqlite_url(draft)) as copy:
                if damage := damage_in(copy):
                    raise CommandError(f"The store is damaged: {damage}")
                contents = contents_of(copy)
            yield draft, contents
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"Cannot make a copy in {folder}: {getattr(error, 'strerror', None) or error}") from None


def bring_up_to_date(draft: Path) -> None:
    with closing(Database(sqlite_url(draft))) as store, store.writing() as db:
        migrate(db)


@contextmanager
def in_this_format(db: Connection) -> Iterator[Connection]:
    """The same store to read from, or a migrated copy if an earlier release left it. The store is not changed."""
    check_known(db)
    if not is_outdated(db):
        yield db
        return
    with checked_copy(db, Path(tempfile.gettempdir())) as (draft, _):
        bring_up_to_date(draft)
        with reading_only(sqlite_url(draft)) as copy:
            yield copy


def keep(draft: Path, path: Path) -> None:
    _flush(draft)
    draft.replace(path)
    _flush(path.parent)


def in_words(contents: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in contents.items())


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
