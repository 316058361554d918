"""Finding what made a shard's commit fail, so that the other rooms can go on without it."""

from collections import defaultdict

from sqlalchemy import Connection
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from cluster.messages.journal import pack_entries
from cluster.store.db.statements import flush
from cluster.store.rooms.commit import Changes, lock_accounts, write_rows
from cluster.store.rooms.shards import Fenced, fence


def failing_parts(db: Connection, shard_id: int, epoch: int, batch: int, changes: Changes) -> dict[str, Exception]:
    """The error of each part of the commit that fails when tried alone. All of it is rolled back. Raises `Fenced`.

    A part is one room's rows, named by the room's id, or one create or join, named by its request's key. Parts that
    fail together are halved, so one bad room among hundreds costs a few dozen round trips.
    """

    def failure_of(parts: list[tuple[str, Changes]]) -> Exception | None:
        db.exec_driver_sql("SAVEPOINT some_parts")
        fence(db, shard_id, epoch, batch)
        # Or each part would lock its own, out of order.
        lock_accounts(db, changes)
        failure = None
        try:
            try:
                for _, part in parts:
                    pack_entries(part.entries)
                    write_rows(db, shard_id, batch, part)
            finally:
                flush(db)
        except Exception as error:
            is_outage = isinstance(error, DBAPIError) and not isinstance(error, IntegrityError | DataError)
            if is_outage or isinstance(error, Fenced):
                raise
            failure = error
        db.exec_driver_sql("ROLLBACK TO some_parts")
        db.exec_driver_sql("RELEASE some_parts")
        return failure

    def search(parts: list[tuple[str, Changes]]) -> dict[str, Exception]:
        if (failure := failure_of(parts)) is None:
            return {}
        if (half := len(parts) // 2) == 0:
            return {name: failure for name, _ in parts}
        return search(parts[:half]) | search(parts[half:])

    return search(list(_parts(changes).items()))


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
