"""Creating and joining: the two commands that the store may refuse. Every check comes before the first write."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection, bindparam, insert, select

from cluster import refusals
from cluster.store.accounts import ledger
from cluster.store.db import idempotency
from cluster.store.db.database import insert_if_new
from cluster.store.db.idempotency import RequestKey
from cluster.store.rooms import journal
from cluster.store.rooms.listing import room_columns, seat_columns, update_rooms
from cluster.store.schema import connections, players, rooms, seat_exits, seats, snapshots
from engine.game import Json
from engine.room import machine
from engine.room.effects import Effects
from engine.room.refusals import refusal
from engine.room.state import Room, empty_room, load_room, save_room
from engine.room.terms import Terms
from engine.words import Refusal

_APPLICANT = (
    select(players.c.name, (players.c.cards - players.c.held).label("free_cards"), connections.c.gateway_id)
    .add_columns(seat_exits.c.command_ids, seats.c.room_id, seats.c.seat)
    .select_from(players.outerjoin(connections).outerjoin(seat_exits).outerjoin(seats))
    .where(players.c.id == bindparam("player"))
)


@dataclass(frozen=True)
class Admission:
    room_id: str
    player_id: str
    request: RequestKey
    now: float
    terms: Terms | None = None
    codes: tuple[str, ...] = ()
    """To create: the room's terms, and codes to try until one is free."""
    state: bytes | None = None
    """To join: the room as it stands, or None if it is gone."""


@dataclass(frozen=True)
class Admitted:
    answer: Json
    change: tuple[Room, Effects] | None = None
    """None for a repeat."""


def admit(db: Connection, shard_id: int, batch: int, admission: Admission) -> Admitted:
    """The player's row is already locked, which also puts repeats of one key in a row. Raises `Refusal`."""
    if (answer := idempotency.recall(db, admission.request)) is not None:
        return Admitted(answer)
    applicant = db.execute(_APPLICANT, {"player": admission.player_id}).first()
    if applicant is None:
        raise refusals.no_such_player()
    if applicant.room_id == admission.room_id and admission.terms is None:
        return _answered(db, admission, {"seat": applicant.seat})
    if admission.terms is not None:
        room = empty_room(admission.terms)
    elif admission.state is not None:
        room = load_room(admission.state)
    else:
        raise refusals.no_such_room()
    if applicant.room_id is not None:
        raise refusal("already_seated")
    join = {
        "t": "join",
        "player": admission.player_id,
        "name": applicant.name,
        "free_cards": applicant.free_cards,
        "online": applicant.gateway_id is not None,
        "command_ids": applicant.command_ids or [],
    }
    effects = machine.apply(room, admission.now, None, join)
    index = effects.events[0]["seat"]
    if admission.terms is None:
        update_rooms(db, [(admission.room_id, room_columns(room))])
        journal.save_snapshots(db, batch, {admission.room_id: save_room(room)})
        answer = {"seat": index}
    else:
        _insert_room(db, shard_id, batch, room, admission)
        answer = {"code": room.terms.code, "match": admission.room_id}
    held = room.seat(index).held
    seat_row = {"player_id": admission.player_id, "room_id": admission.room_id, "seat": index, "held": held}
    db.execute(insert(seats), {**seat_row, **seat_columns(room, index)})
    ledger.post(db, admission.now, "hold", admission.player_id, held, admission.room_id)
    return replace(_answered(db, admission, answer), change=(room, effects))


def refuse_for_good(db: Connection, now: float, player_id: str, request: RequestKey, why: Refusal) -> Json | None:
    """Other tries with this key may still be on their way. Returns the answer of one that has succeeded."""
    ledger.lock_players(db, [player_id])
    if idempotency.remember(db, now, request, {"refused": why.json()}):
        return None
    return idempotency.recall(db, request)


def _answered(db: Connection, admission: Admission, answer: Json) -> Admitted:
    idempotency.remember(db, admission.now, admission.request, answer)
    return Admitted(answer)


def _insert_room(db: Connection, shard_id: int, batch: int, room: Room, admission: Admission) -> None:
    terms = room.terms
    row = {
        **{name: getattr(terms, name) for name in ("id", "game", "options", "hands", "pay", "created_at")},
        **room_columns(room),
        "shard_id": shard_id,
        "price": terms.share * len(room.seats),
        "owner_id": admission.player_id,
        "history_pruned": False,
    }
    for code in admission.codes:
        if insert_if_new(db, rooms, {**row, "code": code, "open_code": code}):
            room.terms = replace(terms, code=code)
            snapshot = {"room_id": terms.id, "shard_id": shard_id, "batch": batch, "state": save_room(room)}
            db.execute(insert(snapshots), snapshot)
            return
    raise refusals.cluster_full()
