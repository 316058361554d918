"""Matches and their finished hands. Nothing of a hand in play is stored here."""

import orjson
from sqlalchemy import ColumnElement, Connection, select, update

from cluster.store.clubs.access import managers_of
from cluster.store.schema import hands, participants, rooms
from engine.game import Json
from engine.registry import GAMES
from engine.words import Refusal, Text

MATCH = (
    rooms.c.id,
    rooms.c.code.label("room"),
    rooms.c.roster.label("seats"),
    *rooms.c["game", "options", "totals", "hands_played", "created_at", "closed_at", "reason", "practice"],
    rooms.c.club_id.label("club"),
)


def matches(db: Connection, player_id: str, before: int | None, limit: int) -> list[tuple[int, Json]]:
    """Newest first, each with its place in the list."""
    query = (
        select(participants.c.id.label("place"), participants.c.seat.label("you"), *MATCH)
        .select_from(participants.join(rooms))
        .where(participants.c.player_id == player_id)
    )
    if before is not None:
        query = query.where(participants.c.id < before)
    listed = [dict(row) for row in db.execute(query.order_by(participants.c.id.desc()).limit(limit)).mappings()]
    return [(match.pop("place"), match) for match in listed]


def own_match(db: Connection, player_id: str, match_id: str) -> Json:
    match = readable_match(db, player_id, match_id)
    if match["you"] is None:
        raise no_such_match()
    return match


def readable_match(db: Connection, player_id: str, match_id: str) -> Json:
    """For its players, its host, and the managers of its club."""
    match = find_match(db, rooms.c.id == match_id)
    for index, seat in enumerate(match["seats"]):
        if seat is not None and seat["player"] == player_id:
            return {**match, "you": index}
    host = select(rooms.c.host_id).where(rooms.c.id == match_id)
    if player_id not in (db.scalars(host).all() if match["club"] is None else managers_of(db, match["club"])):
        raise no_such_match()
    return {**match, "you": None}


def shared_match(db: Connection, share_code: str) -> Json:
    match = find_match(db, rooms.c.share_code == share_code)
    seats = [{key: seat[key] for key in ("name", "bot", "level") if key in seat} for seat in match["seats"]]
    return {**match, "you": None, "club": None, "seats": seats}


def find_match(db: Connection, which: ColumnElement[bool]) -> Json:
    query = select(*MATCH, rooms.c.voided, rooms.c.share_code).where(which, ~rooms.c.history_pruned)
    row = db.execute(query).mappings().first()
    if row is None:
        raise no_such_match()
    return dict(row)


def with_hands(db: Connection, match: Json) -> Json:
    records = db.scalars(select(hands.c.record).where(hands.c.room_id == match["id"]).order_by(hands.c.number))
    stake = GAMES[match["game"]].stake(match["options"]) if match["game"] in GAMES else 1
    return {**match, "stake": stake, "hands": [orjson.Fragment(record) for record in records]}


def hand_record(db: Connection, match_id: str, number: int) -> Json:
    record = db.scalar(select(hands.c.record).where(hands.c.room_id == match_id, hands.c.number == number))
    if record is None:
        raise Refusal("not_found", Text("这一局不存在或还没打完", "The match has no such finished hand"))
    hand: Json = orjson.loads(record)
    return hand


def share(db: Connection, player_id: str, match_id: str, new_code: str) -> str:
    match = readable_match(db, player_id, match_id)
    if match["closed_at"] is None or None in match["seats"]:
        raise Refusal("match_unfinished", Text("牌局结束后才能分享", "A match can be shared once it has been played"))
    db.execute(update(rooms).where(rooms.c.id == match_id, rooms.c.share_code.is_(None)).values(share_code=new_code))
    code: str = db.execute(select(rooms.c.share_code).where(rooms.c.id == match_id)).scalar_one()
    return code


def no_such_match() -> Refusal:
    return Refusal("match_not_found", Text("没有这场牌局", "There is no such match"))
