"""Groups of members who may not share a table (禁止同桌). One who leaves the club and returns is still in them."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import (
    Connection,
    bindparam,
    delete,
    func,
    insert,
    select,
)

from cluster.store.clubs.access import MEMBERS, Membership
from cluster.store.clubs.refusals import MOST_GROUPS, club_refusal
from cluster.store.db.statements import Statement
from cluster.store.schema import club_apart, club_members, players
from engine.game import Json

_OTHER = club_apart.alias("other")
_KEPT_FROM = Statement(
    select(_OTHER.c.player_id)
    .select_from(club_apart.join(_OTHER, _OTHER.c.group_id == club_apart.c.group_id))
    .where(club_apart.c.club_id == bindparam("club"), club_apart.c.player_id == bindparam("player"))
)


def kept_from(db: Connection, club_id: str, player_id: str) -> Iterable[Sequence[str]]:
    """A reply, with a row for each player in this one's groups."""
    return _KEPT_FROM.send(db, club=club_id, player=player_id)


def groups(db: Connection, club_id: str) -> list[Json]:
    """The newest first."""
    listed = (
        select(club_apart.c.group_id, players.c.id, players.c.name)
        .select_from(club_apart.join(players))
        .where(club_apart.c.club_id == club_id)
        .order_by(club_apart.c.at.desc(), club_apart.c.group_id, players.c.id)
    )
    found: dict[str, list[Json]] = {}
    for group_id, player_id, name in db.execute(listed):
        found.setdefault(group_id, []).append({"player": player_id, "name": name})
    return [{"id": group_id, "players": named} for group_id, named in found.items()]


def add(db: Connection, now: float, by: Membership, group_id: str, player_ids: Collection[str]) -> None:
    among = club_members.c.player_id.in_(player_ids), club_members.c.role.in_(MEMBERS)
    if db.scalar(select(func.count()).where(club_members.c.club_id == by.club_id, *among)) != len(player_ids):
        raise club_refusal("member_not_found")
    counted = select(func.count(club_apart.c.group_id.distinct())).where(club_apart.c.club_id == by.club_id)
    if db.execute(counted).scalar_one() >= MOST_GROUPS:
        raise club_refusal("too_many_groups")
    group = {"group_id": group_id, "club_id": by.club_id, "at": now}
    db.execute(insert(club_apart), [{**group, "player_id": player_id} for player_id in player_ids])
    by.log(db, now, "keep_apart", players=sorted(player_ids))


def remove(db: Connection, now: float, by: Membership, group_id: str) -> None:
    gone = delete(club_apart).where(club_apart.c.club_id == by.club_id, club_apart.c.group_id == group_id)
    if not (player_ids := db.scalars(gone.returning(club_apart.c.player_id)).all()):
        raise club_refusal("group_not_found")
    by.log(db, now, "allow_together", players=sorted(player_ids))
