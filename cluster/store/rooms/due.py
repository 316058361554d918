"""The rooms and guests whose time is up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, Subquery, bindparam, func, or_, select

from cluster.store.schema import connections, rooms, seats
from cluster.store.search.plans import by_indexes_only, unindexable
from engine.game import Json

_RETURNING_S = 5

_SHARD_OF_SEAT = select(rooms.c.shard_id).where(rooms.c.id == seats.c.room_id).scalar_subquery()
_DUE = select(*rooms.c["id", "shard_id", "vote", "roster", "kept", "due_at"]).where(rooms.c.due_at <= bindparam("now"))
_OVERDUE = (
    select(seats.c.player_id, seats.c.room_id, _SHARD_OF_SEAT.label("shard_id"), seats.c.evict_at)
    .select_from(seats.outerjoin(connections, connections.c.player_id == seats.c.player_id))
    .where(
        seats.c.evict_at <= bindparam("now"),
        or_(
            connections.c.gateway_id.is_(None),
            connections.c.number <= seats.c.connection,
            ~connections.c.opened_at.between(bindparam("returning_from"), bindparam("returning_to")),
        ),
    )
)
_ROOMS, _GUESTS = _DUE.subquery(), _OVERDUE.subquery()


def _first_of_each_shard(due: Subquery, *order: ColumnElement[Any]) -> list[Executable]:
    """For all shards, only some, and all but some. So a shard that is down keeps no other waiting."""
    # With the bare column, SQLite would get this order by walking every room in the index of shards.
    place = func.row_number().over(partition_by=due.c.shard_id + 0, order_by=order).label("place")
    shards = bindparam("shards", expanding=True, type_=rooms.c.shard_id.type)
    queries: list[Executable] = []
    for among in ((), (due.c.shard_id.in_(shards),), (due.c.shard_id.not_in(shards),)):
        placed = select(due, place).where(unindexable(*among)).subquery()
        queries.append(select(placed).where(placed.c.place <= bindparam("most")).order_by(placed.c.place))
    return queries


_QUERIES = {
    # People are waiting for a verdict, and nobody for a lapse.
    "rooms": _first_of_each_shard(_ROOMS, _ROOMS.c.vote.is_(None), _ROOMS.c.due_at),
    "guests": _first_of_each_shard(_GUESTS, _GUESTS.c.evict_at),
}


class ShardTime(NamedTuple):
    """The time on the clock of the shards in `only`, or else of all but those in `but`."""

    now: float
    only: Sequence[int] = ()
    but: Sequence[int] = ()


class DueRoom(NamedTuple):
    id: str
    shard_id: int
    vote: Json | None
    roster: list[Json]
    kept: Json | None


def due_rooms(db: Connection, times: Sequence[ShardTime], limit: int) -> list[tuple[DueRoom, float]]:
    """Up to `limit` for each shard, each with the time on its own clock."""
    return [(DueRoom(*row[:5]), time.now) for time in times for row in _rows(db, "rooms", time, most=limit)]


def overdue_guests(db: Connection, now: float, times: Sequence[ShardTime], limit: int) -> list[tuple[str, str, int]]:
    """Player, room and shard of those whose grace is over, but for any who are just coming back."""
    returning = {"returning_from": now - _RETURNING_S, "returning_to": now + _RETURNING_S}
    rows = (row for time in times for row in _rows(db, "guests", time, most=limit, **returning))
    return [(player_id, room_id, shard_id) for player_id, room_id, shard_id, *_ in rows]


def _rows(db: Connection, what: str, time: ShardTime, **values: float) -> Sequence[Any]:
    by_indexes_only(db)
    everywhere, only, but = _QUERIES[what]
    query = only if time.only else but if time.but else everywhere
    return db.execute(query, {"now": time.now, "shards": time.only or time.but, **values}).all()
