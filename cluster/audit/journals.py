"""Each shard's journal, and every open room rebuilt from it as a new owner would."""

from collections.abc import Iterator
from dataclasses import asdict

from sqlalchemy import Connection, func, or_, select

from cluster.messages.journal import unpack_entries
from cluster.recovery import Recovery
from cluster.store.rooms.journal import StoredRooms, read_shard
from cluster.store.rooms.listing import room_columns
from cluster.store.rooms.transfers import read_arrivals
from cluster.store.schema import rooms, shards, snapshots
from engine.room.state import Room

_OWNER = func.abs(snapshots.c.shard_id)
_LISTED = (
    "started",
    "roster",
    "hands_played",
    "totals",
    "vote",
    "price",
    "host_id",
    "payer_id",
    "kept",
    "hints",
    "rematch_of",
    "spectators",
    "auto_play_s",
    "host_sits",
    "club_id",
)


def journal_faults(db: Connection) -> Iterator[str]:
    yield from _homeless_rooms(db)
    for shard_id in db.scalars(select(shards.c.id).order_by(shards.c.id)).all():
        stored = read_shard(db, shard_id)
        yield from (f"Shard {shard_id}: {fault}" for fault in _gaps(stored))
        readable = [(batch, packed) for batch, packed in stored.journal if _is_readable(packed)]
        for batch in sorted(dict(stored.journal).keys() - dict(readable).keys()):
            yield f"Shard {shard_id}: batch {batch} of its journal is damaged"
        arriving = {room_id: (state, None) for room_id, state in read_arrivals(db, shard_id)}
        whole = StoredRooms(stored.batch, [*stored.open_ids, *arriving], stored.snapshots | arriving, readable)
        yield from _replay_faults(db, shard_id, whole)


def _homeless_rooms(db: Connection) -> Iterator[str]:
    joined = rooms.outerjoin(snapshots).outerjoin(shards, shards.c.id == _OWNER)
    listed = select(rooms.c.code, rooms.c.id).select_from(joined).order_by(rooms.c.id)
    is_open, has_snapshot = rooms.c.closed_at.is_(None), snapshots.c.room_id.is_not(None)
    elsewhere = or_(shards.c.id.is_(None), func.coalesce(rooms.c.shard_id, -1) != _OWNER)
    for fault, where in (
        ("it is open, but has no snapshot", is_open & ~has_snapshot),
        ("it is closed, but has a snapshot", ~is_open & has_snapshot),
        ("it is open, but not in the shard that it names", is_open & has_snapshot & elsewhere),
    ):
        for code, room_id in db.execute(listed.where(where)):
            yield f"Room {code} (match {room_id}): {fault}"


def _gaps(stored: StoredRooms) -> Iterator[str]:
    """Pruning takes the oldest batches, and never the latest."""
    batches = [batch for batch, _ in stored.journal]
    if batches and batches[-1] > stored.batch:
        yield f"its journal runs to batch {batches[-1]}, past its last commit, {stored.batch}"
    elif not batches and stored.batch:
        yield f"its journal is empty, but it has committed batch {stored.batch}"
    for batch, following in zip(batches, [*batches[1:], stored.batch + 1], strict=False):
        if following > batch + 1:
            missing = f"batch {batch + 1}" if following == batch + 2 else f"batches {batch + 1} to {following - 1}"
            yield f"its journal has a gap: {missing}"


def _is_readable(packed: bytes) -> bool:
    try:
        unpack_entries(packed)
    except ValueError:
        return False
    return True


def _replay_faults(db: Connection, shard_id: int, stored: StoredRooms) -> Iterator[str]:
    own_or_arriving = snapshots.c.shard_id.in_([shard_id, -shard_id])
    named = select(rooms.c.id, rooms.c.code).select_from(rooms.join(snapshots)).where(own_or_arriving)
    codes = {row.id: row.code for row in db.execute(named)}
    recovery = Recovery(shard_id)
    recovery.advance(stored)
    for room_id, rebuilt in recovery.rooms.items():
        if room_id not in codes:
            yield f"Shard {shard_id}: it has a snapshot of match {room_id}, which does not exist"
        elif rebuilt.room is None:
            yield f"Room {codes[room_id]} (match {room_id}): it cannot be rebuilt: {rebuilt.fault}"
        elif differing := _differences(db, room_id, rebuilt.room):
            yield f"Room {codes[room_id]} (match {room_id}): its journal and its row differ in {', '.join(differing)}"


def _differences(db: Connection, room_id: str, room: Room) -> list[str]:
    try:
        row = db.execute(select(*rooms.c[_LISTED]).where(rooms.c.id == room_id)).mappings().one()
    except ValueError:
        return ["a value that is not JSON"]
    terms = room.terms
    replayed = {**asdict(terms), **room_columns(room), "price": room.price}
    replayed.update(host_id=terms.host, payer_id=terms.payer, club_id=terms.club)
    differing = [name for name in row if row[name] != replayed[name]]
    if room.phase == "closed":
        differing.append("whether it is closed")
    if room.holds != _due_holds(room):
        differing.append("the cards held")
    return differing


def _due_holds(room: Room) -> dict[str, int]:
    if room.terms.payer is not None:
        return {room.terms.payer: room.price}
    return {seat.player: room.terms.share for _, seat in room.people()}
