"""One transaction of a shard: journal entries together with all that they cause."""

from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import Connection, Executable, bindparam, delete, insert

from cluster.store import journal, ledger, rooms, schema
from cluster.store.admission import Admission, Admitted, admit
from cluster.store.database import upsert_into
from cluster.store.idempotency import RequestKey
from cluster.store.journal import Entry
from cluster.store.operators import Deed, record_once
from cluster.store.shards import fence
from engine.game import Json
from engine.words import Refusal

_FAREWELL_COLUMNS = ("player_id", "room_id", "code", "frame", "command_ids", "at")
_UNSEAT = delete(schema.seats).where(schema.seats.c.player_id == bindparam("player"))
_DROP_SNAPSHOT = delete(schema.snapshots).where(schema.snapshots.c.room_id == bindparam("room"))


@dataclass(frozen=True)
class Farewell:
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
    farewells: list[Farewell] = field(default_factory=list)
    closed: dict[str, Json] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)
    stranded: dict[str, list[Entry]] = field(default_factory=dict)
    admissions: list[Admission] = field(default_factory=list)
    deeds: list[tuple[Deed, RequestKey]] = field(default_factory=list)
    """What operators did to these rooms."""
    prune_below: int | None = None

    def __bool__(self) -> bool:
        return any(vars(self).values())


def commit(db: Connection, shard_id: int, epoch: int, batch: int, changes: Changes) -> list[Admitted | Refusal]:
    """Raises `Fenced`. Returns the outcome of each admission."""
    fence(db, shard_id, epoch, batch)
    journal.append(db, shard_id, batch, changes.entries)
    if changes.farewells or changes.admissions:
        payers = {farewell.player_id for farewell in changes.farewells}
        ledger.lock_players(db, payers.union(admission.player_id for admission in changes.admissions))
    _write_rooms(db, batch, changes)
    if changes.farewells:
        _write_farewells(db, changes.farewells)
    if changes.closed:
        rooms.update_rooms(db, changes.closed.items())
        db.execute(_DROP_SNAPSHOT, [{"room": room_id} for room_id in changes.closed])
    for deed, request in changes.deeds:
        record_once(db, deed, request)
    if changes.prune_below is not None:
        journal.prune(db, shard_id, changes.prune_below)
    return [_outcome(db, shard_id, batch, admission) for admission in changes.admissions]


def _write_rooms(db: Connection, batch: int, changes: Changes) -> None:
    if changes.snapshots:
        journal.save_snapshots(db, batch, changes.snapshots)
    if changes.rooms:
        rooms.update_rooms(db, changes.rooms.items())
    if changes.seats:
        rooms.update_seats(db, changes.seats.items())
    if changes.participants:
        db.execute(insert(schema.participants), changes.participants)
    if changes.hands:
        db.execute(insert(schema.hands), changes.hands)
    if changes.flags:
        rooms.update_rooms(db, [(room_id, {"flag": flag}) for room_id, flag in changes.flags.items()])
    for room_id, entries in changes.stranded.items():
        journal.strand(db, batch, room_id, entries)
        rooms.set_aside(db, room_id)


def _write_farewells(db: Connection, farewells: list[Farewell]) -> None:
    for farewell in farewells:
        kind = "charge" if farewell.charged else "release"
        ledger.post(db, farewell.at, kind, farewell.player_id, farewell.held, farewell.room_id)
    db.execute(_UNSEAT, [{"player": farewell.player_id} for farewell in farewells])
    rows = [{name: getattr(farewell, name) for name in _FAREWELL_COLUMNS} | {"seen": False} for farewell in farewells]
    db.execute(_replacing_farewell(db.dialect.name), rows)


@cache
def _replacing_farewell(dialect: str) -> Executable:
    add = upsert_into(dialect, schema.farewells)
    newer = {name: add.excluded[name] for name in (*_FAREWELL_COLUMNS[1:], "seen")}
    return add.on_conflict_do_update(index_elements=["player_id"], set_=newer)


def _outcome(db: Connection, shard_id: int, batch: int, admission: Admission) -> Admitted | Refusal:
    try:
        return admit(db, shard_id, batch, admission)
    except Refusal as refusal:
        return refusal
