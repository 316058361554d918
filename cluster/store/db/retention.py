"""Deleting what has had its time, a little in each transaction. The ledger is never touched."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, delete, select, update

from cluster.settings import Settings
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
    deleted = [
        _delete_some(db, clips.c.id, clips.c.expires_at <= now),
        _delete_some(db, idempotency.c.key, idempotency.c.at < now - _DAY_S),
        _delete_some(db, invitations.c.room_id, invitations.c.at < now - _DAY_S),
        _delete_some(db, seat_exits.c.player_id, seat_exits.c.at < now - _DAY_S),
        _delete_some(db, timeline.c.id, timeline.c.at < now - _TIMELINE_DAYS * _DAY_S),
        _delete_some(db, sign_in_links.c.hash, sign_in_links.c.expires_at <= now),
        _delete_some(db, welcomes.c.network, welcomes.c.day < now // _DAY_S - 1),
        _delete_some(db, chat.c.id, chat.c.at < now - settings.chat_days * _DAY_S),
        _delete_some(db, player_reports.c.id, player_reports.c.resolved_at < now - _RESOLVED_REPORT_DAYS * _DAY_S),
    ]
    more_matches = settings.history_days > 0 and _prune_matches(db, now - settings.history_days * _DAY_S)
    more_events = events.prune_some(db, now - settings.event_days * _DAY_S, webhooks.least_delivered(db))
    return more_matches or more_events or max(deleted) >= _ROWS_A_STEP


def _delete_some(db: Connection, key: Column[Any], expired: ColumnElement[bool]) -> int:
    some = select(key).where(expired).limit(_ROWS_A_STEP)
    return db.execute(delete(key.table).where(key.in_(some), expired)).rowcount


def _prune_matches(db: Connection, closed_before: float) -> bool:
    """The room's own row stays, since the ledger names it."""
    old = select(rooms.c.id).where(rooms.c.closed_at < closed_before, ~rooms.c.history_pruned)
    ids = db.scalars(old.limit(_MATCHES_A_STEP)).all()
    if ids:
        db.execute(delete(hands).where(hands.c.room_id.in_(ids)))
        db.execute(delete(club_results).where(club_results.c.room_id.in_(ids)))
        db.execute(delete(pair_warnings).where(pair_warnings.c.room_id.in_(ids)))
        db.execute(delete(participants).where(participants.c.room_id.in_(ids)))
        db.execute(update(rooms).where(rooms.c.id.in_(ids)).values(history_pruned=True, share_code=None, voided=None))
    return len(ids) == _MATCHES_A_STEP
