"""The rows that list each room and its seats, written with the journal entry that changes them."""

from collections.abc import Iterable

from sqlalchemy import (
    Connection,
    bindparam,
    select,
    update,
)

from cluster import refusals
from cluster.store.accounts import ledger
from cluster.store.db.statements import Reply, Statement, single_trip
from cluster.store.schema import clubs, players, rooms, seats
from engine.game import Json
from engine.room import closing, lobby, rematch, votes
from engine.room.frames import shown_level, shown_vote
from engine.room.state import Room, Seat
from engine.room.terms import Clocks, Terms

SET_ASIDE = "Set aside: "
"""How the flag of such a room starts."""

# Above any `seq` that a room's frames can have had before its state was lost.
_SALVAGED_SEQ = 2**31

IS_SET_ASIDE = rooms.c.flag.startswith(SET_ASIDE) & rooms.c.closed_at.is_(None)

_SHOWN = ("code", "game", "options", "hands", "pay", "price", "hints", "spectators", "auto_play_s", "started")
_THE_ROOM, _ITS_SEATS = rooms.c.id == bindparam("room"), seats.c.room_id == bindparam("room")
_UPDATE_ROOM = Statement(update(rooms).where(_THE_ROOM))
_UPDATE_SET_ASIDE = Statement(update(rooms).where(_THE_ROOM, rooms.c.flag.startswith(SET_ASIDE)))
_UPDATE_SEAT = Statement(update(seats).where(seats.c.player_id == bindparam("player"), _ITS_SEATS))
_UPDATE_SEATS = Statement(update(seats).where(_ITS_SEATS))
_BY_CODE = Statement(select(rooms).where(rooms.c.open_code == bindparam("code")))


def room_columns(room: Room) -> Json:
    """Those that change while the room is open."""
    due = [
        closing.lapses_at(room),
        None if room.vote is None else votes.verdict_due_at(room, room.vote),
        None if room.kept is None else room.kept.until,
    ]
    return {
        "started": room.started,
        "roster": [
            seat and {"player": seat.player, "name": seat.name, "bot": seat.bot, **shown_level(seat)}
            for seat in room.seats
        ],
        "hands_played": room.hands_played,
        "totals": [0 if seat is None else seat.score for seat in room.seats],
        "vote": shown_vote(room.vote),
        "kept": rematch.listed_kept(room.kept),
        "due_at": min((due_at for due_at in due if due_at is not None), default=None),
    }


def seat_columns(room: Room, index: int) -> Json:
    seat = room.seat(index)
    return {"connection": seat.connection, "online": seat.online, "evict_at": lobby.evicts_at(room, index)}


def update_rooms(db: Connection, changes: Iterable[tuple[str, Json]]) -> None:
    _UPDATE_ROOM.send_each(db, [{"room": room_id, **columns} for room_id, columns in changes])


def update_seats(db: Connection, changes: Iterable[tuple[tuple[str, str], Json]]) -> None:
    _UPDATE_SEAT.send_each(
        db, [{"room": room_id, "player": player, **columns} for (room_id, player), columns in changes]
    )


@single_trip
def open_room(db: Connection, code: str) -> Json:
    if (row := ask_for_room(db, code).first()) is None:
        raise refusals.no_such_room()
    room: Json = row._asdict()
    return room


def ask_for_room(db: Connection, code: str) -> Reply:
    return _BY_CODE.send(db, code=code)


def invitation(db: Connection, code: str) -> Json:
    """What anyone with the room's code may see."""
    room = open_room(db, code)
    seats = [seat and {"name": seat["name"], "bot": seat["bot"]} for seat in room["roster"]]
    club = room["club_id"] and db.execute(select(*clubs.c["id", "name"]).where(clubs.c.id == room["club_id"])).one()
    host = None if club else db.scalar(select(players.c.name).where(players.c.id == room["host_id"]))
    return {**shown_terms(room), "seats": seats, "host": host, "club": club and club._asdict()}


def shown_terms(room: Json) -> Json:
    shown = {key: room[key] for key in _SHOWN}
    share = room["price"] // len(room["roster"])
    return {**shown, "share": share, "for_others": not room["host_sits"], "kept": rematch.shown_kept(room["kept"])}


def salvage(db: Connection, room_id: str) -> Room:
    """From its rows alone, enough of a room that cannot be replayed to close it and settle its cards.

    It does not need the room's game, which this release may lack.
    """
    row = db.execute(select(rooms).where(rooms.c.id == room_id)).one()
    share = row.price // len(row.roster)
    terms = Terms(
        row.id,
        row.code,
        row.game,
        row.options,
        row.hands,
        row.host_id,
        row.payer_id,
        share,
        row.created_at,
        "",
        Clocks(),
        row.hints,
        row.rematch_of,
        row.spectators,
        row.auto_play_s,
        row.host_sits,
        row.club_id,
        row.practice,
    )
    taken = [
        listed and Seat(listed["player"], listed["name"], listed["bot"], score=score, seq=_SALVAGED_SEQ)
        for listed, score in zip(row.roster, row.totals, strict=True)
    ]
    room = Room(terms, None, taken, row.created_at, ledger.holds_for(db, room_id), hands_played=row.hands_played)
    if row.started:
        room.phase, room.dealer = "between", 0
    return room


def clear_set_aside_flag(db: Connection, room_id: str) -> None:
    _UPDATE_SET_ASIDE.send(db, room=room_id, flag=None)


def set_aside(db: Connection, room_id: str) -> None:
    """No clock runs for a room that waits for the operator."""
    _UPDATE_ROOM.send(db, room=room_id, due_at=None)
    _UPDATE_SEATS.send(db, room=room_id, evict_at=None)
