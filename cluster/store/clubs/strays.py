"""Players who wait at a table where their club would no longer seat them."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, and_, bindparam, or_, select

from cluster.store.clubs.access import MEMBERS
from cluster.store.schema import club_members, club_presets, clubs, rooms, seats
from cluster.store.search.plans import by_indexes_only


class Stray(NamedTuple):
    club_id: str
    shard_id: int
    room_id: str
    player_id: str


_STRAYS = (
    select(rooms.c.club_id, rooms.c.shard_id, rooms.c.id, seats.c.player_id)
    .select_from(
        rooms.join(seats)
        .outerjoin(clubs, clubs.c.id == rooms.c.club_id)
        .outerjoin(club_presets, club_presets.c.id == rooms.c.preset_id)
        .outerjoin(
            club_members, and_(club_members.c.club_id == clubs.c.id, club_members.c.player_id == seats.c.player_id)
        )
    )
    .where(
        rooms.c.id.in_(bindparam("rooms", expanding=True)),
        or_(
            club_members.c.role.is_(None),
            club_members.c.role.not_in(MEMBERS),
            club_members.c.suspended,
            clubs.c.suspended,
            club_presets.c.removed,
        ),
    )
)
_OF_CLUB = select(rooms.c.id, rooms.c.started).where(rooms.c.club_id == bindparam("club"), rooms.c.closed_at.is_(None))
_OPEN_AFTER = (
    select(rooms.c.id, rooms.c.started, rooms.c.club_id, rooms.c.open_code)
    .where(rooms.c.open_code > bindparam("after"))
    .order_by(rooms.c.open_code)
    .limit(bindparam("rows"))
)


def of_clubs(db: Connection, club_ids: Sequence[str]) -> list[Stray]:
    by_indexes_only(db)
    tables = [row for club_id in club_ids for row in db.execute(_OF_CLUB, {"club": club_id})]
    return _at(db, [row.id for row in tables if not row.started])


def on_page(db: Connection, after: str, rows: int) -> tuple[list[Stray], str | None]:
    """Among so many open rooms, by their codes. Then the last of those codes, or None if there were fewer."""
    by_indexes_only(db)
    page = db.execute(_OPEN_AFTER, {"after": after, "rows": rows}).all()
    found = _at(db, [row.id for row in page if row.club_id is not None and not row.started])
    return found, page[-1].open_code if len(page) == rows else None


def _at(db: Connection, room_ids: list[str]) -> list[Stray]:
    return [Stray(*row) for row in db.execute(_STRAYS, {"rooms": room_ids})] if room_ids else []
