"""Deleting what has had its time, a little in each transaction. The ledger is never touched."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, delete, select, tuple_, update

from cluster.settings import Settings
from cluster.store.db.expiry import Expiry
from cluster.store.feed import events, webhooks
from cluster.store.schema import (
    chat,
    clips,
    club_results,
    hands,
    idempotency,
    invitations,
    pair_warnings,
    participants,
    player_reports,
    reviews,
    rooms,
    seat_exits,
    sign_in_links,
    timeline,
    welcomes,
)

_DAY_S = 86400
_TIMELINE_DAYS = 90
_RESOLVED_REPORT_DAYS = 365
_ROWS_A_STEP = 500
_MATCHES_A_STEP = 50


def prune_some(db: Connection, now: float, settings: Settings) -> bool:
    """True if there may be more to do."""
    periods_s = (
        (idempotency.c.key, idempotency.c.at, _DAY_S),
        (invitations.c.room_id, invitations.c.at, _DAY_S),
        (seat_exits.c.player_id, seat_exits.c.at, _DAY_S),
        (timeline.c.id, timeline.c.at, _TIMELINE_DAYS * _DAY_S),
        (chat.c.id, chat.c.at, settings.chat_days * _DAY_S),
        (player_reports.c.id, player_reports.c.resolved_at, _RESOLVED_REPORT_DAYS * _DAY_S),
    )
    more = [
        _delete_some(db, clips.c.id, clips.c.expires_at <= now),
        _delete_some(db, sign_in_links.c.hash, sign_in_links.c.expires_at <= now),
        _delete_some(db, welcomes.c.network, welcomes.c.day < now // _DAY_S - 1),
    ]

    def prune(step: Callable[[ColumnElement[bool]], bool], expiry: Expiry) -> None:
        more.append(step(expiry.is_due))
        if not more[-1]:
            expiry.all_deleted()

    for key, dated, period_s in periods_s:
        prune(partial(_delete_some, db, key), Expiry(db, now, dated, period_s))
    if history_s := settings.history_days * _DAY_S:
        prune(partial(_prune_matches, db), Expiry(db, now, rooms.c.closed_at, history_s, *_unpruned(db)))
    # The feed loses only its start, so an event with too early a date goes no sooner than those before it.
    more.append(events.prune_some(db, now - settings.event_days * _DAY_S, webhooks.least_delivered(db)))
    return any(more)


def _delete_some(db: Connection, key: Column[Any], expired: ColumnElement[bool]) -> bool:
    some = select(key).where(expired).limit(_ROWS_A_STEP)
    return db.execute(delete(key.table).where(key.in_(some), expired)).rowcount >= _ROWS_A_STEP


def _prune_matches(db: Connection, expired: ColumnElement[bool]) -> bool:
    """The room's own row stays, since the ledger names it."""
    ids = db.scalars(select(rooms.c.id).where(expired).limit(_MATCHES_A_STEP)).all()
    if ids:
        db.execute(delete(hands).where(hands.c.room_id.in_(ids)))
        db.execute(delete(reviews).where(reviews.c.room_id.in_(ids)))
        db.execute(delete(club_results).where(club_results.c.room_id.in_(ids)))
        db.execute(delete(pair_warnings).where(pair_warnings.c.room_id.in_(ids)))
        db.execute(delete(participants).where(participants.c.room_id.in_(ids)))
        db.execute(update(rooms).where(rooms.c.id.in_(ids)).values(history_pruned=True, share_code=None, voided=None))
    return len(ids) == _MATCHES_A_STEP


def _unpruned(db: Connection) -> list[ColumnElement[bool]]:
    """With the oldest one's time, or PostgreSQL would look for them among all the rooms that are pruned already."""
    order = rooms.c["history_pruned", "closed_at"]
    oldest = db.scalar(select(rooms.c.closed_at).where(tuple_(*order) > (False, -1e18)).order_by(*order).limit(1))
    return [~rooms.c.history_pruned, rooms.c.closed_at >= (oldest or 0)]
