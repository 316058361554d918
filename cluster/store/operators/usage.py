"""Each day's use. A day that has ended is counted once and kept, and the others are counted when they are asked for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, bindparam, delete, func, insert, select

from cluster.days import Calendar, date_of
from cluster.store.accounts.ledger import BALANCES
from cluster.store.operators.reports import LOAD_PLAYER_PREFIX
from cluster.store.schema import active_days, daily_usage, ledger, players, rooms
from engine.game import Json

DAILY_FIGURES = ("active_players", "new_players", "rooms", "cards_used", "cards_granted", "cards_corrected")
MOST_DAYS = 366

_SETTLING_S = 600
"""A transaction that began before midnight has ended by then."""
_LOAD_RUN_S = 7 * 86400
"""A load run lasts hours at most, so those of other weeks cost nothing."""
_CARD_FIGURES = {"charge": "cards_used", "grant": "cards_granted", "correct": "cards_corrected"}
# The range is what lets both databases use the index.
_OF_LOAD = players.c.external_id.between(f"{LOAD_PLAYER_PREFIX}0", f"{LOAD_PLAYER_PREFIX}g") & (
    players.c.external_id.startswith(LOAD_PLAYER_PREFIX)
)


def _in_span(at: Column[float], total: ColumnElement[Any], *only: ColumnElement[bool]) -> ColumnElement[Any]:
    return select(total).where(at >= bindparam("start"), at < bindparam("end"), *only).scalar_subquery()


_FIGURES = select(
    select(func.count()).where(active_days.c.day == bindparam("day")).scalar_subquery().label("active_players"),
    _in_span(players.c.created_at, func.count()).label("new_players"),
    _in_span(rooms.c.created_at, func.count()).label("rooms"),
    *(
        _in_span(ledger.c.at, func.sum(ledger.c.amount), ledger.c.kind == kind).label(name)
        for kind, name in _CARD_FIGURES.items()
    ),
)
# With the bare id, a database would walk the key from its start.
_FIRST_ENTRY = select(_in_span(ledger.c.at, func.min(ledger.c.id + 0), ledger.c.kind.in_(BALANCES)))


class CountedDay(NamedTuple):
    """A row of `daily_usage`."""

    day: int
    starts_at: float
    ends_at: float
    counted_at: float
    figures: Json
    first_entry: int


def by_day(db: Connection, calendar: Calendar, now: float, days: int) -> list[Json]:
    """Today first."""
    wanted = range(calendar.day_of(now), calendar.day_of(now) - days, -1)
    figures = {day: row.figures for day, row in _kept(db, calendar, now, wanted[-1]).items()}
    figures |= _count(db, calendar, [day for day in wanted if day not in figures])
    return [{"day": date_of(day), **figures[day]} for day in wanted]


def first_entry_since(db: Connection, calendar: Calendar, now: float, first_day: int) -> int:
    """No entry of the ledger from this day on has a lower id."""
    kept, day = _kept(db, calendar, now, first_day), first_day
    while day in kept:
        day += 1
    rest = _first_entry(db, calendar.day_start(day), float("inf"))
    return min([rest, *(row.first_entry for row in kept.values())])


def count_a_day(
    db: Connection, calendar: Calendar, now: float, recounts: bool = True
) -> tuple[CountedDay, bool] | None:
    """The newest day that is not kept, and True. Or else the one counted longest ago, which a wrong clock may have
    written to since. None if no day with a player has ended, or if all are kept and `recounts` is false."""
    last, began_at = calendar.day_of(now - _SETTLING_S) - 1, db.scalar(select(func.min(players.c.created_at)))
    if began_at is None or not (days := range(last, max(last - MOST_DAYS, calendar.day_of(began_at) - 1), -1)):
        return None
    kept = _kept(db, calendar, now, days[-1])
    day = min(days, key=lambda day: kept[day].counted_at if day in kept else 0)
    if day in kept and not recounts:
        return None
    start, end = calendar.day_start(day), calendar.day_start(day + 1)
    counted = CountedDay(day, start, end, now, _count(db, calendar, [day])[day], _first_entry(db, start, end))
    return counted, day not in kept


def keep(db: Connection, counted: CountedDay) -> None:
    useless = (daily_usage.c.day == counted.day) | (daily_usage.c.counted_at > counted.counted_at)
    db.execute(delete(daily_usage).where(useless | (daily_usage.c.day < counted.day - MOST_DAYS)))
    db.execute(insert(daily_usage), counted._asdict())


def _kept(db: Connection, calendar: Calendar, now: float, first_day: int) -> dict[int, CountedDay]:
    """Not those of another time zone, nor those of a clock that was ahead."""
    rows = db.execute(select(daily_usage).where(daily_usage.c.day >= first_day, daily_usage.c.ends_at <= now))
    return {
        row.day: CountedDay(*row)
        for row in rows
        if (row.starts_at, row.ends_at) == (calendar.day_start(row.day), calendar.day_start(row.day + 1))
    }


def _first_entry(db: Connection, start: float, end: float) -> int:
    first = db.scalar(_FIRST_ENTRY, {"start": start, "end": end})
    return int(first or (db.scalar(select(func.max(ledger.c.id))) or 0) + 1)


def _count(db: Connection, calendar: Calendar, days: Sequence[int]) -> dict[int, Json]:
    """`days` has the newest first."""
    of_load = Counter[tuple[str, int]]()
    for name, day, amount in _use_by_load(db, calendar, days[-1], days[0]):
        of_load[name, day] += amount
    began_at = db.scalar(select(func.min(players.c.created_at)))

    def count(day: int) -> Json:
        start, end = calendar.day_start(day), calendar.day_start(day + 1)
        if began_at is None or end <= began_at:
            return dict.fromkeys(DAILY_FIGURES, 0)
        sums = db.execute(_FIGURES, {"day": day, "start": start, "end": end}).mappings().one()
        return {name: int(sums[name] or 0) - of_load[name, day] for name in DAILY_FIGURES}

    return {day: count(day) for day in days}


def _use_by_load(db: Connection, calendar: Calendar, first_day: int, last_day: int) -> Iterator[tuple[str, int, int]]:
    """Taken off afterwards, so that the sums over everybody need only their indexes."""
    since, until = calendar.day_start(first_day) - _LOAD_RUN_S, calendar.day_start(last_day + 1)
    lately = _OF_LOAD, (players.c.created_at + 0).between(since, until)
    theirs, made = select(players.c.id).where(*lately), db.scalars(select(players.c.created_at).where(*lately)).all()
    if not made:
        return
    yield from (("new_players", calendar.day_of(at), 1) for at in made)
    for at in db.scalars(select(rooms.c.created_at).where(rooms.c.host_id.in_(theirs))):
        yield "rooms", calendar.day_of(at), 1
    active = select(active_days.c.day).where(active_days.c.day.between(first_day, last_day))
    yield from (("active_players", day, 1) for day in db.scalars(active.where(active_days.c.player_id.in_(theirs))))
    entries = select(*ledger.c["at", "kind", "amount"]).where(ledger.c.account_id.in_(theirs))
    for at, kind, amount in db.execute(entries):
        if kind in _CARD_FIGURES:
            yield _CARD_FIGURES[kind], calendar.day_of(at), amount
