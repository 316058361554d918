"""What a club shows its members, and what it shows a stranger."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from sqlalchemy import (
    Connection,
    bindparam,
    func,
    literal,
    select,
)

from cluster.store.accounts import funds
from cluster.store.clubs import members, presets
from cluster.store.clubs.access import MANAGERS, MEMBERS, Membership, membership
from cluster.store.clubs.refusals import club_refusal
from cluster.store.db.statements import Reply, Statement, one_of, single_trip
from cluster.store.schema import club_members, club_presets, clubs, connections, players, rooms, seats, tokens
from cluster.store.search.plans import by_indexes_only
from engine.game import Json
from engine.room.refusals import refusal

PriceOfSeat = Callable[[str, int | None], int]

_CLUB = (
    select(clubs, players.c.name.label("owner"))
    .select_from(clubs.join(players))
    .where(clubs.c.id == bindparam("club"), clubs.c.closed_at.is_(None))
)
_TABLES = (
    select(*rooms.c["id", "code", "preset_id", "game", "roster", "started", "hands_played", "hands", "spectators"])
    .add_columns(rooms.c.kept, rooms.c.created_at)
    .where(rooms.c.club_id == bindparam("club"), rooms.c.closed_at.is_(None))
    .order_by(rooms.c.created_at, rooms.c.id)
)
_SOME_TABLES = _TABLES.where(rooms.c.id.in_(bindparam("ids", expanding=True)))
_MEMBERS = (
    select(players.c.id, players.c.name, club_members.c.role, club_members.c.suspended, connections.c.gateway_id)
    .select_from(club_members.join(players).outerjoin(connections))
    .where(club_members.c.club_id == bindparam("club"), club_members.c.role.in_(MEMBERS))
)
_SOME_MEMBERS = _MEMBERS.where(club_members.c.player_id.in_(bindparam("ids", expanding=True)))
_CLUBS_OF = select(club_members.c.club_id, club_members.c.player_id).where(
    club_members.c.role.in_([literal(role) for role in MEMBERS])
)
_CLUBS_OF_PLAYERS = Statement(_CLUBS_OF.where(one_of(club_members.c.player_id, "ids")))
_CLUBS_OF_TOKENS = Statement(
    _CLUBS_OF.where(club_members.c.player_id.in_(select(tokens.c.player_id).where(one_of(tokens.c.hash, "hashes"))))
)


class Facts(NamedTuple):
    """All of a club but its tables and members."""

    public: Json
    managing: Json

    def shown_to(self, role: str | None, suspended: bool) -> Json:
        return {**self.public, "role": role, "you_suspended": suspended, **(self.managing if role in MANAGERS else {})}


class Member(NamedTuple):
    name: str
    role: str
    suspended: bool
    gateway_id: str | None


def facts(db: Connection, club_id: str, price_of_seat: PriceOfSeat) -> Facts:
    """Raises `club_not_found`."""
    club = db.execute(_CLUB, {"club": club_id}).first()
    if club is None:
        raise club_refusal("club_not_found")
    offered = presets.listed(db, club_id)
    for preset in offered:
        del preset["place"]
        preset["price"] = price_of_seat(preset["game"], preset["hands"]) * preset["seats"]
    public = {
        **{key: getattr(club, key) for key in ("id", "name", "notice", "suspended", "distinct_networks")},
        "owner": {"player": club.owner_id, "name": club.owner},
        "members": members.count(db, club_id, *MEMBERS),
        "presets": offered,
    }
    fund = funds.balance(db, club.fund_id)
    managing = {
        **fund._asdict(),
        "low_cards": club.low_cards,
        "low": fund.free < max([club.low_cards, *(preset["price"] for preset in offered)]),
        "applications": members.count(db, club_id, "applicant"),
    }
    return Facts(public, managing)


def tables(db: Connection, club_id: str, only: Collection[str] | None = None) -> dict[str, Json]:
    """The open ones by their matches' ids, the oldest first."""
    rows = db.execute(_TABLES if only is None else _SOME_TABLES, {"club": club_id, "ids": list(only or ())})
    return {
        row.id: {
            "match": row.id,
            "code": row.code,
            "preset": row.preset_id,
            "game": row.game,
            "seats": [seat and {"player": seat["player"], "name": seat["name"]} for seat in row.roster],
            "kept": row.kept and row.kept["invitees"],
            "started": row.started,
            "hand": row.hands_played + 1,
            "hands": row.hands,
            "spectators": row.spectators,
            "created_at": row.created_at,
        }
        for row in rows
    }


def present_members(db: Connection, club_id: str, only: Collection[str] | None = None) -> dict[str, Member]:
    if only is None:
        by_indexes_only(db)
    rows = db.execute(_MEMBERS if only is None else _SOME_MEMBERS, {"club": club_id, "ids": list(only or ())})
    return {player_id: Member(*rest) for player_id, *rest in rows}


def whole(db: Connection, member: Membership, price_of_seat: PriceOfSeat) -> Json:
    shown = facts(db, member.club_id, price_of_seat).shown_to(member.role, member.suspended)
    return {**shown, "tables": list(tables(db, member.club_id).values())}


def invitation(db: Connection, club_id: str, price_of_seat: PriceOfSeat) -> Json:
    """For anyone who has the club's id."""
    public = facts(db, club_id, price_of_seat).public
    games = list(dict.fromkeys(preset["game"] for preset in public["presets"]))
    return {**{key: public[key] for key in ("id", "name", "members")}, "owner": public["owner"]["name"], "games": games}


def of_player(db: Connection, player_id: str, price_of_seat: PriceOfSeat) -> list[Json]:
    """The player's clubs and applications, the oldest first."""
    theirs = (
        select(club_members)
        .where(club_members.c.player_id == player_id, club_members.c.role != "blocked")
        .order_by(club_members.c.since, club_members.c.club_id)
    )
    found = []
    for row in db.execute(theirs).all():
        shown = facts(db, row.club_id, price_of_seat).shown_to(row.role, row.suspended)
        club: Json = {
            key: shown[key] for key in ("id", "name", "role", "members", "low", "applications") if key in shown
        }
        if row.role in MEMBERS:
            club["tables"] = db.scalar(
                select(func.count()).where(rooms.c.club_id == row.club_id, rooms.c.closed_at.is_(None))
            )
        found.append(club)
    return found


def call_to_table(db: Connection, club_id: str, caller_id: str, player_id: str, live_gateways: set[str]) -> Json:
    """What the member who is called is told. Raises `Refusal`."""
    membership(db, club_id, caller_id).must_be("member")
    seated = select(seats.c.player_id, seats.c.room_id).where(seats.c.player_id.in_([caller_id, player_id]))
    room_of = {row.player_id: row.room_id for row in db.execute(seated)}
    if (table := next(iter(tables(db, club_id, [room_of.get(caller_id, "")]).values()), None)) is None:
        raise refusal("not_seated")
    if None not in table["seats"]:
        raise refusal("room_full")
    found = present_members(db, club_id, [caller_id, player_id])
    if player_id not in found:
        raise club_refusal("member_not_found")
    if found[player_id].gateway_id not in live_gateways:
        raise club_refusal("member_offline")
    if player_id in room_of:
        raise club_refusal("member_seated")
    named = select(clubs.c.name, club_presets.c.name).join(club_presets).where(club_presets.c.id == table["preset"])
    club, preset = db.execute(named).one()
    where = {"club": club_id, "club_name": club, "room": table["code"], "game": table["game"], "preset": preset}
    return {**where, "by": found[caller_id].name}


@single_trip
def by_club(db: Connection, player_ids: list[str]) -> dict[str, list[str]]:
    """These players under each club that they are members of."""
    return members_in(_CLUBS_OF_PLAYERS.send(db, ids=player_ids))


def ask_for_clubs(db: Connection, token_hashes: list[str]) -> Reply:
    """For `members_in`: as `by_club`, for these tokens' players."""
    return _CLUBS_OF_TOKENS.send(db, hashes=token_hashes)


def members_in(reply: Reply) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for club_id, player_id in reply:
        found.setdefault(club_id, []).append(player_id)
    return found
