"""Exporting and erasing a player, which both they and an operator may ask for."""

from contextlib import suppress

from cluster.store.care import erasure, personal_data
from cluster.store.db.database import StoreUnavailable
from engine.game import Json
from gateway.core import Gateway


async def exported(gateway: Gateway, player_id: str) -> Json:
    return {"exported_at": gateway.wiring.clock(), **await gateway.store.read(personal_data.gather, player_id)}


async def finish_erasing(gateway: Gateway, player_id: str, club_ids: list[str]) -> Json:
    """After `erasure.begin`. Whatever an outage leaves undone, the vote supervisor does."""
    gateway.recheck_everywhere(player_id)
    for club_id in club_ids:
        gateway.club_changed(club_id, player_id)
    with suppress(StoreUnavailable):
        await erasure.finish(gateway.store, player_id)
    return {"erased": True}
