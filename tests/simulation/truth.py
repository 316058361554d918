"""What a cluster at rest must agree on: the store, the sockets and each player's screen."""

import orjson
from sqlalchemy import select

from cluster.recovery import Recovery
from cluster.store import schema
from cluster.store.clubs import hall
from cluster.store.clubs.access import MEMBERS, membership
from cluster.store.rooms.journal import read_shard
from cluster.store.rooms.shards import list_shards
from deploy.drills.checks.reports import hall_difference
from engine.room.frames import Viewer, state_frame, watching_frame
from gateway.http.responses import json_response


def disagreement(world, clients):
    """The first that there is, or None."""
    with world.server.transaction() as db:
        online = dict(db.execute(select(schema.seats.c.player_id, schema.seats.c.online)).all())
        for client in clients:
            if online.get(client.name, client.connected) != client.connected:
                return f"{client.name} is shown {'offline' if client.connected else 'online'}, and is not"
        if wrong := _wrong_hall(world, db, [client for client in clients if client.connected]):
            return wrong
        rooms = {room.terms.id: room for room in _open_rooms(db)}
    seats = {seat.player: (room, Viewer(index)) for room in rooms.values() for index, seat in room.people()}
    for client in (client for client in clients if client.connected):
        due = orjson.loads(state_frame(*seats[client.name])) if client.name in seats else None
        if _lasting(client.player.state) != _lasting(due):
            return f"{client.name} is not shown their seat as it is stored"
        if client.player.onlooker.is_watching and not _watches_truly(client.player.onlooker.watched, rooms, due):
            return f"{client.name} is not shown the table that they watch as it is stored"
    return None


def _watches_truly(watched, rooms, own_seat):
    room = watched and not own_seat and rooms.get(watched["match"])
    return room and _lasting(watched) == _lasting(orjson.loads(watching_frame(room)))


def _wrong_hall(world, db, connected):
    if (club_id := db.scalar(select(schema.clubs.c.id))) is None:
        return None
    members = [each for client in connected if (each := membership(db, club_id, client.name)).role in MEMBERS]
    facts, tables = (
        hall.facts(db, club_id, lambda _, hands: world.settings.seat_price(hands)),
        list(hall.tables(db, club_id).values()),
    )
    due = {each.player_id: {**facts.shown_to(each.role, each.suspended), "tables": tables} for each in members}
    for client in connected:
        shown = client.player.onlooker.hall
        if wrong := hall_difference(shown, orjson.loads(json_response(due.get(client.name)).body)):
            return f"for {client.name} {wrong}"
        if shown is not None and shown["online"].keys() != due.keys():
            return f"{client.name}'s hall shows {sorted(shown['online'])} online, and not {sorted(due)}"
    return None


def _open_rooms(db):
    for shard in list_shards(db):
        recovery = Recovery(shard.id)
        recovery.advance(read_shard(db, shard.id))
        yield from (rebuilt.room for rebuilt in recovery.rooms.values() if rebuilt.room)


def _lasting(frame):
    return frame and {key: value for key, value in frame.items() if key not in ("events", "ack")}
