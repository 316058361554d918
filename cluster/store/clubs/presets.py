"""Presets (玩法): the named terms on which a club opens tables."""

from sqlalchemy import (
    Connection,
    bindparam,
    insert,
    select,
    update,
)

from cluster.store.clubs.access import Membership
from cluster.store.clubs.refusals import MOST_PRESETS, club_refusal
from cluster.store.db.statements import Reply, Statement
from cluster.store.schema import club_presets
from engine.game import Json
from engine.room.terms import Setup

_TERMS = ("game", "options", "hands", "hints", "spectators", "auto_play_s")
_COLUMNS = ("id", "place", "name", "seats", *_TERMS)
_LISTED = (
    select(*club_presets.c[_COLUMNS])
    .where(club_presets.c.club_id == bindparam("club"), ~club_presets.c.removed)
    .order_by(club_presets.c.place)
)
_ONE = Statement(_LISTED.where(club_presets.c.id == bindparam("preset")))


def listed(db: Connection, club_id: str) -> list[Json]:
    # SQLAlchemy names columns with a subclass of str, which a frame cannot have as a key.
    return [dict(zip(_COLUMNS, row, strict=True)) for row in db.execute(_LISTED, {"club": club_id})]


def find(db: Connection, club_id: str, preset_id: str) -> Json:
    return found(ask(db, club_id, preset_id))


def ask(db: Connection, club_id: str, preset_id: str) -> Reply:
    return _ONE.send(db, club=club_id, preset=preset_id)


def found(reply: Reply) -> Json:
    if (row := reply.first()) is None:
        raise club_refusal("preset_not_found")
    preset: Json = row._asdict()
    return preset


def add(db: Connection, now: float, by: Membership, new_id: str, name: str, setup: Setup, seats: int) -> str:
    others = listed(db, by.club_id)
    if len(others) >= MOST_PRESETS:
        raise club_refusal("too_many_presets")
    _must_be_unused(name, others)
    _insert(db, by, new_id, others[-1]["place"] + 1 if others else 0, name, setup, seats)
    by.log(db, now, "add_preset", name=name)
    return new_id


def change(
    db: Connection, now: float, by: Membership, preset_id: str, new_id: str, name: str, setup: Setup, seats: int
) -> str:
    """Other terms get a new id, so that nobody is seated on terms that they were not shown. Returns the id."""
    old = find(db, by.club_id, preset_id)
    _must_be_unused(name, [other for other in listed(db, by.club_id) if other["id"] != preset_id])
    by.log(db, now, "change_preset", name=name)
    if all(old[key] == getattr(setup, key) for key in _TERMS):
        _update(db, preset_id, name=name)
        return preset_id
    _update(db, preset_id, removed=True)
    _insert(db, by, new_id, old["place"], name, setup, seats)
    return new_id


def remove(db: Connection, now: float, by: Membership, preset_id: str) -> None:
    """Its row stays, since its matches name it."""
    by.log(db, now, "remove_preset", name=find(db, by.club_id, preset_id)["name"])
    _update(db, preset_id, removed=True)


def _must_be_unused(name: str, others: list[Json]) -> None:
    if any(other["name"] == name for other in others):
        raise club_refusal("preset_name_taken")


def _insert(db: Connection, by: Membership, preset_id: str, place: int, name: str, setup: Setup, seats: int) -> None:
    row = {"id": preset_id, "club_id": by.club_id, "place": place, "name": name, "seats": seats, "removed": False}
    db.execute(insert(club_presets), row | {key: getattr(setup, key) for key in _TERMS})


def _update(db: Connection, preset_id: str, **columns: object) -> None:
    db.execute(update(club_presets).where(club_presets.c.id == preset_id).values(**columns))
