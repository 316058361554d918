"""Who owns each shard. The epoch is the fence: an owner whose epoch is old can neither commit nor send."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, or_, select, update

from cluster.store.db.database import execute_directly
from cluster.store.rooms.fencing import evict_lock_holder
from cluster.store.schema import journal, shards, snapshots


class Fenced(Exception):
    """The shard has another owner now, or is gone."""


@dataclass(frozen=True)
class StoredShard:
    id: int
    epoch: int
    actor_id: str | None
    rooms: int


def add_shard(db: Connection) -> int:
    shard_id: int = db.execute(insert(shards).values(epoch=0, batch=0).returning(shards.c.id)).scalar_one()
    return shard_id


def list_shards(db: Connection) -> list[StoredShard]:
    rooms = select(func.count()).where(snapshots.c.shard_id == shards.c.id).scalar_subquery()
    listed = select(shards.c.id, shards.c.epoch, shards.c.actor_id, rooms).order_by(shards.c.id)
    return [StoredShard(*row) for row in db.execute(listed)]


def drop_empty_shard(db: Connection, shard_id: int) -> bool:
    """False if it has rooms. Its owner, if any, is fenced."""
    db.execute(select(shards.c.id).where(shards.c.id == shard_id).with_for_update())
    if db.scalar(select(snapshots.c.room_id).where(snapshots.c.shard_id == shard_id).limit(1)) is not None:
        return False
    db.execute(delete(journal).where(journal.c.shard_id == shard_id))
    db.execute(delete(shards).where(shards.c.id == shard_id))
    return True


def try_writing(db: Connection) -> None:
    """Changes nothing, but fails or waits where a write would."""
    db.execute(update(shards).where(shards.c.id < 0).values(batch=0))


def take_shard(db: Connection, shard_id: int, seen_epoch: int, actor_id: str) -> int:
    """Raise the epoch, and return it. An actor may take its own shard again, as after a commit of unknown outcome."""
    evict_lock_holder(db, shard_id, seen_epoch, actor_id)
    epoch: int | None = db.scalar(
        update(shards)
        .where(shards.c.id == shard_id, or_(shards.c.epoch == seen_epoch, shards.c.actor_id == actor_id))
        .values(epoch=shards.c.epoch + 1, actor_id=actor_id)
        .returning(shards.c.epoch)
    )
    if epoch is None:
        raise Fenced(f"shard {shard_id} is past epoch {seen_epoch}")
    return epoch


def fence(db: Connection, shard_id: int, epoch: int, batch: int) -> None:
    """The first step of each of an owner's transactions. It locks the shard's row."""
    if not execute_directly(
        db, "UPDATE shards SET batch = ? WHERE id = ? AND epoch = ?", batch, shard_id, epoch
    ).rowcount:
        raise Fenced(f"shard {shard_id} is past epoch {epoch}")


def check_epoch(db: Connection, shard_id: int, epoch: int) -> None:
    """For an owner with frames to send but nothing to write."""
    if not execute_directly(db, "SELECT id FROM shards WHERE id = ? AND epoch = ?", shard_id, epoch).fetchall():
        raise Fenced(f"shard {shard_id} is past epoch {epoch}")
