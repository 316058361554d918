"""What a cluster at rest must agree on: the store, the sockets and each player's screen."""

import orjson
from sqlalchemy import select

from cluster.recovery import Recovery
from cluster.store import schema
from cluster.store.rooms.journal import read_shard
from cluster.store.rooms.shards import list_shards
from engine.room.frames import Viewer, state_frame


def disagreement(world, clients):
    """The first that there is, or None."""
    with world.server.transaction() as db:
        online = dict(db.execute(select(schema.seats.c.player_id, schema.seats.c.online)).all())
        for client in clients:
            if online.get(client.name, client.connected) != client.connected:
                return f"{client.name} is shown {'offline' if client.connected else 'online'}, and is not"
        frames = dict(_due_frames(db))
    for client in clients:
        if client.connected and _lasting(client.player.state) != _lasting(frames.get(client.name)):
            return f"{client.name} is not shown their seat as it is stored"
    return None


def _due_frames(db):
    for shard in list_shards(db):
        recovery = Recovery(shard.id)
        recovery.advance(read_shard(db, shard.id))
        for rebuilt in recovery.rooms.values():
            for index, seat in rebuilt.room.people() if rebuilt.room else ():
                yield seat.player, orjson.loads(state_frame(rebuilt.room, Viewer(index)))


def _lasting(frame):
    return frame and {key: value for key, value in frame.items() if key not in ("events", "ack")}
