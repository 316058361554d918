"""Who has played with whom, for an operator who looks into collusion."""

from sqlalchemy import Connection, func, select

from cluster import refusals
from cluster.store.operators.directory import must_be_a_player
from cluster.store.schema import pair_warnings, participants, players, rooms
from engine.game import Json

_MOST_COMPANIONS = 20
_ONE, _OTHER = participants.alias("one"), participants.alias("other")
_TOGETHER = _ONE.join(_OTHER, (_OTHER.c.room_id == _ONE.c.room_id) & (_OTHER.c.player_id != _ONE.c.player_id))


def companions(db: Connection, player_id: str) -> Json:
    """Those with whom the player has shared the most matches."""
    must_be_a_player(db, player_id)
    shared = func.count().label("matches")
    counted = (
        select(players.c.id.label("player"), players.c.name, shared)
        .select_from(_TOGETHER.join(players, players.c.id == _OTHER.c.player_id))
        .where(_ONE.c.player_id == player_id)
        .group_by(players.c.id, players.c.name)
        .order_by(shared.desc(), players.c.id)
    )
    return {
        "matches": db.scalar(select(func.count()).where(participants.c.player_id == player_id)),
        "companions": [dict(row) for row in db.execute(counted.limit(_MOST_COMPANIONS)).mappings()],
    }


def shared_matches(db: Connection, one_id: str, other_id: str, before: int | None, limit: int) -> Json:
    """The sums cover all of them, and `matches` has a page, newest first, each with its place in the list."""
    named = {row.id: row.name for row in db.execute(select(players).where(players.c.id.in_([one_id, other_id])))}
    if {one_id, other_id} - named.keys():
        raise refusals.no_such_player()
    first, second = sorted((one_id, other_id))
    warned = (
        select(pair_warnings.c.kind)
        .where(pair_warnings.c.room_id == rooms.c.id, pair_warnings.c.kind == kind)
        .where(pair_warnings.c.one_id == first, pair_warnings.c.other_id == second)
        .exists()
        .label(kind)
        for kind in ("same_network", "close")
    )
    query = (
        select(_ONE.c.id.label("place"), _ONE.c.seat.label("one"), _OTHER.c.seat.label("other"), *warned)
        .add_columns(rooms.c.id.label("match"), rooms.c.code.label("room"))
        .add_columns(*rooms.c["game", "totals", "hands_played", "created_at", "closed_at"])
        .select_from(_TOGETHER.join(rooms, rooms.c.id == _ONE.c.room_id))
        .where(_ONE.c.player_id == one_id, _OTHER.c.player_id == other_id)
        .order_by(_ONE.c.id.desc())
    )
    found = [dict(row) for row in db.execute(query).mappings()]
    for match in found:
        totals = match.pop("totals")
        match["scores"] = [totals[match.pop("one")], totals[match.pop("other")]]
    return {
        "players": [{"player": each, "name": named[each]} for each in (one_id, other_id)],
        "count": len(found),
        "scores": [sum(match["scores"][index] for match in found) for index in (0, 1)],
        **{kind: sum(match[kind] for match in found) for kind in ("same_network", "close")},
        "matches": [(match.pop("place"), match) for match in found if before is None or match["place"] < before][
            :limit
        ],
    }
