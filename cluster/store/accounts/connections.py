"""Which socket holds each player, and where each player sits."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import (
    Connection,
    Double,
    Insert,
    Integer,
    and_,
    bindparam,
    false,
    literal,
    select,
    update,
)

from cluster.store.clubs import hall
from cluster.store.db.database import upsert_into
from cluster.store.db.statements import Reply, Statement, one_of, single_trip
from cluster.store.schema import (
    accounts,
    active_days,
    connections,
    invitations,
    players,
    rooms,
    seat_exits,
    seats,
    shards,
    tokens,
)
from engine.game import Json


class PlayerStatus(NamedTuple):
    """What the store says of a token's player."""

    player_id: str
    banned: bool
    connection: int | None
    gateway_id: str | None
    room_id: str | None
    code: str | None
    shard_id: int | None
    epoch: int | None
    seat_connection: int | None
    last_room_id: str | None
    last_code: str | None
    last_at: float | None
    last_seen: bool | None
    last_frame: bytes | None
    last_command_ids: list[str] | None
    client: str | None
    cards: int
    held: int
    muted_until: float | None
    rematch_of: str | None
    """This and the rest describe the latest rematch that the player was invited to."""
    rematch_code: str | None
    rematch_kept: Json | None
    rematch_roster: list[Json] | None


_REMATCH = rooms.alias("rematch")
_LATEST_INVITATION = (
    select(invitations.c.room_id)
    .where(invitations.c.player_id == players.c.id)
    .order_by(invitations.c.at.desc())
    .limit(1)
    .correlate(players)
    .scalar_subquery()
)
_STATUSES = Statement(
    select(tokens.c.hash, players.c.id, players.c.banned, connections.c.number, connections.c.gateway_id)
    .add_columns(rooms.c.id, rooms.c.code, rooms.c.shard_id, shards.c.epoch, seats.c.connection)
    .add_columns(*seat_exits.c["room_id", "code", "at", "seen", "frame", "command_ids"], connections.c.client)
    .add_columns(accounts.c.cards, accounts.c.held, players.c.muted_until)
    .add_columns(*_REMATCH.c["rematch_of", "open_code", "kept", "roster"])
    .select_from(
        tokens.join(players)
        .join(accounts)
        .outerjoin(connections)
        .outerjoin(seat_exits)
        .outerjoin(seats)
        .outerjoin(rooms, rooms.c.id == seats.c.room_id)
        .outerjoin(shards, shards.c.id == rooms.c.shard_id)
        .outerjoin(_REMATCH, and_(_REMATCH.c.id == _LATEST_INVITATION, _REMATCH.c.kept.is_not(None)))
    )
    .where(one_of(tokens.c.hash, "hashes"))
)
_WELCOME = select(tokens.c.player_id).select_from(tokens.join(players)).where(~players.c.banned)
_WELCOME_IN_ORDER = (
    _WELCOME.where(one_of(tokens.c.hash, "hashes")).group_by(tokens.c.player_id).order_by(tokens.c.player_id)
)
_OPEN = Statement(
    update(connections)
    .where(connections.c.player_id == _WELCOME.where(tokens.c.hash == bindparam("hash")).scalar_subquery())
    .values(number=connections.c.number + 1)
    .returning(connections.c.player_id, connections.c.number)
)
_CLOSE = Statement(
    update(connections)
    .where(connections.c.player_id == bindparam("player"), connections.c.number == bindparam("closed"))
    .values(gateway_id=None)
)
_MARK_SEEN = Statement(
    update(seat_exits)
    .where(seat_exits.c.player_id == bindparam("player"), seat_exits.c.at == bindparam("said_at"))
    .values(seen=True)
)


class Opened(NamedTuple):
    """What a hello has led to."""

    before: PlayerStatus | None
    """None for an unknown token."""
    connection: tuple[str, int] | None
    """Its player and number. None if the token is unknown or its player is banned, a moment after `before`."""


@single_trip
def player_statuses(db: Connection, token_hashes: Sequence[str]) -> dict[str, PlayerStatus]:
    return _by_token(_STATUSES.send(db, hashes=list(token_hashes)))


@single_trip
def open_connections(
    db: Connection, now: float, day: int, gateway_id: str, token_hashes: list[str], clients: Sequence[str | None]
) -> tuple[list[Opened], dict[str, list[str]]]:
    """What each hello has led to, and their players under each of their clubs."""
    _locking_connections.send(db, hashes=token_hashes, now=now)
    statuses = _STATUSES.send(db, hashes=token_hashes)
    opened = [
        _OPEN.send(db, hash=token_hash, gateway_id=gateway_id, opened_at=now, client=client)
        for token_hash, client in zip(token_hashes, clients, strict=True)
    ]
    _noting_active.send(db, hashes=token_hashes, today=day)
    clubs = hall.ask_for_clubs(db, token_hashes)
    known = _by_token(statuses)
    answers = [Opened(known.get(token), reply.first()) for token, reply in zip(token_hashes, opened, strict=True)]
    return answers, hall.members_in(clubs)


@Statement
def _locking_connections(dialect: str) -> Insert:
    """Adds the rows that are missing and locks the others, in one order, so that two gateways cannot deadlock."""
    rows = _WELCOME_IN_ORDER.add_columns(literal(0), bindparam("now", type_=Double))
    add = upsert_into(dialect, connections).from_select(["player_id", "number", "opened_at"], rows)
    return add.on_conflict_do_update(index_elements=["player_id"], set_={"number": add.excluded.number}, where=false())


@Statement
def _noting_active(dialect: str) -> Insert:
    rows = _WELCOME_IN_ORDER.add_columns(bindparam("today", type_=Integer))
    return upsert_into(dialect, active_days).from_select(["player_id", "day"], rows).on_conflict_do_nothing()


def _by_token(statuses: Reply) -> dict[str, PlayerStatus]:
    return {token_hash: PlayerStatus(*rest) for token_hash, *rest in statuses}


def close_connections(db: Connection, closed: Collection[tuple[str, int]]) -> None:
    _CLOSE.send_each(db, [{"player": player_id, "closed": number} for player_id, number in sorted(closed)])


def mark_exits_seen(db: Connection, seen: Collection[tuple[str, float]]) -> None:
    _MARK_SEEN.send_each(db, [{"player": player_id, "said_at": at} for player_id, at in sorted(seen)])
