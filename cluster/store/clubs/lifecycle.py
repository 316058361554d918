"""Founding a club, changing its settings, handing it over and closing it."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select, update

from cluster import refusals
from cluster.store.accounts.funds import fund_of
from cluster.store.clubs import members
from cluster.store.clubs.access import MEMBERS, Membership, membership
from cluster.store.clubs.refusals import club_refusal
from cluster.store.db.database import insert_if_new
from cluster.store.schema import accounts, club_apart, club_members, clubs
from engine.game import Json

DEFAULT_LOW_CARDS = 10


def create(db: Connection, now: float, owner_id: str, name: str, ids: Sequence[str]) -> str:
    """The club gets the first of `ids` that is free."""
    for club_id in ids:
        if insert_if_new(db, accounts, {"id": fund_of(club_id), "cards": 0, "held": 0}):
            row = {"id": club_id, "name": name, "owner_id": owner_id, "fund_id": fund_of(club_id), "created_at": now}
            defaults = {"notice": "", "low_cards": DEFAULT_LOW_CARDS, "distinct_networks": False, "suspended": False}
            db.execute(insert(clubs), {**row, **defaults})
            members.add(db, now, club_id, owner_id, "owner")
            membership(db, club_id, owner_id).log(db, now, "create", name=name)
            return club_id
    raise refusals.unavailable()


def change_settings(db: Connection, now: float, by: Membership, wanted: Json) -> None:
    stored = db.execute(select(clubs).where(clubs.c.id == by.club_id)).mappings().one()
    if changed := {key: value for key, value in wanted.items() if stored[key] != value}:
        if "name" in changed:
            by.must_be("owner")
        _change(db, by.club_id, **changed)
        by.log(db, now, "settings", **changed)


def hand_over(db: Connection, now: float, owner: Membership, player_id: str) -> None:
    """The old owner stays, as a manager."""
    heir = membership(db, owner.club_id, player_id)
    if heir.role not in MEMBERS:
        raise club_refusal("member_not_found")
    if heir.role != "owner":
        members.change(db, owner, role="manager")
        members.change(db, heir, role="owner", suspended=False)
        _change(db, owner.club_id, owner_id=player_id)
        owner.log(db, now, "hand_over", player_id)


def close(db: Connection, now: float, owner: Membership) -> list[str]:
    """The fund stays where it is, and pays for the matches in play. Returns the members and applicants."""
    owner.log(db, now, "close")
    _change(db, owner.club_id, closed_at=now)
    db.execute(delete(club_apart).where(club_apart.c.club_id == owner.club_id))
    gone = delete(club_members).where(club_members.c.club_id == owner.club_id)
    return [row.player_id for row in db.execute(gone.returning(club_members)) if row.role != "blocked"]


def _change(db: Connection, club_id: str, **columns: object) -> None:
    db.execute(update(clubs).where(clubs.c.id == club_id).values(**columns))
