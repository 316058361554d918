"""Finding what made a shard's commit fail, so that the other rooms can go on without it."""

from collections import defaultdict

from sqlalchemy import Connection
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from cluster.messages.journal import pack_entries
from cluster.store.rooms.commit import Changes, write_rows
from cluster.store.rooms.shards import fence


def failing_parts(db: Connection, shard_id: int, epoch: int, batch: int, changes: Changes) -> dict[str, Exception]:
    """Tries each part of the commit alone, and rolls all of it back. Raises `Fenced`.

    A part is one room's rows, named by the room's id, or one create or join, named by its request's key.
    """
    failures = {}
    for name, part in _parts(changes).items():
        db.exec_driver_sql("SAVEPOINT one_part")
        fence(db, shard_id, epoch, batch)
        try:
            pack_entries(part.entries)
            write_rows(db, shard_id, batch, part)
        except Exception as error:
            if isinstance(error, DBAPIError) and not isinstance(error, IntegrityError | DataError):
                raise
            failures[name] = error
        db.exec_driver_sql("ROLLBACK TO one_part")
        db.exec_driver_sql("RELEASE one_part")
    return failures


def _parts(changes: Changes) -> dict[str, Changes]:
    parts: defaultdict[str, Changes] = defaultdict(Changes)
    for name in ("snapshots", "rooms", "closed", "flags", "stranded"):
        for room_id, value in getattr(changes, name).items():
            getattr(parts[room_id], name)[room_id] = value
    for name in ("entries", "seat_exits", "settlements"):
        for item in getattr(changes, name):
            getattr(parts[item.room_id], name).append(item)
    for name in ("participants", "hands", "club_results", "chat", "pair_warnings"):
        for row in getattr(changes, name):
            getattr(parts[row["room_id"]], name).append(row)
    for key, columns in changes.seats.items():
        parts[key[0]].seats[key] = columns
    for admission in changes.admissions:
        parts[admission.request.key].admissions.append(admission)
    return parts
