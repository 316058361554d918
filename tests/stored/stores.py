"""The stored dumps, as stores that this release can use."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from cluster.store.db.copying import copy_tables
from cluster.store.db.database import Database
from tests.support.databases import migrated

HERE = Path(__file__).parent
NAMES = sorted(path.stem for path in HERE.glob("*.sql"))


def facts_of(name):
    return json.loads((HERE / f"{name}.json").read_bytes())


def restore(name, folder, url=None):
    """Migrates the dump as `folder`'s SQLite store, copies it to `url` if that is another, and returns the URL."""
    path = folder / "paizhuo.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript((HERE / f"{name}.sql").read_text(encoding="utf-8"))
    own_url = f"sqlite:///{path}"
    with closing(migrated(own_url)) as source:
        if url not in (None, own_url):
            with closing(Database(url)) as target, source.reading() as old, target.writing() as new:
                copy_tables(old, new, lambda table, rows: None)
    return url or own_url
