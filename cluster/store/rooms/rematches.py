"""Which match may have a successor, which has one, and who is invited to it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    bindparam,
    select,
)

from cluster.store.db import idempotency
from cluster.store.db.database import inserting
from cluster.store.db.idempotency import RequestKey
from cluster.store.db.statements import Reply, Statement, single_trip
from cluster.store.rooms import history
from cluster.store.schema import club_presets, invitations, rooms
from engine.game import Json
from engine.room.state import Room
from engine.words import Refusal, Text

REMATCHED_AFTER = ("finished", "dissolved")
SAME_TERMS = ("game", "hands", "pay", "hints", "spectators", "auto_play_s", "club_id", "preset_id")
"""What a successor takes over, beside the game's options."""


class Successor(NamedTuple):
    id: str
    code: str
    open_code: str | None
    pay: str
    price: int


_SUCCESSOR = Statement(select(*rooms.c[Successor._fields]).where(rooms.c.rematch_of == bindparam("match")))
_MATCH = Statement(
    select(rooms.c.roster.label("seats"), *rooms.c["id", "options", "closed_at", "reason", "practice"])
    .add_columns(*rooms.c[SAME_TERMS])
    .where(rooms.c.id == bindparam("match"), ~rooms.c.history_pruned)
)


@single_trip
def look(
    db: Connection, player_id: str, match_id: str, request: RequestKey
) -> tuple[Json, Json | None, Successor | None]:
    """One of the player's matches with its terms, the key's answer, and the match's successor. Raises `Refusal`."""
    stored, key = _MATCH.send(db, match=match_id), idempotency.ask(db, request)
    successor = successor_of(db, match_id)
    return _ended_match(stored.first(), player_id), idempotency.answer_to(request, key.first()), successor


def _ended_match(row: Any, player_id: str) -> Json:
    """If it may have a successor."""
    if row is None or player_id not in (players := [seat and seat["player"] for seat in row.seats]):
        raise history.no_such_match()
    match = {**row._asdict(), "you": players.index(player_id)}
    if match["closed_at"] is None:
        raise Refusal("match_unfinished", Text("这一场还没结束", "The match has not ended"))
    if match["practice"]:
        raise Refusal(
            "no_rematch", Text("练习没有下一场，可以再练一局", "A practice hand has no rematch; start another")
        )
    if match["reason"] not in REMATCHED_AFTER:
        why = Text("打完或投票解散的牌局才能再来一场", "Only a match that was played out or dissolved has a rematch")
        raise Refusal("no_rematch", why)
    return match


@single_trip
def successor_of(db: Connection, match_id: str) -> Successor | None:
    row = ask_for_successor(db, match_id).first()
    return None if row is None else Successor(*row)


def ask_for_successor(db: Connection, match_id: str) -> Reply:
    return _SUCCESSOR.send(db, match=match_id)


def offer(db: Connection, match: Json, price_of_seat: Callable[[str, int | None], int]) -> Json | None:
    """What asking for this match's rematch would lead to, or None if it would be refused for good."""
    if match["reason"] not in REMATCHED_AFTER or match["you"] is None or match["practice"]:
        return None
    room = db.execute(select(*rooms.c["open_code", "pay", "price"]).where(rooms.c.rematch_of == match["id"])).first()
    if room is not None:
        return None if room.open_code is None else {"room": room.open_code, "pay": room.pay, "price": room.price}
    terms = select(rooms.c.hands, rooms.c.pay, club_presets.c.removed).select_from(rooms.outerjoin(club_presets))
    hands, pay, preset_is_gone = db.execute(terms.where(rooms.c.id == match["id"])).one()
    if preset_is_gone:
        return None
    return {"room": None, "pay": pay, "price": price_of_seat(match["game"], hands) * len(match["seats"])}


def successor_closed() -> Refusal:
    return Refusal("no_rematch", Text("下一场的房间已经结束，请新建房间", "The rematch has closed; create a new room"))


def invite(db: Connection, room: Room) -> None:
    if room.kept is not None:
        row = {"room_id": room.terms.id, "at": room.terms.created_at}
        inserting(invitations).send_each(db, [{**row, "player_id": each.player} for each in room.kept.invitees if each])
