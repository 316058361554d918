"""Taking new and changed rows into the search index, a few in each transaction."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Text, cast, delete, func, select, update

from cluster.store.schema import clubs, operator_log, players, rooms, search_links, search_names
from cluster.store.search import names
from cluster.store.search.lists import CLUB_ACTIONS, CLUBS, LOG, PLAYERS, ROOMS, TOKEN_ACTIONS, Listing
from cluster.store.search.names import Link
from cluster.store.search.plans import by_indexes_only

ROWS_A_STEP = 50

_LOCK = 0x66696E64
_IS_FINAL: dict[Listing, Sequence[ColumnElement[bool]]] = {
    PLAYERS: (),
    CLUBS: (),
    # An action that is not confirmed may yet be withdrawn.
    LOG: (~func.coalesce(cast(operator_log.c.detail, Text), "").contains('"unconfirmed":'),),
    # As a range, it takes the index that has the open rooms at its other end.
    ROOMS: (rooms.c.closed_at > -1e18,),
}


def is_behind(db: Connection) -> bool:
    by_indexes_only(db)
    return any(db.scalar(_waiting(listing, 1, listing.table.c.id)) is not None for listing in _IS_FINAL)


def catch_up(db: Connection, most: int = ROWS_A_STEP) -> bool:
    """One step. True if there may be more to do. It waits for no row that another transaction has."""
    by_indexes_only(db)
    _lock(db)
    room_columns = rooms.c["id", "created_at", "roster", "host_id", "host_sits", "club_id"]
    for listing, columns, index in (
        (PLAYERS, players.c["id", "created_at", "name", "erased_at", "searchable_as"], _index_players),
        (CLUBS, clubs.c["id", "created_at", "name", "owner_id"], _index_clubs),
        (LOG, operator_log.c["id", "operator", "action", "target", "detail"], _index_log),
        (ROOMS, room_columns, _index_rooms),
    ):
        rows = db.execute(_waiting(listing, most, *columns).with_for_update(key_share=True, skip_locked=True)).all()
        if rows:
            index(db, rows)
        if len(rows) == most:
            return True
    return False


def forget(db: Connection, player_id: str) -> None:
    """Leaves none of an erased player's names. Call it once the player's row and the audit log have been cleaned."""
    _lock(db)
    erased_name = db.execute(select(players.c.name).where(players.c.id == player_id)).scalar_one()
    names.rename(db, {player_id: erased_name})
    played = names.remove(db, ROOMS, player_id)
    names.add_links(db, ROOMS, [Link(player_id, "", place, item) for place, item in played])
    names.remove(db, LOG, player_id)
    db.execute(update(operator_log).where(operator_log.c.target == player_id).values(searchable=None))
    db.execute(update(players).where(players.c.id == player_id).values(searchable_as=None))


def rooms_naming(db: Connection, player_id: str) -> list[str]:
    """The rooms whose rosters have the player, and perhaps some that the player hosted."""
    by_indexes_only(db)
    theirs = select(search_names.c.id).where(search_names.c.owner == player_id, search_names.c.list_id == ROOMS.id)
    indexed = select(search_links.c.item).where(search_links.c.name_id.in_(db.scalars(theirs).all()))
    others = select(rooms.c.id).where(ROOMS.unindexed, cast(rooms.c.roster, Text).contains(player_id))
    return [*db.scalars(indexed), *db.scalars(others.order_by(rooms.c.created_at))]


def _lock(db: Connection) -> None:
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_advisory_xact_lock(_LOCK)))


def _waiting(listing: Listing, most: int, *columns: ColumnElement[Any]) -> Any:
    """The newest first, since they are searched for most."""
    at = rooms.c.closed_at if listing is ROOMS else listing.place
    return select(*columns).where(listing.unindexed, *_IS_FINAL[listing]).order_by(at.desc()).limit(most)


def _mark(db: Connection, listing: Listing, rows: Sequence[Row[Any]], **mark: object) -> None:
    db.execute(update(listing.table).where(listing.table.c.id.in_([row.id for row in rows])).values(mark))


def _index_players(db: Connection, rows: Sequence[Row[Any]]) -> None:
    for row in rows:
        # An earlier release may have erased the player.
        if row.erased_at is not None:
            forget(db, row.id)
    names.rename(db, {row.id: row.name for row in rows})
    names.add_links(db, PLAYERS, [Link(row.id, "", row.created_at, row.id) for row in rows])
    _mark(db, PLAYERS, rows, searchable_as=players.c.name)


def _index_clubs(db: Connection, rows: Sequence[Row[Any]]) -> None:
    for row in rows:
        link = search_links.c.list_id == CLUBS.id, search_links.c.place == row.created_at, search_links.c.item == row.id
        db.execute(delete(search_links).where(*link))
    names.rename(db, {row.id: row.name for row in rows})
    names.add_links(db, CLUBS, [Link(by, "", row.created_at, row.id) for row in rows for by in (row.id, row.owner_id)])
    _mark(db, CLUBS, rows, searchable_as=clubs.c.owner_id + clubs.c.name)


def _index_log(db: Connection, rows: Sequence[Row[Any]]) -> None:
    known = set(db.scalars(select(players.c.id).where(players.c.id.in_({row.target or "" for row in rows}))))
    links = []
    for row in rows:
        written = [*_strings(row.detail), *([row.target or ""] if row.action in TOKEN_ACTIONS else [])]
        owner = row.target if row.target in known or row.action in CLUB_ACTIONS else None
        own = "\n".join(written).replace("\0", "")
        links += [Link("", row.operator, row.id, ""), Link(owner or "", own, row.id, "")]
    names.add_links(db, LOG, links)
    _mark(db, LOG, rows, searchable=True)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _index_rooms(db: Connection, rows: Sequence[Row[Any]]) -> None:
    seated = [(row, seat) for row in rows for seat in row.roster if seat]
    # An erasure that is under way has yet to clean their rosters.
    gone = select(players.c.id).where(players.c.id.in_({seat["player"] for _, seat in seated}))
    erased = set(db.scalars(gone.where(players.c.erased_at.is_not(None))))
    links = [
        Link(seat["player"], "" if seat["player"] in erased else seat["name"], row.created_at, row.id)
        for row, seat in seated
    ]
    for row in rows:
        others = (row.club_id, None if row.host_sits else row.host_id)
        links += [Link(owner, "", row.created_at, row.id) for owner in others if owner]
    names.add_links(db, ROOMS, links)
    _mark(db, ROOMS, rows, searchable=True)
