"""Each shard's journal and its rooms' snapshots."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import (
    Connection,
    bindparam,
    delete,
    select,
    update,
)

from cluster.messages.journal import NewEntry, StoredEntry, pack_entries
from cluster.store.db.database import inserting
from cluster.store.db.statements import Statement, single_trip
from cluster.store.schema import journal, shards, snapshots

_SAVE = Statement(update(snapshots).where(snapshots.c.room_id == bindparam("room")))
_PRUNE = Statement(
    delete(journal).where(journal.c.shard_id == bindparam("shard"), journal.c.batch < bindparam("below"))
)
_LATEST = Statement(select(shards.c.batch).where(shards.c.id == bindparam("shard")))
_OPEN_IDS = Statement(
    select(snapshots.c.room_id).where(snapshots.c.shard_id == bindparam("shard")).order_by(snapshots.c.room_id)
)
_STATES = select(*snapshots.c["room_id", "state", "stranded"]).where(snapshots.c.shard_id == bindparam("shard"))
_CHANGED = Statement(_STATES.where(snapshots.c.batch > bindparam("after")))
_ONE_ROOM = Statement(_STATES.where(snapshots.c.room_id == bindparam("room")))
_BATCHES = Statement(
    select(journal.c.batch, journal.c.entries)
    .where(journal.c.shard_id == bindparam("shard"), journal.c.batch > bindparam("after"))
    .order_by(journal.c.batch)
)


@dataclass(frozen=True)
class StoredRooms:
    """A shard as of `batch`, or all that changed in it after an earlier batch."""

    batch: int
    open_ids: list[str]
    snapshots: dict[str, tuple[bytes, bytes | None]]
    """Each room's state, and its stranded entries if it is set aside."""
    journal: list[tuple[int, bytes]]


def append(db: Connection, shard_id: int, batch: int, entries: list[NewEntry]) -> None:
    inserting(journal).send(db, shard_id=shard_id, batch=batch, entries=pack_entries(entries))


def prune(db: Connection, shard_id: int, below_batch: int) -> None:
    _PRUNE.send(db, shard=shard_id, below=below_batch)


def save_snapshots(db: Connection, batch: int, states: Mapping[str, bytes]) -> None:
    _SAVE.send_each(
        db,
        [{"room": room_id, "batch": batch, "state": state, "stranded": None} for room_id, state in states.items()],
    )


def strand(db: Connection, batch: int, room_id: str, entries: list[StoredEntry]) -> None:
    """Keep a set-aside room's entries beside its snapshot, for a release that can replay them."""
    _SAVE.send(db, room=room_id, batch=batch, stranded=pack_entries(entries))


@single_trip
def read_shard(db: Connection, shard_id: int, after_batch: int = -1, only_room: str | None = None) -> StoredRooms:
    latest, batches = _LATEST.send(db, shard=shard_id), _BATCHES.send(db, shard=shard_id, after=after_batch)
    if only_room is None:
        open_ids, changed = _OPEN_IDS.send(db, shard=shard_id), _CHANGED.send(db, shard=shard_id, after=after_batch)
    else:
        open_ids = changed = _ONE_ROOM.send(db, shard=shard_id, room=only_room)
    return StoredRooms(
        batch=latest.scalar() or 0,
        open_ids=[row.room_id for row in open_ids],
        snapshots={room_id: (state, stranded) for room_id, state, stranded in changed},
        journal=[(batch, entries) for batch, entries in batches],
    )
