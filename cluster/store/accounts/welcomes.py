"""The cards that a new player gets, of which one address can collect only so many in a day."""

from sqlalchemy import Connection

from cluster.live_settings import LiveSettings
from cluster.store.db.database import upsert_into
from cluster.store.schema import welcomes


def take(db: Connection, now: float, live: LiveSettings, network: str) -> int:
    """Counts a new player from `network`, and returns their cards."""
    if not (live.welcome_cards and live.welcomes_per_address):
        return live.welcome_cards
    first = upsert_into(db.dialect.name, welcomes).values(day=live.calendar.day_of(now), network=network, players=1)
    counting = first.on_conflict_do_update(index_elements=["day", "network"], set_={"players": welcomes.c.players + 1})
    today = db.execute(counting.returning(welcomes.c.players)).scalar_one()
    return live.welcome_cards if today <= live.welcomes_per_address else 0
