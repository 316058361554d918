"""Who may sit at which of a club's tables. A gateway asks first, and the shard asks again as it commits the seat."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, and_, bindparam, or_, select

from cluster.store.accounts import funds, ledger
from cluster.store.clubs import apart, presets
from cluster.store.clubs.access import MEMBERS, Membership, membership
from cluster.store.clubs.refusals import club_refusal
from cluster.store.schema import club_members, club_presets, clubs, rooms, seats
from engine.game import Json

_WAITING = (rooms.c.preset_id.is_not(None), rooms.c.closed_at.is_(None), ~rooms.c.started)
_OF_PRESET = (
    select(*rooms.c["id", "code", "shard_id", "roster", "kept"])
    .where(*_WAITING, rooms.c.preset_id == bindparam("preset"))
    .order_by(rooms.c.created_at, rooms.c.id)
)
_PRESET_OF = select(rooms.c.preset_id).where(rooms.c.id == bindparam("room"))
_SITTERS = select(*seats.c["room_id", "player_id", "network"]).where(
    seats.c.room_id.in_(bindparam("rooms", expanding=True))
)
_STRAYS = (
    select(rooms.c.shard_id, rooms.c.id, seats.c.player_id)
    .select_from(
        rooms.join(seats)
        .join(clubs, clubs.c.id == rooms.c.club_id)
        .join(club_presets, club_presets.c.id == rooms.c.preset_id)
        .outerjoin(
            club_members, and_(club_members.c.club_id == clubs.c.id, club_members.c.player_id == seats.c.player_id)
        )
    )
    .where(
        *_WAITING,
        or_(
            club_members.c.role.is_(None),
            club_members.c.role.not_in(MEMBERS),
            club_members.c.suspended,
            clubs.c.suspended,
            club_presets.c.removed,
        ),
    )
)


@dataclass(frozen=True)
class NewTable:
    """What makes a new room a club's table."""

    club_id: str
    preset_id: str
    skip: list[str] | None
    """It opens only if the player may join no table but these matches. None for a rematch, which opens anyway."""


class Table(NamedTuple):
    id: str
    code: str
    shard_id: int


def joinable(
    db: Connection, now: float, player: Membership, preset_id: str, network: str | None, skip: Collection[str]
) -> list[Table]:
    """The preset's tables that have a seat for the player: the fullest first, and among equals the oldest."""
    waiting = db.execute(_OF_PRESET, {"preset": preset_id}).all()
    waiting = [row for row in waiting if row.id not in skip and _has_seat(row.roster, row.kept, player, now)]
    barred = _barred(db, player, network, [row.id for row in waiting])
    waiting.sort(key=lambda row: row.roster.count(None))
    return [Table(row.id, row.code, row.shard_id) for row in waiting if row.id not in barred]


def check_opening(db: Connection, now: float, table: NewTable, player_id: str, network: str | None, price: int) -> None:
    """Raises `Refusal`. Otherwise the fund is locked, and has the price free.

    A table opens only under that lock, so whoever holds it sees every table. That is why players do not scatter.
    """
    player = membership(db, table.club_id, player_id).must_be_free_to_play()
    presets.find(db, table.club_id, table.preset_id)
    if not funds.try_lock(db, fund_id := funds.fund_of(table.club_id)):
        raise club_refusal("fund_busy")
    if table.skip is not None and joinable(db, now, player, table.preset_id, network, table.skip):
        raise club_refusal("table_waiting")
    if price > ledger.free_cards(db, fund_id):
        raise club_refusal("insufficient_cards")


def check_joining(db: Connection, club_id: str, room_id: str, player_id: str, network: str | None) -> None:
    """Raises `Refusal`."""
    player = membership(db, club_id, player_id).must_be_free_to_play()
    presets.find(db, club_id, db.execute(_PRESET_OF, {"room": room_id}).scalar_one())
    if _barred(db, player, network, [room_id]):
        raise club_refusal("kept_apart")


def strays(db: Connection) -> list[tuple[int, str, str]]:
    """Shard, room and player of those who wait at a table where their club would no longer seat them."""
    return [(shard_id, room_id, player_id) for shard_id, room_id, player_id in db.execute(_STRAYS)]


def _has_seat(roster: list[Json | None], kept: Json | None, player: Membership, now: float) -> bool:
    invitees = kept["invitees"] if kept is not None and now < kept["until"] else [None] * len(roster)
    return any(
        seat is None and (invitee is None or invitee["player"] == player.player_id)
        for seat, invitee in zip(roster, invitees, strict=True)
    )


def _barred(db: Connection, player: Membership, network: str | None, room_ids: list[str]) -> set[str]:
    """Those of the rooms in which somebody sits who must be kept from the player."""
    if not room_ids:
        return set()
    avoided = apart.kept_from(db, player)
    networks = {network} if player.distinct_networks and network is not None else set()
    if not avoided and not networks:
        return set()
    sitters = db.execute(_SITTERS, {"rooms": room_ids})
    return {each.room_id for each in sitters if each.player_id in avoided or each.network in networks}
