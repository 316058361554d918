"""Who may sit at which of a club's tables. A gateway asks first, and the shard asks again as it commits the seat."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from sqlalchemy import (
    Connection,
    bindparam,
    select,
)

from cluster.store.clubs import apart
from cluster.store.clubs.access import Membership, ask_membership, membership_from
from cluster.store.db.statements import Reply, Statement
from cluster.store.schema import club_presets, rooms, seats
from engine.game import Json

_WAITING = (rooms.c.preset_id.is_not(None), rooms.c.closed_at.is_(None), ~rooms.c.started)
_WITH_SITTERS = (
    select(*rooms.c["id", "code", "shard_id", "preset_id", "roster", "kept"])
    .add_columns(seats.c.player_id, seats.c.network)
    .select_from(rooms.outerjoin(seats))
)
_OF_PRESET = Statement(
    _WITH_SITTERS.where(*_WAITING, rooms.c.preset_id == bindparam("preset")).order_by(rooms.c.created_at, rooms.c.id)
)
_ONE = Statement(
    _WITH_SITTERS.join(club_presets, club_presets.c.id == rooms.c.preset_id).where(
        rooms.c.id == bindparam("room"), ~club_presets.c.removed
    )
)


@dataclass(frozen=True)
class NewTable:
    """What makes a new room a club's table."""

    club_id: str
    preset_id: str
    skip: list[str] | None
    """It opens only if the player may join no table but these matches. None for a rematch, which opens anyway."""


@dataclass
class Table:
    id: str
    code: str
    shard_id: int
    preset_id: str
    roster: list[Json | None]
    kept: Json | None
    networks: dict[str, str | None] = field(default_factory=dict)
    """Of those who sit there, by player."""


class Seeker:
    """A player who wants a seat in a club. Its questions are sent at once, and read later."""

    def __init__(self, db: Connection, club_id: str, player_id: str, network: str | None) -> None:
        self._club_id, self.player_id, self._network = club_id, player_id, network
        self._membership = ask_membership(db, club_id, player_id)
        self._kept_from = apart.kept_from(db, club_id, player_id)

    def membership(self) -> Membership:
        """Raises `Refusal`."""
        return membership_from(self._membership, self._club_id, self.player_id)

    def is_barred_from(self, table: Table) -> bool:
        """Whether somebody sits there who must be kept from the player."""
        minds_networks = self.membership().distinct_networks and self._network is not None
        if minds_networks and self._network in table.networks.values():
            return True
        return any(other != self.player_id and other in table.networks for (other,) in self._kept_from)


def ask_for_waiting(db: Connection, preset_id: str) -> Reply:
    """For `tables_in`: the preset's tables that have not started, the oldest first."""
    return _OF_PRESET.send(db, preset=preset_id)


def ask_for_table(db: Connection, room_id: str) -> Reply:
    """For `tables_in`. It has none if the table's preset has been removed."""
    return _ONE.send(db, room=room_id)


def tables_in(reply: Reply) -> dict[str, Table]:
    found: dict[str, Table] = {}
    for *columns, player_id, network in reply:
        table = found.setdefault(columns[0], Table(*columns))
        if player_id is not None:
            table.networks[player_id] = network
    return found


def joinable(waiting: Iterable[Table], now: float, seeker: Seeker, skip: Collection[str]) -> list[Table]:
    """Those that have a seat for the player: the fullest first, and among equals the oldest."""
    player = seeker.membership()
    with_seat = [
        table for table in waiting if table.id not in skip and _has_seat(table.roster, table.kept, player, now)
    ]
    allowed = [table for table in with_seat if not seeker.is_barred_from(table)]
    return sorted(allowed, key=lambda table: table.roster.count(None))


def _has_seat(roster: list[Json | None], kept: Json | None, player: Membership, now: float) -> bool:
    invitees = kept["invitees"] if kept is not None and now < kept["until"] else [None] * len(roster)
    return any(
        seat is None and (invitee is None or invitee["player"] == player.player_id)
        for seat, invitee in zip(roster, invitees, strict=True)
    )
