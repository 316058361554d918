"""Figures for operators: how the store stands now, each day's use, and whole tables a piece at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Executable, bindparam, case, func, select

from cluster.days import Calendar, date_of
from cluster.store.operators.directory import NAMED_ENTRIES
from cluster.store.schema import accounts, active_days, ledger, players, rooms, seats, timeline
from engine.game import Json

RECENT_S = 900
DAILY_FIGURES = ("active_players", "new_players", "rooms", "cards_used", "cards_granted", "cards_corrected")
_LATEST_EVENTS = 8
_EVENT = timeline.c["id", "at", "kind", "cause", "from_node", "to_node", "rooms", "duration_s"]


class StoreSummary(NamedTuple):
    flagged_rooms: int
    recent: dict[str, int]
    """The timeline's events of the last `RECENT_S`, by kind or as `node_lost`. A cluster's start is no failover."""
    latest_events: list[Json]
    players_by_shard: dict[int, int]


def summary(db: Connection, now: float, troubled_shards: Sequence[int]) -> StoreSummary:
    flagged = db.execute(select(func.count()).where(rooms.c.flag > "")).scalar_one()
    kind = case((timeline.c.cause == "lost", "node_lost"), else_=timeline.c.kind).label("told")
    recent = select(kind, func.count()).where(timeline.c.at > now - RECENT_S, timeline.c.cause != "restart")
    seated = select(rooms.c.shard_id, func.count()).join(seats).where(rooms.c.shard_id.in_(troubled_shards))
    return StoreSummary(
        flagged,
        _pairs(db, recent.group_by(kind)),
        events(db, None, _LATEST_EVENTS),
        _pairs(db, seated.group_by(rooms.c.shard_id)) if troubled_shards else {},
    )


def events(db: Connection, before: int | None, limit: int) -> list[Json]:
    query = select(*_EVENT, timeline.c.shard_id.label("shard")).order_by(timeline.c.id.desc()).limit(limit)
    return [
        dict(row) for row in db.execute(query if before is None else query.where(timeline.c.id < before)).mappings()
    ]


def usage(db: Connection, calendar: Calendar, now: float, days: int) -> list[Json]:
    """Today first."""
    first, last = calendar.day_of(now) - days + 1, calendar.day_of(now)

    def by_day(at: Column[float], total: ColumnElement[Any], *only: ColumnElement[bool]) -> dict[int, int]:
        # A range of the index for each day is quicker than grouping, and both databases round it alike.
        of_day = select(total).where(at >= bindparam("start"), at < bindparam("end"), *only)
        return {
            day: db.scalar(of_day, {"start": calendar.day_start(day), "end": calendar.day_start(day + 1)}) or 0
            for day in wanted
        }

    wanted, cards = range(last, first - 1, -1), func.sum(ledger.c.amount)
    active = select(active_days.c.day, func.count()).where(active_days.c.day >= first).group_by(active_days.c.day)
    figures = {
        "active_players": _pairs(db, active),
        "new_players": by_day(players.c.created_at, func.count()),
        "rooms": by_day(rooms.c.created_at, func.count()),
        "cards_used": by_day(ledger.c.at, cards, ledger.c.kind == "charge"),
        "cards_granted": by_day(ledger.c.at, cards, ledger.c.kind == "grant"),
        "cards_corrected": by_day(ledger.c.at, cards, ledger.c.kind == "correct"),
    }
    return [{"day": date_of(day)} | {name: int(of.get(day, 0)) for name, of in figures.items()} for day in wanted]


def players_after(db: Connection, last_id: str | None, limit: int) -> list[Json]:
    query = select(*players.c["id", "name", "external_id", "banned", "created_at"], *accounts.c["cards", "held"])
    query = (
        query.select_from(players.join(accounts))
        .where(players.c.id > (last_id or ""))
        .order_by(players.c.id)
        .limit(limit)
    )
    return [dict(row) for row in db.execute(query).mappings()]


def ledger_after(db: Connection, account_id: str | None, since: float, last_id: int | None, limit: int) -> list[Json]:
    query = (
        NAMED_ENTRIES.add_columns(rooms.c.code.label("room"), ledger.c.reason)
        .outerjoin(rooms, rooms.c.id == ledger.c.room_id)
        .where(ledger.c.id > (last_id or 0), ledger.c.at >= since)
    )
    if account_id is not None:
        query = query.where(ledger.c.account_id == account_id)
    return [dict(row) for row in db.execute(query.order_by(ledger.c.id).limit(limit)).mappings()]


def _pairs(db: Connection, query: Executable) -> dict[Any, int]:
    return {row[0]: row[1] for row in db.execute(query)}
