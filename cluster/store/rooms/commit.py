"""One transaction of a shard: journal entries together with all that they cause."""

from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import (
    Connection,
    Insert,
    bindparam,
    delete,
)

from cluster.messages.journal import NewEntry, StoredEntry
from cluster.store import schema
from cluster.store.accounts import ledger
from cluster.store.db import idempotency
from cluster.store.db.database import inserting, inserting_new, upsert_into
from cluster.store.db.idempotency import RequestKey
from cluster.store.db.statements import Statement
from cluster.store.feed import events
from cluster.store.operators.audit_log import AuditEntry, record_once
from cluster.store.rooms import journal, listing
from cluster.store.rooms.admission import Admission, Outcome, admit
from cluster.store.rooms.shards import fence
from engine.game import Json
from engine.words import Refusal

_EXIT_COLUMNS = ("player_id", "room_id", "code", "frame", "command_ids", "at")
_UNSEAT = Statement(delete(schema.seats).where(schema.seats.c.player_id == bindparam("player")))
_DROP_SNAPSHOT = Statement(delete(schema.snapshots).where(schema.snapshots.c.room_id == bindparam("room")))


@dataclass(frozen=True)
class SeatExit:
    """A player gives up a seat. Its last frame and command ids are kept, for a socket that returns."""

    player_id: str
    room_id: str
    code: str
    frame: bytes
    command_ids: list[str]
    at: float


@dataclass(frozen=True)
class Settlement:
    """Cards that were held for a room are charged or released."""

    room_id: str
    account_id: str
    kind: Literal["charge", "release"]
    amount: int
    at: float


@dataclass
class Changes:
    """Plain data, which shares nothing that changes with the rooms: they play on while it is written."""

    entries: list[NewEntry] = field(default_factory=list)
    snapshots: dict[str, bytes] = field(default_factory=dict)
    rooms: dict[str, Json] = field(default_factory=dict)
    seats: dict[tuple[str, str], Json] = field(default_factory=dict)
    participants: list[Json] = field(default_factory=list)
    hands: list[Json] = field(default_factory=list)
    club_results: list[Json] = field(default_factory=list)
    seat_exits: list[SeatExit] = field(default_factory=list)
    settlements: list[Settlement] = field(default_factory=list)
    closed: dict[str, Json] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)
    stranded: dict[str, list[StoredEntry]] = field(default_factory=dict)
    restored: list[str] = field(default_factory=list)
    """Rooms that were set aside, and play again."""
    admissions: list[Admission] = field(default_factory=list)
    audit_entries: list[tuple[AuditEntry, RequestKey]] = field(default_factory=list)
    """What operators did to these rooms."""
    requests: list[tuple[float, RequestKey]] = field(default_factory=list)
    """The time and the key of each request that a host made of these rooms."""
    club_log: list[Json] = field(default_factory=list)
    """What clubs' managers did to these rooms."""
    chat: list[Json] = field(default_factory=list)
    pair_warnings: list[Json] = field(default_factory=list)
    prune_below: int | None = None

    def __bool__(self) -> bool:
        return any(vars(self).values())


def commit(db: Connection, shard_id: int, epoch: int, batch: int, changes: Changes) -> list[Outcome | Refusal]:
    """Raises `Fenced` or `Overtaken`. Returns the outcome of each admission.

    Only admissions read a reply, so a batch takes two round trips if it has any, and otherwise one.
    """
    fence(db, shard_id, epoch, batch)
    journal.append(db, shard_id, batch, changes.entries)
    return write_rows(db, shard_id, batch, changes)


def write_rows(db: Connection, shard_id: int, batch: int, changes: Changes) -> list[Outcome | Refusal]:
    if changes.settlements or changes.seat_exits or changes.admissions:
        lock_accounts(db, changes)
    _write_rooms(db, batch, changes)
    for each in changes.settlements:
        ledger.post(db, each.at, each.kind, each.account_id, each.amount, each.room_id)
    if changes.seat_exits:
        _write_exits(db, changes.seat_exits)
    if changes.closed:
        listing.update_rooms(db, changes.closed.items())
        _DROP_SNAPSHOT.send_each(db, [{"room": room_id} for room_id in changes.closed])
        events.record(db, max(each["closed_at"] for each in changes.closed.values()), "match_closed", changes.closed)
    for entry, request in changes.audit_entries:
        record_once(db, entry, request)
    for at, request in changes.requests:
        idempotency.remember(db, at, request, {})
    if changes.club_log:
        inserting(schema.club_log).send_each(db, changes.club_log)
    if changes.chat:
        inserting(schema.chat).send_each(db, changes.chat)
    for warning in changes.pair_warnings:
        inserting_new(schema.pair_warnings).send(db, **warning)
    if changes.prune_below is not None:
        journal.prune(db, shard_id, changes.prune_below)
    return admit(db, shard_id, batch, changes.admissions) if changes.admissions else []


def lock_accounts(db: Connection, changes: Changes) -> None:
    """A player's account is also the lock on that player's seat. No shard waits for a fund: see funds.py."""
    named = {
        *(settlement.account_id for settlement in changes.settlements),
        *(seat_exit.player_id for seat_exit in changes.seat_exits),
        *(account_id for admission in changes.admissions for account_id in admission.account_ids),
    }
    ledger.lock_accounts(db, (account_id for account_id in named if not ledger.is_fund(account_id)))


def _write_rooms(db: Connection, batch: int, changes: Changes) -> None:
    if changes.snapshots:
        journal.save_snapshots(db, batch, changes.snapshots)
    if changes.rooms:
        listing.update_rooms(db, changes.rooms.items())
    if changes.seats:
        listing.update_seats(db, changes.seats.items())
    if changes.participants:
        inserting(schema.participants).send_each(db, changes.participants)
    if changes.hands:
        inserting(schema.hands).send_each(db, changes.hands)
    if changes.club_results:
        inserting(schema.club_results).send_each(db, changes.club_results)
    for room_id in changes.restored:
        listing.clear_set_aside_flag(db, room_id)
    if changes.flags:
        listing.update_rooms(db, [(room_id, {"flag": flag}) for room_id, flag in changes.flags.items()])
    for room_id, entries in changes.stranded.items():
        journal.strand(db, batch, room_id, entries)
        listing.set_aside(db, room_id)


def _write_exits(db: Connection, seat_exits: list[SeatExit]) -> None:
    _UNSEAT.send_each(db, [{"player": seat_exit.player_id} for seat_exit in seat_exits])
    rows = [{name: getattr(seat_exit, name) for name in _EXIT_COLUMNS} | {"seen": False} for seat_exit in seat_exits]
    _replacing_exit.send_each(db, rows)


@Statement
def _replacing_exit(dialect: str) -> Insert:
    add = upsert_into(dialect, schema.seat_exits)
    newer = {name: add.excluded[name] for name in (*_EXIT_COLUMNS[1:], "seen")}
    return add.on_conflict_do_update(index_elements=["player_id"], set_=newer)
