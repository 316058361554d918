"""The row that holds what operators have changed in the settings."""

from sqlalchemy import Connection, bindparam, select, update

from cluster.store.db.database import insert_if_new
from cluster.store.db.statements import Statement, single_trip
from cluster.store.schema import live_settings
from engine.game import Json

_STORED = select(live_settings.c.version, live_settings.c.changed)
_NEWER = Statement(_STORED.where(live_settings.c.version > bindparam("known")))


@single_trip
def newer_than(db: Connection, version: int) -> tuple[int, Json] | None:
    """A store in which nothing was ever changed has version 0."""
    row = _NEWER.send(db, known=version).first()
    return None if row is None else (row.version, row.changed)


def change(db: Connection, wanted: Json) -> Json:
    """None restores a setting's default. Returns all the changes as they were before."""
    insert_if_new(db, live_settings, {"id": 1, "version": 0, "changed": {}})
    row = db.execute(_STORED.with_for_update()).one()
    after = {path: value for path, value in (row.changed | wanted).items() if value is not None}
    db.execute(update(live_settings).values(version=row.version + 1, changed=after))
    before: Json = row.changed
    return before
