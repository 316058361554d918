"""A page of the feed, with what each event is about as the store has it now."""

from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection, Select, select

from cluster.store.accounts.ledger import is_fund
from cluster.store.db.database import Store
from cluster.store.feed import events
from cluster.store.schema import events as table
from cluster.store.schema import ledger, players, rooms
from engine.game import Json
from engine.words import Refusal, Text

MATCH_FACTS = (
    rooms.c.id.label("match"),
    rooms.c.code.label("room"),
    rooms.c.roster.label("seats"),
    rooms.c.club_id.label("club"),
    *rooms.c["game", "totals", "hands_played", "started", "reason", "pay", "price", "charged"],
    *rooms.c["created_at", "closed_at", "practice"],
)
_ENTRIES = select(ledger.c.id.label("entry"), ledger.c.kind.label("entry_kind"), ledger.c.account_id.label("account"))


async def page_after(store: Store, after: int | None, limit: int) -> Json:
    """It has every event that was committed before this call, unless the page is full."""
    while await store.read(_needs_ordering, after, limit) and await store.write(events.put_in_order):
        pass
    return await store.read(_page, after, limit)


def _needs_ordering(db: Connection, after: int | None, limit: int) -> bool:
    start = events.first_position(db) - 1 if after is None else after
    return events.last_position(db) < start + limit and events.any_waiting(db)


def _page(db: Connection, after: int | None, limit: int) -> Json:
    start = events.first_position(db) - 1
    after = start if after is None else after
    if after < start:
        why = Text("这个位置之后的事件已被清理", "Events after this cursor have been deleted; start again without one")
        raise Refusal("cursor_expired", why)
    if after > events.last_position(db):
        why = Text("事件流里没有这个位置", "The feed has not come this far. Was the store restored from a backup?")
        raise Refusal("cursor_expired", why)
    found = db.execute(select(table).where(table.c.position > after).order_by(table.c.position).limit(limit)).all()
    facts = {kind: read(db, [row.about for row in found if row.kind == kind]) for kind, read in _FACTS.items()}
    shown = [
        {"id": row.position, "kind": row.kind, "at": row.at, **facts.get(row.kind, {}).get(row.about, {})}
        for row in found
    ]
    return {"events": shown, "next": found[-1].position if found else after}


def _matches(db: Connection, ids: list[str]) -> dict[str, Json]:
    return _by("match", db, select(*MATCH_FACTS).where(rooms.c.id.in_(ids)))


def _entries(db: Connection, ids: list[str]) -> dict[str, Json]:
    entries = _ENTRIES.add_columns(ledger.c.amount, ledger.c.reason, ledger.c.room_id.label("match"))
    found = _by("entry", db, entries.where(ledger.c.id.in_([int(each) for each in ids])))
    for entry in found.values():
        entry["player"] = None if is_fund(entry["account"]) else entry["account"]
    return found


def _players(db: Connection, ids: list[str]) -> dict[str, Json]:
    named = select(players.c.id.label("player"), players.c.name, players.c.external_id)
    return _by("player", db, named.where(players.c.id.in_(ids)))


def _by(key: str, db: Connection, query: Select[*tuple[Any, ...]]) -> dict[str, Json]:
    return {str(row[key]): {str(name): row[name] for name in row} for row in db.execute(query).mappings()}


_FACTS: Mapping[str, Callable[[Connection, list[str]], dict[str, Json]]] = {
    "match_closed": _matches,
    "cards_moved": _entries,
    "player_added": _players,
}
