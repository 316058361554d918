"""Each shard's journal and its rooms' snapshots."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, select, update

from cluster.messages.journal import NewEntry, StoredEntry, pack_entries
from cluster.store.db.database import execute_directly
from cluster.store.schema import journal, shards, snapshots

_APPEND = "INSERT INTO journal (shard_id, batch, entries) VALUES (?, ?, ?)"
_SAVE = update(snapshots).where(snapshots.c.room_id == bindparam("room"))


@dataclass(frozen=True)
class StoredRooms:
    """A shard as of `batch`, or all that changed in it after an earlier batch."""

    batch: int
    open_ids: list[str]
    snapshots: dict[str, tuple[bytes, bytes | None]]
    """Each room's state, and its stranded entries if it is set aside."""
    journal: list[tuple[int, bytes]]


def append(db: Connection, shard_id: int, batch: int, entries: list[NewEntry]) -> None:
    execute_directly(db, _APPEND, shard_id, batch, pack_entries(entries))


def prune(db: Connection, shard_id: int, below_batch: int) -> None:
    db.execute(delete(journal).where(journal.c.shard_id == shard_id, journal.c.batch < below_batch))


def save_snapshots(db: Connection, batch: int, states: Mapping[str, bytes]) -> None:
    db.execute(
        _SAVE,
        [{"room": room_id, "batch": batch, "state": state, "stranded": None} for room_id, state in states.items()],
    )


def strand(db: Connection, batch: int, room_id: str, entries: list[StoredEntry]) -> None:
    """Keep a set-aside room's entries beside its snapshot, for a release that can replay them."""
    db.execute(_SAVE, {"room": room_id, "batch": batch, "stranded": pack_entries(entries)})


def read_shard(db: Connection, shard_id: int, after_batch: int = -1, only_room: str | None = None) -> StoredRooms:
    its_rooms = [snapshots.c.shard_id == shard_id, *([snapshots.c.room_id == only_room] if only_room else [])]
    changed = select(snapshots.c.room_id, snapshots.c.state, snapshots.c.stranded).where(
        *its_rooms, snapshots.c.batch > after_batch
    )
    batches = select(journal.c.batch, journal.c.entries).where(
        journal.c.shard_id == shard_id, journal.c.batch > after_batch
    )
    return StoredRooms(
        batch=db.scalar(select(shards.c.batch).where(shards.c.id == shard_id)) or 0,
        open_ids=list(db.scalars(select(snapshots.c.room_id).where(*its_rooms).order_by(snapshots.c.room_id))),
        snapshots={room_id: (state, stranded) for room_id, state, stranded in db.execute(changed)},
        journal=[(batch, entries) for batch, entries in db.execute(batches.order_by(journal.c.batch))],
    )
