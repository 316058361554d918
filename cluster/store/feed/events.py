"""Recording events, and putting them in order.

An event is written in the transaction of its cause. Its id cannot be the cursor: on PostgreSQL a lower id may commit
after a higher one has been read. So each committed event is given a position afterwards, by whoever reads the feed
next. Positions have no gaps, and no writer waits for another.
"""

from collections.abc import Iterable
from typing import Literal

from sqlalchemy import (
    Connection,
    Text,
    bindparam,
    cast,
    delete,
    func,
    insert,
    select,
    update,
)

from cluster.store.db.database import inserting
from cluster.store.db.statements import Statement, last_id
from cluster.store.schema import events

EventKind = Literal["match_closed", "cards_moved", "player_added"]

_LOCK = 0x66656564
_AT_ONCE = 500
_RECORD_ENTRY = Statement(lambda dialect: insert(events).values(about=cast(last_id(dialect, "ledger"), Text)))
_WAITING = select(events.c.id).where(events.c.position.is_(None)).order_by(events.c.id).limit(_AT_ONCE)
_PLACE = update(events).where(events.c.id == bindparam("event"))


def record(db: Connection, now: float, kind: EventKind, about: Iterable[str]) -> None:
    inserting(events).send_each(db, [{"at": now, "kind": kind, "about": each} for each in about])


def record_entry(db: Connection, now: float) -> None:
    """For the entry that the previous statement has added to the ledger."""
    _RECORD_ENTRY.send(db, at=now, kind="cards_moved")


def any_waiting(db: Connection) -> bool:
    return db.scalar(_WAITING.limit(1)) is not None


def put_in_order(db: Connection) -> bool:
    """True if more may be waiting."""
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_advisory_xact_lock(_LOCK)))
    if waiting := db.scalars(_WAITING).all():
        places = enumerate(waiting, last_position(db) + 1)
        db.execute(_PLACE, [{"event": event_id, "position": position} for position, event_id in places])
    return len(waiting) == _AT_ONCE


def last_position(db: Connection) -> int:
    return db.scalar(select(func.max(events.c.position))) or 0


def first_position(db: Connection) -> int:
    return db.scalar(select(func.min(events.c.position))) or 1


def prune_some(db: Connection, before: float, keep_after: int | None) -> bool:
    """From the feed's start only, and never its last event, so that positions go on. True if there may be more."""
    more_waiting, first, last = put_in_order(db), first_position(db), last_position(db)
    limit = min(first + _AT_ONCE, last, last if keep_after is None else keep_after + 1)
    young = select(func.min(events.c.position)).where(events.c.position.between(first, limit), events.c.at >= before)
    gone = db.execute(delete(events).where(events.c.position < (db.scalar(young) or limit))).rowcount
    return more_waiting or gone == _AT_ONCE
