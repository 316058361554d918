"""Who may watch a room."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, select

from cluster import refusals
from cluster.store.clubs import hall
from cluster.store.clubs.reports import names_of
from cluster.store.schema import rooms


class Allowed(NamedTuple):
    shard_id: int
    names: dict[str, str]
    """Of those who may watch, by id."""


def allowed(db: Connection, room_id: str, player_ids: Collection[str]) -> Allowed:
    """Raises `room_not_found` once the room has closed."""
    room = db.execute(select(rooms.c.shard_id, rooms.c.club_id).where(rooms.c.id == room_id)).one()
    if room.shard_id is None:
        raise refusals.no_such_room()
    if room.club_id is None:
        return Allowed(room.shard_id, names_of(db, player_ids))
    members = hall.present_members(db, room.club_id, player_ids)
    return Allowed(room.shard_id, {player_id: member.name for player_id, member in members.items()})
