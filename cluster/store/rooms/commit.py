"""One transaction of a shard: journal entries together with all that they cause."""

from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import Connection, Executable, bindparam, delete, insert

from cluster.store import schema
from cluster.store.accounts import ledger
from cluster.store.db.database import upsert_into
from cluster.store.db.idempotency import RequestKey
from cluster.store.operators.audit_log import AuditEntry, record_once
from cluster.store.rooms import journal, listing
from cluster.store.rooms.admission import Admission, Admitted, admit
from cluster.store.rooms.journal import Entry
from cluster.store.rooms.shards import fence
from engine.game import Json
from engine.words import Refusal

_EXIT_COLUMNS = ("player_id", "room_id", "code", "frame", "command_ids", "at")
_UNSEAT = delete(schema.seats).where(schema.seats.c.player_id == bindparam("player"))
_DROP_SNAPSHOT = delete(schema.snapshots).where(schema.snapshots.c.room_id == bindparam("room"))


@dataclass(frozen=True)
class SeatExit:
    """A player gives up a seat, and its cards are charged or released."""

    player_id: str
    room_id: str
    code: str
    frame: bytes
    command_ids: list[str]
    at: float
    held: int
    charged: bool


@dataclass
class Changes:
    """Plain data, which shares nothing that changes with the rooms: they play on while it is written."""

    entries: list[Entry] = field(default_factory=list)
    snapshots: dict[str, bytes] = field(default_factory=dict)
    rooms: dict[str, Json] = field(default_factory=dict)
    seats: dict[tuple[str, str], Json] = field(default_factory=dict)
    participants: list[Json] = field(default_factory=list)
    hands: list[Json] = field(default_factory=list)
    seat_exits: list[SeatExit] = field(default_factory=list)
    closed: dict[str, Json] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)
    stranded: dict[str, list[Entry]] = field(default_factory=dict)
    admissions: list[Admission] = field(default_factory=list)
    audit_entries: list[tuple[AuditEntry, RequestKey]] = field(default_factory=list)
    """What operators did to these rooms."""
    prune_below: int | None = None

    def __bool__(self) -> bool:
        return any(vars(self).values())


def commit(db: Connection, shard_id: int, epoch: int, batch: int, changes: Changes) -> list[Admitted | Refusal]:
    """Raises `Fenced`. Returns the outcome of each admission."""
    fence(db, shard_id, epoch, batch)
    journal.append(db, shard_id, batch, changes.entries)
    if changes.seat_exits or changes.admissions:
        payers = {seat_exit.player_id for seat_exit in changes.seat_exits}
        ledger.lock_players(db, payers.union(admission.player_id for admission in changes.admissions))
    _write_rooms(db, batch, changes)
    if changes.seat_exits:
        _write_exits(db, changes.seat_exits)
    if changes.closed:
        listing.update_rooms(db, changes.closed.items())
        db.execute(_DROP_SNAPSHOT, [{"room": room_id} for room_id in changes.closed])
    for entry, request in changes.audit_entries:
        record_once(db, entry, request)
    if changes.prune_below is not None:
        journal.prune(db, shard_id, changes.prune_below)
    return [_outcome(db, shard_id, batch, admission) for admission in changes.admissions]


def _write_rooms(db: Connection, batch: int, changes: Changes) -> None:
    if changes.snapshots:
        journal.save_snapshots(db, batch, changes.snapshots)
    if changes.rooms:
        listing.update_rooms(db, changes.rooms.items())
    if changes.seats:
        listing.update_seats(db, changes.seats.items())
    if changes.participants:
        db.execute(insert(schema.participants), changes.participants)
    if changes.hands:
        db.execute(insert(schema.hands), changes.hands)
    if changes.flags:
        listing.update_rooms(db, [(room_id, {"flag": flag}) for room_id, flag in changes.flags.items()])
    for room_id, entries in changes.stranded.items():
        journal.strand(db, batch, room_id, entries)
        listing.set_aside(db, room_id)


def _write_exits(db: Connection, seat_exits: list[SeatExit]) -> None:
    for seat_exit in seat_exits:
        kind = "charge" if seat_exit.charged else "release"
        ledger.post(db, seat_exit.at, kind, seat_exit.player_id, seat_exit.held, seat_exit.room_id)
    db.execute(_UNSEAT, [{"player": seat_exit.player_id} for seat_exit in seat_exits])
    rows = [{name: getattr(seat_exit, name) for name in _EXIT_COLUMNS} | {"seen": False} for seat_exit in seat_exits]
    db.execute(_replacing_exit(db.dialect.name), rows)


@cache
def _replacing_exit(dialect: str) -> Executable:
    add = upsert_into(dialect, schema.seat_exits)
    newer = {name: add.excluded[name] for name in (*_EXIT_COLUMNS[1:], "seen")}
    return add.on_conflict_do_update(index_elements=["player_id"], set_=newer)


def _outcome(db: Connection, shard_id: int, batch: int, admission: Admission) -> Admitted | Refusal:
    try:
        return admit(db, shard_id, batch, admission)
    except Refusal as refusal:
        return refusal
