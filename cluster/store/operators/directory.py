"""Finding rooms and players, for operators. Nothing here reads a snapshot or the journal, which hold hidden cards."""

import unicodedata
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Table, case, func, or_, select, tuple_, union, update

from cluster import refusals
from cluster.store.accounts.ledger import statement
from cluster.store.operators.matching import contains, json_contains
from cluster.store.rooms.listing import SET_ASIDE
from cluster.store.schema import accounts, clubs, connections, ledger, participants, players, rooms, seats, tokens
from engine.game import Json
from engine.room.texts import read_code
from engine.words import Refusal, Text

ROOM_LISTS: dict[str, tuple[ColumnElement[bool], ...]] = {
    "open": (rooms.c.closed_at.is_(None),),
    # Only written so does SQLite use the index of flags.
    "flagged": (rooms.c.id.in_(select(rooms.c.id).where(rooms.c.flag > "").correlate(None)),),
    "closed": (rooms.c.closed_at.is_not(None),),
    "all": (),
}

_MANY_PLAYERS = 150
_RECENT_ROOMS = 500
"""No index has the names that players had at the time, so a search usually reads them in only this many rooms."""
_ROOM = (
    *rooms.c["id", "code", "game", "started", "hands", "hands_played", "totals", "vote", "flag"],
    *rooms.c["created_at", "closed_at", "reason", "charged", "spectators", "auto_play_s"],
    *rooms.c["host_id", "host_sits", "club_id"],
    rooms.c.payer_id.label("payer"),
    rooms.c.roster.label("seats"),
    rooms.c.shard_id.label("shard"),
)
_PLAYERS = (
    select(*players.c["id", "name", "external_id"], *accounts.c["cards", "held"], *players.c["banned", "created_at"])
    .add_columns(*players.c["name_locked", "muted_until", "erased_at"])
    .add_columns(connections.c.gateway_id.label("gateway"), connections.c.opened_at.label("connected_at"))
    .add_columns(rooms.c.code.label("room"), rooms.c.id.label("match"))
    .select_from(
        players.join(accounts).outerjoin(connections).outerjoin(seats).outerjoin(rooms, rooms.c.id == seats.c.room_id)
    )
)
_OF_CLUB = case((ledger.c.kind == "give", ledger.c.reason), else_=ledger.c.account_id)
NAMED_ENTRIES = (
    select(*ledger.c["id", "at", "kind", "amount"], ledger.c.account_id.label("player"))
    .add_columns(func.coalesce(players.c.name, clubs.c.name).label("name"), clubs.c.id.label("club"))
    .select_from(
        ledger.outerjoin(players, players.c.id == ledger.c.account_id).outerjoin(clubs, clubs.c.fund_id == _OF_CLUB)
    )
)
"""The ledger. `name` is the player's or, for a fund, the club's. `club` is the one whose fund an entry concerns."""


class Cursor(NamedTuple):
    """Where a row stands in a list that has the newest first."""

    created_at: float
    id: str


class FoundRooms(NamedTuple):
    rooms: list[Json]
    past_names_since: float | None = None
    """Set if older rooms were searched only by their players' present names."""


def find_rooms(
    db: Connection,
    which: str,
    words: str | None,
    game: str | None,
    shard: int | None,
    before: Cursor | None,
    limit: int,
    club_id: str | None = None,
    all_past_names: bool = False,
) -> FoundRooms:
    """`words` is the start of a code, a match's id, or anything that finds its club, its host or one of its players."""
    query = select(*_ROOM).where(*ROOM_LISTS[which])
    if game is not None:
        query = query.where(rooms.c.game == game)
    if shard is not None:
        query = query.where(rooms.c.shard_id == shard)
    if club_id is not None:
        query = query.where(rooms.c.club_id == club_id)
    found = newest(db, query if words is None else query.where(_is_room(db, words)), rooms, before, limit)
    if words is None or db.scalar(select(players.c.id).where(players.c.id == words)):
        return FoundRooms(_shown(db, found))

    # Nobody is told that a name was never used before every room has been read.
    since = None if all_past_names or not (found or _digits(words)) else _start_of_recent_rooms(db, before)
    oldest = max(since or 0, found[-1]["created_at"] if len(found) == limit else 0)
    seated = query.where(rooms.c.created_at >= oldest, json_contains(db, rooms.c.roster, words, "name"))
    by_id = {room["id"]: room for room in found + newest(db, seated, rooms, before, limit)}
    page = sorted(by_id.values(), key=lambda room: (room["created_at"], room["id"]), reverse=True)[:limit]
    is_whole = since is None or (len(page) == limit and page[-1]["created_at"] >= since)
    return FoundRooms(_shown(db, page), None if is_whole else since)


def room_row(db: Connection, id_or_code: str) -> Json:
    """Codes are used again, so a code means the newest room that had it."""
    query = select(*_ROOM, *rooms.c["options", "pay", "price", "history_pruned"])
    found = newest(db, query.where(or_(rooms.c.id == id_or_code, rooms.c.code == id_or_code)), rooms, None, 1)
    if not found:
        raise Refusal("room_not_found", Text("没有这个房间", "There is no such room"))
    return found[0]


def room_in_full(db: Connection, id_or_code: str) -> Json:
    [room] = _shown(db, [room_row(db, id_or_code)])
    entries = NAMED_ENTRIES.where(ledger.c.room_id == room["id"]).order_by(ledger.c.id)
    return {**room, "ledger": [dict(row) for row in db.execute(entries).mappings()]}


def is_set_aside(room: Json) -> bool:
    return room["closed_at"] is None and (room["flag"] or "").startswith(SET_ASIDE)


def clear_flag(db: Connection, room_id: str, flag: str) -> None:
    """A newer flag, which the operator has not seen, stays."""
    db.execute(update(rooms).where(rooms.c.id == room_id, rooms.c.flag == flag).values(flag=None))


def find_players(db: Connection, words: str | None, banned_only: bool, before: Cursor | None, limit: int) -> list[Json]:
    """`words` is an id, an external id or part of a name."""
    query = _PLAYERS if words is None else _PLAYERS.where(is_player(db, words))
    return newest(db, query.where(players.c.banned) if banned_only else query, players, before, limit)


def player_in_full(db: Connection, player_id: str) -> Json:
    row = db.execute(_PLAYERS.where(players.c.id == player_id)).mappings().first()
    if row is None:
        raise refusals.no_such_player()
    return {**row, "tokens": db.scalar(select(func.count()).where(tokens.c.player_id == player_id))}


def player_statement(db: Connection, player_id: str, before: int | None, limit: int) -> list[Json]:
    """Newest first. Cards that went into a fund name its club."""
    must_be_a_player(db, player_id)
    entries = statement(db, player_id, before, limit)
    given_to = [entry["reason"] if entry["kind"] == "give" else None for entry in entries]
    named = db.execute(select(*clubs.c["fund_id", "id", "name"]).where(clubs.c.fund_id.in_(set(given_to) - {None})))
    of_fund = {row.fund_id: {"id": row.id, "name": row.name} for row in named}
    return [{**entry, "club": of_fund.get(fund_id)} for entry, fund_id in zip(entries, given_to, strict=True)]


def must_be_a_player(db: Connection, player_id: str) -> None:
    """A fund has an account too."""
    if db.scalar(select(players.c.id).where(players.c.id == player_id)) is None:
        raise refusals.no_such_player()


def _start_of_recent_rooms(db: Connection, before: Cursor | None) -> float | None:
    times = select(rooms.c.created_at).order_by(rooms.c.created_at.desc()).offset(_RECENT_ROOMS).limit(1)
    start: float | None = db.scalar(times if before is None else times.where(rooms.c.created_at <= before.created_at))
    return start


def _digits(words: str) -> str | None:
    digits = "".join(unicodedata.normalize("NFKC", words).split())
    return digits if digits.isdecimal() else None


def _is_room(db: Connection, words: str) -> ColumnElement[bool]:
    named = [select(rooms.c.id).where(rooms.c.id == words)]
    if digits := _digits(words):
        named.append(select(rooms.c.id).where(rooms.c.code.between(digits.ljust(6, "0"), digits.ljust(6, "9"))))
    named.append(select(rooms.c.id).where(rooms.c.club_id.in_(select(clubs.c.id).where(is_club(db, words)))))
    found = db.scalars(select(players.c.id).where(is_player(db, words)).limit(_MANY_PLAYERS)).all()
    if len(found) < _MANY_PLAYERS:
        theirs = (select(at.c.room_id).where(at.c.player_id.in_(found)) for at in (seats, participants))
        hosted = select(rooms.c.id).where(rooms.c.host_id.in_(found), ~rooms.c.host_sits)
        return rooms.c.id.in_(union(*named, *theirs, hosted))
    # So many match that the newest rooms soon fill a page, long before all of theirs could be listed.
    sitting = (
        select(at.c.seat).select_from(at.join(players)).where(at.c.room_id == rooms.c.id, is_player(db, words))
        for at in (seats, participants)
    )
    hosting = select(players.c.id).where(players.c.id == rooms.c.host_id, ~rooms.c.host_sits, is_player(db, words))
    return or_(rooms.c.id.in_(union(*named)), *(each.exists() for each in (*sitting, hosting)))


def is_player(db: Connection, words: str) -> ColumnElement[bool]:
    return or_(players.c.id == words, players.c.external_id == words, contains(db, players.c.name, words))


def is_club(db: Connection, words: str) -> ColumnElement[bool]:
    return or_(clubs.c.id == read_code(words, 7), clubs.c.fund_id == words, contains(db, clubs.c.name, words))


def newest(
    db: Connection, query: Select[*tuple[Any, ...]], table: Table, before: Cursor | None, limit: int
) -> list[Json]:
    if before is not None:
        query = query.where(tuple_(table.c.created_at, table.c.id) < tuple(before))
    page = query.order_by(table.c.created_at.desc(), table.c.id.desc()).limit(limit)
    return [dict(row) for row in db.execute(page).mappings()]


def _shown(db: Connection, listed: list[Json]) -> list[Json]:
    """With who is online, and the names of hosts and clubs. Nobody is the host of a club's table."""
    hosts = _names(db, players, [room["host_id"] for room in listed])
    of_clubs = _names(db, clubs, [room["club_id"] for room in listed if room["club_id"]])
    here = select(seats.c.room_id, seats.c.seat).where(seats.c.room_id.in_([room["id"] for room in listed]))
    online = {(row.room_id, row.seat) for row in db.execute(here.where(seats.c.online))}
    for room in listed:
        host_id, club_id = room.pop("host_id"), room.pop("club_id")
        room["host"] = None if club_id else {"player": host_id, "name": hosts[host_id]}
        room["club"] = club_id and {"id": club_id, "name": of_clubs[club_id]}
        room["for_others"] = not room.pop("host_sits")
        room["seats"] = [
            seat and {**seat, "online": seat["bot"] or (room["id"], index) in online}
            for index, seat in enumerate(room["seats"])
        ]
    return listed


def _names(db: Connection, table: Table, ids: list[str]) -> dict[str, str]:
    return {row.id: row.name for row in db.execute(select(*table.c["id", "name"]).where(table.c.id.in_(ids)))}
