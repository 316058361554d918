"""Figures for operators: how the store stands now, each day's use, and whole tables a piece at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Executable, bindparam, case, func, select

from cluster.days import Calendar, date_of
from cluster.store.operators.directory import NAMED_ENTRIES, ROOM_LISTS, is_player
from cluster.store.rooms.listing import IS_SET_ASIDE
from cluster.store.schema import accounts, active_days, ledger, players, rooms, seats, timeline
from engine.game import Json

RECENT_S = 900
DAILY_FIGURES = ("active_players", "new_players", "rooms", "cards_used", "cards_granted", "cards_corrected")
LOAD_PLAYER_PREFIX = "paizhuo-load-"
"""With hex digits after it, the external id of a player that the load driver made. No day's figures count them."""
_LATEST_EVENTS = 8
_CARD_FIGURES = {"charge": "cards_used", "grant": "cards_granted", "correct": "cards_corrected"}
# The range is what lets both databases use the index.
_OF_LOAD = players.c.external_id.between(f"{LOAD_PLAYER_PREFIX}0", f"{LOAD_PLAYER_PREFIX}g") & (
    players.c.external_id.startswith(LOAD_PLAYER_PREFIX)
)
_CARDS_MOVED = case(
    (ledger.c.kind.in_(("grant", "deposit")), ledger.c.amount),
    (ledger.c.kind.in_(("correct", "charge", "give")), -ledger.c.amount),
    else_=0,
)
_HELD_MOVED = case(
    (ledger.c.kind == "hold", ledger.c.amount), (ledger.c.kind.in_(("release", "charge")), -ledger.c.amount), else_=0
)
_EVENT = timeline.c["id", "at", "kind", "cause", "from_node", "to_node", "rooms", "duration_s"]


class StoreSummary(NamedTuple):
    flagged_rooms: int
    recent: dict[str, int]
    """The timeline's events of the last `RECENT_S`, by kind or as `node_lost`. A cluster's start is no failover."""
    latest_events: list[Json]
    players_by_shard: dict[int, int]
    rooms_set_aside: int = 0
    players_set_aside: int = 0


def summary(db: Connection, now: float, troubled_shards: Sequence[int]) -> StoreSummary:
    flagged = db.execute(select(func.count()).where(rooms.c.flag > "")).scalar_one()
    kind = case((timeline.c.cause == "lost", "node_lost"), else_=timeline.c.kind).label("told")
    recent = select(kind, func.count()).where(timeline.c.at > now - RECENT_S, timeline.c.cause != "restart")
    seated = select(rooms.c.shard_id, func.count()).join(seats).where(rooms.c.shard_id.in_(troubled_shards))
    aside = select(func.count(rooms.c.id.distinct()), func.count(seats.c.player_id)).select_from(rooms.outerjoin(seats))
    return StoreSummary(
        flagged,
        _pairs(db, recent.group_by(kind)),
        events(db, None, _LATEST_EVENTS),
        _pairs(db, seated.group_by(rooms.c.shard_id)) if troubled_shards else {},
        *(db.execute(aside.where(*ROOM_LISTS["flagged"], IS_SET_ASIDE)).one() if flagged else ()),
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
        **{name: by_day(ledger.c.at, cards, ledger.c.kind == kind) for kind, name in _CARD_FIGURES.items()},
    }
    of_load = Counter[tuple[str, int]]()
    for name, day, amount in _use_by_load(db, calendar, first):
        of_load[name, day] += amount
    return [
        {"day": date_of(day)} | {name: int(of.get(day, 0)) - of_load[name, day] for name, of in figures.items()}
        for day in wanted
    ]


def _use_by_load(db: Connection, calendar: Calendar, first_day: int) -> Iterator[tuple[str, int, int]]:
    """Taken off afterwards, so that the sums over everybody need only their indexes."""
    since, theirs = calendar.day_start(first_day), select(players.c.id).where(_OF_LOAD)
    # A load run lasts hours at most, so those of long ago cost nothing further.
    made = db.scalars(select(players.c.created_at).where(_OF_LOAD)).all()
    if not made or max(made) < since - 7 * 86400:
        return
    yield from (("new_players", calendar.day_of(at), 1) for at in made)
    for at in db.scalars(select(rooms.c.created_at).where(rooms.c.host_id.in_(theirs))):
        yield "rooms", calendar.day_of(at), 1
    active = select(active_days.c.day).where(active_days.c.day >= first_day, active_days.c.player_id.in_(theirs))
    yield from (("active_players", day, 1) for day in db.scalars(active))
    for at, kind, amount in db.execute(
        select(*ledger.c["at", "kind", "amount"]).where(ledger.c.account_id.in_(theirs))
    ):
        if kind in _CARD_FIGURES:
            yield _CARD_FIGURES[kind], calendar.day_of(at), amount


def players_after(db: Connection, last_id: str | None, limit: int, words: str | None, banned_only: bool) -> list[Json]:
    query = select(*players.c["id", "name", "external_id", "banned", "created_at"], *accounts.c["cards", "held"])
    query = (
        query.select_from(players.join(accounts))
        .where(players.c.id > (last_id or ""))
        .order_by(players.c.id)
        .limit(limit)
    )
    if words is not None:
        query = query.where(is_player(db, words))
    return [dict(row) for row in db.execute(query.where(players.c.banned) if banned_only else query).mappings()]


def ledger_after(db: Connection, account_id: str | None, since: float, last_id: int | None, limit: int) -> list[Json]:
    """`amount` and `held` are what each entry adds to its account's cards, and to those of them that are held."""
    query = (
        NAMED_ENTRIES.add_columns(rooms.c.code.label("room"), ledger.c.reason)
        .add_columns(_CARDS_MOVED.label("signed"), _HELD_MOVED.label("held"))
        .outerjoin(rooms, rooms.c.id == ledger.c.room_id)
        .where(ledger.c.id > (last_id or 0), ledger.c.at >= since)
    )
    if account_id is not None:
        query = query.where(ledger.c.account_id == account_id)
    return [{**row, "amount": row["signed"]} for row in db.execute(query.order_by(ledger.c.id).limit(limit)).mappings()]


def _pairs(db: Connection, query: Executable) -> dict[Any, int]:
    return {row[0]: row[1] for row in db.execute(query)}
