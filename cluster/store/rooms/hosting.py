"""The rooms that a player hosts, above all those opened for others (代开)."""

from sqlalchemy import (
    Connection,
    bindparam,
    func,
    select,
    tuple_,
)

from cluster.store.db.statements import Reply, Statement
from cluster.store.rooms.history import MATCH
from cluster.store.schema import rooms
from cluster.store.search.lists import Cursor
from cluster.store.search.plans import unindexable
from engine.game import Json
from engine.words import Refusal, Text

MOST_ROOMS_FOR_OTHERS = 20

_FOR_OTHERS = Statement(
    select(func.count()).where(rooms.c.host_id == bindparam("host"), ~rooms.c.host_sits, rooms.c.closed_at.is_(None))
)


def count_rooms_for_others(db: Connection, host_id: str) -> Reply:
    """The caller has locked the host's account."""
    return _FOR_OTHERS.send(db, host=host_id)


def must_have_room_to_spare(rooms_for_others: int) -> None:
    if rooms_for_others >= (most := MOST_ROOMS_FOR_OTHERS):
        raise Refusal(
            "too_many_rooms", Text(f"最多同时代开 {most} 个房间", f"A host may have {most} rooms open for others")
        )


def open_rooms(db: Connection, host_id: str) -> list[Json]:
    """The newest first. A club's table is the club's, whoever sat down first."""
    theirs = select(rooms).where(rooms.c.host_id == host_id, rooms.c.closed_at.is_(None), rooms.c.club_id.is_(None))
    return [dict(row) for row in db.execute(theirs.order_by(rooms.c.created_at.desc(), rooms.c.id)).mappings()]


def ended_rooms(db: Connection, host_id: str, before: Cursor | None, limit: int) -> list[Json]:
    """Those for others that started, the latest to close first."""
    query = select(*MATCH, rooms.c.price, rooms.c.charged).where(
        rooms.c.host_id == host_id,
        rooms.c.closed_at.is_not(None),
        unindexable(~rooms.c.host_sits, rooms.c.started, ~rooms.c.history_pruned),
    )
    if before is not None:
        query = query.where(tuple_(rooms.c.closed_at, rooms.c.id) < tuple_(*before))
    listed = query.order_by(rooms.c.closed_at.desc(), rooms.c.id.desc()).limit(limit)
    found = [dict(row) for row in db.execute(listed).mappings()]
    for match in found:
        players = [seat["player"] for seat in match["seats"]]
        match.update(
            cards=match.pop("price") * match.pop("charged"), you=players.index(host_id) if host_id in players else None
        )
    return found
