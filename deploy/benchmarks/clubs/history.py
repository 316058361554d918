"""A month of a club's matches, as the rows that its reports read."""

from random import Random

from sqlalchemy import Connection, insert

from cluster.store import schema
from cluster.store.accounts.funds import fund_of
from cluster.store.clubs import hall
from cluster.store.clubs.reports import top_winners
from engine.game import Json

MONTH_DAYS = 30


def add_matches(db: Connection, now: float, club_id: str, preset: Json, count: int) -> None:
    """They have no hands and no ledger entries, so the store would not pass an audit."""
    rng, rooms, results = Random(1), [], []
    members = [
        {"player": key, "name": each.name, "bot": False} for key, each in hall.present_members(db, club_id).items()
    ]
    terms = {key: preset[key] for key in ("game", "options", "hands", "price")}
    terms.update(pay="owner", payer_id=fund_of(club_id), club_id=club_id, preset_id=preset["id"])
    for number in range(count):
        at, roster = now - (MONTH_DAYS - 1) * 86400 * number / count, rng.sample(members, preset["seats"])
        totals = [rng.randint(-50, 50) for _ in roster[1:]]
        totals.append(-sum(totals))
        room = {"id": f"past{number:016}", "code": "000000", "host_id": roster[0]["player"], "roster": roster}
        ending = {"started": True, "hands_played": 8, "reason": "finished", "charged": True, "history_pruned": False}
        rooms.append({**terms, **room, **ending, "totals": totals, "created_at": at - 1800, "closed_at": at})
        match = {"room_id": room["id"], "club_id": club_id, "closed_at": at}
        for seat, total, top in zip(roster, totals, top_winners(totals), strict=True):
            results.append({**match, "player_id": seat["player"], "score": total, "top": int(top)})
    db.execute(insert(schema.rooms), rooms)
    db.execute(insert(schema.club_results), results)
