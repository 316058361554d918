"""Who is what in a club, and what each may do."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import (
    Connection,
    and_,
    bindparam,
    insert,
    select,
)

from cluster.store.clubs.refusals import club_refusal
from cluster.store.db.statements import Reply, Statement, single_trip
from cluster.store.schema import club_log, club_members, clubs
from engine.game import Json

Role = Literal["owner", "manager", "member", "applicant", "blocked"]
Rank = Literal["owner", "manager", "member"]

MANAGERS = ("owner", "manager")
MEMBERS = (*MANAGERS, "member")

_LOCK = select(clubs.c.id).where(clubs.c.id == bindparam("club")).with_for_update(key_share=True)
_MEMBERSHIP = Statement(
    select(club_members.c.role, club_members.c.suspended, clubs.c.suspended, clubs.c.distinct_networks)
    .select_from(
        clubs.outerjoin(
            club_members, and_(club_members.c.club_id == clubs.c.id, club_members.c.player_id == bindparam("player"))
        )
    )
    .where(clubs.c.id == bindparam("club"), clubs.c.closed_at.is_(None))
)


@dataclass(frozen=True)
class Membership:
    club_id: str
    player_id: str
    role: Role | None
    suspended: bool
    club_suspended: bool
    distinct_networks: bool

    @property
    def manages(self) -> bool:
        return self.role in MANAGERS

    def must_be(self, rank: Rank) -> "Membership":
        if self.role not in MEMBERS:
            raise club_refusal("not_member")
        if rank == "manager" and not self.manages:
            raise club_refusal("not_manager")
        if rank == "owner" and self.role != "owner":
            raise club_refusal("not_club_owner")
        return self

    def must_be_free_to_play(self) -> "Membership":
        self.must_be("member")
        if self.club_suspended:
            raise club_refusal("club_suspended")
        if self.suspended:
            raise club_refusal("member_suspended")
        return self

    def log_entry(self, now: float, action: str, player_id: str | None = None, **detail: object) -> Json:
        """The row of the club's log that says that this player did something, perhaps to another."""
        done = {"action": action, "player_id": player_id, "detail": detail or None}
        return {"club_id": self.club_id, "at": now, "by_id": self.player_id, **done}

    def log(self, db: Connection, now: float, action: str, player_id: str | None = None, **detail: object) -> None:
        db.execute(insert(club_log), self.log_entry(now, action, player_id, **detail))


@single_trip
def membership(db: Connection, club_id: str, player_id: str) -> Membership:
    """Raises `club_not_found`. A stranger has no role."""
    return membership_from(ask_membership(db, club_id, player_id), club_id, player_id)


def ask_membership(db: Connection, club_id: str, player_id: str) -> Reply:
    return _MEMBERSHIP.send(db, club=club_id, player=player_id)


def membership_from(reply: Reply, club_id: str, player_id: str) -> Membership:
    row = reply.first()
    if row is None:
        raise club_refusal("club_not_found")
    role, suspended, club_suspended, distinct_networks = row
    return Membership(club_id, player_id, role, bool(suspended), club_suspended, distinct_networks)


def lock_club(db: Connection, club_id: str) -> None:
    """Changes to one club take turns. Lock the club before any account. No shard ever takes this lock."""
    db.execute(_LOCK, {"club": club_id})


def managers_of(db: Connection, club_id: str) -> list[str]:
    theirs = club_members.c.club_id == club_id, club_members.c.role.in_(MANAGERS)
    return list(db.scalars(select(club_members.c.player_id).where(*theirs)))
