"""Rooms that pass from one shard to another. Each step is one fenced transaction, so a room always has one owner.

Between the steps, a room's snapshot names the new shard's id with a minus sign. No load of either shard reads it then.
"""

from typing import NamedTuple

from sqlalchemy import (
    Connection,
    bindparam,
    select,
    update,
)

from cluster.store.db.statements import Statement, one_of, single_trip
from cluster.store.rooms.shards import fence
from cluster.store.schema import rooms, shards, snapshots

_TO_SHARD = select(shards.c.id).where(shards.c.id == bindparam("shard"))
# This keeps the other shard from being dropped as empty, and does not hold up its commits.
_KEEP = Statement(_TO_SHARD.with_for_update(read=True, key_share=True))
_MOVE_SNAPSHOTS = Statement(update(snapshots).where(one_of(snapshots.c.room_id, "ids"), _TO_SHARD.exists()))
_MOVE_ROOMS = Statement(update(rooms).where(one_of(rooms.c.id, "ids"), _TO_SHARD.exists()))
_ON_THEIR_WAY = snapshots.c.shard_id == bindparam("minus")
_ANY_ARRIVAL = Statement(select(snapshots.c.room_id).where(_ON_THEIR_WAY).limit(1))
_ARRIVALS = Statement(select(snapshots.c.room_id, snapshots.c.state).where(_ON_THEIR_WAY))
# As part of the next batch, the snapshots count as changed for an actor that has loaded the shard in advance.
_COLLECT = Statement(
    update(snapshots)
    .where(_ON_THEIR_WAY)
    .values(shard_id=bindparam("shard"), batch=_TO_SHARD.with_only_columns(shards.c.batch + 1).scalar_subquery())
    .returning(snapshots.c.room_id, snapshots.c.state)
)
_SHARD_OF = Statement(select(rooms.c.shard_id).where(rooms.c.id == bindparam("room")))


class Collected(NamedTuple):
    room_id: str
    state: bytes


@single_trip
def hand_over(db: Connection, shard_id: int, epoch: int, to_shard: int, room_ids: list[str]) -> bool:
    """The rooms' snapshots must hold all their entries. False if the other shard is gone. Raises `Fenced`."""
    fence(db, shard_id, epoch)
    kept = _KEEP.send(db, shard=to_shard)
    _MOVE_SNAPSHOTS.send(db, ids=room_ids, shard=to_shard, shard_id=-to_shard)
    _MOVE_ROOMS.send(db, ids=room_ids, shard=to_shard, shard_id=to_shard)
    return kept.first() is not None


@single_trip
def has_arrivals(db: Connection, shard_id: int) -> bool:
    return _ANY_ARRIVAL.send(db, minus=-shard_id).first() is not None


@single_trip
def collect(db: Connection, shard_id: int, epoch: int) -> list[Collected]:
    """Takes on the rooms that were handed to this shard. Each is returned once. Raises `Fenced`."""
    fence(db, shard_id, epoch)
    return sorted(Collected(*row) for row in _COLLECT.send(db, shard=shard_id, minus=-shard_id))


@single_trip
def read_arrivals(db: Connection, shard_id: int) -> list[Collected]:
    return sorted(Collected(*row) for row in _ARRIVALS.send(db, minus=-shard_id))


@single_trip
def shard_of(db: Connection, room_id: str) -> int | None:
    """None unless the room is open."""
    shard_id: int | None = _SHARD_OF.send(db, room=room_id).scalar()
    return shard_id
