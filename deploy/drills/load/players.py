"""Players for the driver's own cluster, written straight to its store. Over HTTP they are half of a room's requests."""

import secrets
import time

from sqlalchemy import Connection

from cluster.store.accounts import players
from cluster.store.db.database import Store
from cluster.store.operators.reports import LOAD_PLAYER_PREFIX
from deploy.drills.load.room import PLENTY_OF_CARDS
from engine.game import Json


async def new_players(store: Store, count: int) -> list[Json]:
    """The `id` and `token` of each."""
    made = [{"id": secrets.token_hex(8), "token": secrets.token_hex(16)} for _ in range(count)]

    def add(db: Connection, now: float) -> None:
        for each in made:
            players.create(db, now, each["id"], "压测", PLENTY_OF_CARDS, "welcome", LOAD_PLAYER_PREFIX + each["id"])
            players.add_token(db, now, each["id"], players.hash_secret(each["token"]))

    await store.write(add, time.time())
    return made
