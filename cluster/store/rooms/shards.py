"""Who owns each shard. The epoch is the fence: an owner whose epoch is old can neither commit nor send."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import (
    Connection,
    bindparam,
    case,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from cluster.store.db.statements import Reply, Statement, single_trip
from cluster.store.rooms.fencing import evict_lock_holder
from cluster.store.schema import journal, shards, snapshots

_THE_SHARD = shards.c.id == bindparam("shard")
_OWNED = _THE_SHARD, shards.c.epoch == bindparam("owned")
_EPOCH = Statement(select(shards.c.epoch).where(_THE_SHARD))
_CHECK = Statement(select(shards.c.id).where(*_OWNED))
_FENCE = Statement(update(shards).where(*_OWNED).returning(shards.c.id))
_LOCK = Statement(update(shards).where(*_OWNED).values(batch=shards.c.batch).returning(shards.c.id))
_TAKE = Statement(
    update(shards)
    .where(_THE_SHARD, or_(shards.c.epoch == bindparam("seen"), shards.c.actor_id == bindparam("actor")))
    .values(epoch=shards.c.epoch + 1, actor_id=bindparam("actor"))
    .returning(shards.c.id)
)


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


def list_shards(db: Connection, uncounted: Collection[int] = ()) -> list[StoredShard]:
    """The `uncounted` are given 0 rooms, which saves reading their snapshots."""
    count = select(func.count()).where(snapshots.c.shard_id.in_([shards.c.id, -shards.c.id])).scalar_subquery()
    rooms = case((shards.c.id.in_(uncounted), 0), else_=count)
    listed = select(shards.c.id, shards.c.epoch, shards.c.actor_id, rooms).order_by(shards.c.id)
    return [StoredShard(*row) for row in db.execute(listed)]


def drop_empty_shard(db: Connection, shard_id: int) -> bool:
    """False if it has rooms. Its owner, if any, is fenced."""
    db.execute(select(shards.c.id).where(shards.c.id == shard_id).with_for_update())
    own_or_arriving = snapshots.c.shard_id.in_([shard_id, -shard_id])
    if db.scalar(select(snapshots.c.room_id).where(own_or_arriving).limit(1)) is not None:
        return False
    db.execute(delete(journal).where(journal.c.shard_id == shard_id))
    db.execute(delete(shards).where(shards.c.id == shard_id))
    return True


def try_writing(db: Connection) -> None:
    """Changes nothing, but fails or waits where a write would."""
    db.execute(update(shards).where(shards.c.id < 0).values(batch=0))


@single_trip
def take_shard(db: Connection, shard_id: int, seen_epoch: int, actor_id: str) -> int:
    """Raise the epoch, and return it. An actor may take its own shard again, as after a commit of unknown outcome."""
    epoch: int = send_take(db, shard_id, seen_epoch, actor_id).scalar()
    return epoch


def send_take(db: Connection, shard_id: int, seen_epoch: int, actor_id: str) -> Reply:
    """As `take_shard`, but the shard can be read in the same round trip."""
    evict_lock_holder(db, shard_id, seen_epoch, actor_id)
    _TAKE.require(db, _fenced(shard_id, seen_epoch), shard=shard_id, seen=seen_epoch, actor=actor_id)
    return _EPOCH.send(db, shard=shard_id)


def fence(db: Connection, shard_id: int, epoch: int, batch: int | None = None) -> None:
    """The first step of each of an owner's transactions. It locks the shard's row, and notes the batch's number.

    If the epoch is old, nothing that is sent after this runs, and the transaction fails with `Fenced`.
    """
    if batch is None:
        _LOCK.require(db, _fenced(shard_id, epoch), shard=shard_id, owned=epoch)
    else:
        _FENCE.require(db, _fenced(shard_id, epoch), shard=shard_id, owned=epoch, batch=batch)


@single_trip
def check_epoch(db: Connection, shard_id: int, epoch: int) -> None:
    """For an owner with frames to send but nothing to write."""
    if _CHECK.send(db, shard=shard_id, owned=epoch).first() is None:
        raise _fenced(shard_id, epoch)


def _fenced(shard_id: int, epoch: int) -> Fenced:
    return Fenced(f"shard {shard_id} is past epoch {epoch}")
