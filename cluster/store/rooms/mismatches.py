"""Seats that disagree with their player's newest socket."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Boolean, Connection, Executable, FromClause, and_, bindparam, func, or_, select

from cluster.store.schema import connections, rooms, seats
from cluster.store.search.plans import by_indexes_only


class Gateways(NamedTuple):
    live: Sequence[str]
    others_are_dead: bool
    """Otherwise nothing is known of them, and their players' seats are left alone."""


class Mismatch(NamedTuple):
    player_id: str
    room_id: str
    shard_id: int
    seat_connection: int
    connection: int
    gateway_id: str | None


def _mismatches_in(some: FromClause) -> Executable:
    number, gateway = func.coalesce(connections.c.number, 0), connections.c.gateway_id
    is_behind = some.c.connection < number
    # Not a join, so that only the few seats that are chosen have their room looked up.
    shard = select(rooms.c.shard_id).where(rooms.c.id == some.c.room_id).scalar_subquery()
    return (
        select(some.c.player_id, some.c.room_id, shard, some.c.connection, number, gateway)
        .select_from(some.outerjoin(connections, connections.c.player_id == some.c.player_id))
        .where(
            or_(
                # Until the seat has heard of a closed socket, that socket's late attach could bring it online.
                and_(gateway.is_(None), or_(some.c.online, is_behind)),
                and_(gateway.in_(bindparam("live", expanding=True)), or_(~some.c.online, is_behind)),
                and_(bindparam("dead", type_=Boolean), some.c.online, gateway.not_in(bindparam("but", expanding=True))),
            )
        )
    )


_SEATS = select(*seats.c["player_id", "room_id", "connection", "online"])
_AFTER = seats.c.player_id > bindparam("after")
_AMONG = _mismatches_in(_SEATS.where(seats.c.player_id.in_(bindparam("players", expanding=True))).subquery())
_ON_PAGE = _mismatches_in(_SEATS.where(_AFTER).order_by(seats.c.player_id).limit(bindparam("rows")).subquery())
_LAST = select(seats.c.player_id).where(_AFTER).order_by(seats.c.player_id).offset(bindparam("skipped")).limit(1)


def among(db: Connection, gateways: Gateways, player_ids: Sequence[str]) -> list[Mismatch]:
    return _found(db, _AMONG, gateways, players=player_ids)


def on_page(db: Connection, gateways: Gateways, after: str, rows: int) -> tuple[list[Mismatch], str | None]:
    """Among so many seats, by their players' ids. Then the last of those ids, or None if there were fewer."""
    found = _found(db, _ON_PAGE, gateways, after=after, rows=rows)
    return found, db.scalar(_LAST, {"after": after, "skipped": rows - 1})


def _found(db: Connection, query: Executable, gateways: Gateways, **values: Any) -> list[Mismatch]:
    by_indexes_only(db)
    judged_by = {"live": gateways.live, "but": gateways.live, "dead": gateways.others_are_dead}
    return [Mismatch(*row) for row in db.execute(query, judged_by | values)]
