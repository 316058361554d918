"""Players and their tokens. Only hashes of tokens and recovery codes are stored."""

from dataclasses import dataclass
from hashlib import sha256
from math import ceil
from typing import Any

from sqlalchemy import (
    Connection,
    bindparam,
    delete,
    func,
    select,
    update,
)

from cluster import refusals
from cluster.store.accounts import ledger
from cluster.store.db.database import insert_if_new, inserting
from cluster.store.db.statements import Statement, single_trip
from cluster.store.feed import events
from cluster.store.schema import accounts, live_settings, players, rooms, seats, tokens
from engine.game import Json
from engine.words import Refusal, Text

MOST_TOKENS = 50
_TOKEN_ID_DIGITS = 12

_BY_TOKEN = Statement(
    select(players.c.id, players.c.name, accounts.c.cards, accounts.c.held, players.c.banned)
    .add_columns(rooms.c.code, rooms.c.id, rooms.c.shard_id, players.c.name_locked, players.c.muted_until)
    .add_columns(select(func.max(live_settings.c.version)).scalar_subquery())
    .select_from(tokens.join(players).join(accounts).outerjoin(seats).outerjoin(rooms, rooms.c.id == seats.c.room_id))
    .where(tokens.c.hash == bindparam("hash"))
)
_BY_ID = Statement(select(players).where(players.c.id == bindparam("player")))
_THEIR_TOKENS = select(tokens.c.hash).where(tokens.c.player_id == bindparam("player"))
_NEWEST_TOKENS = Statement(_THEIR_TOKENS.order_by(tokens.c.created_at.desc()))


@dataclass(frozen=True)
class Player:
    id: str
    name: str
    cards: int
    held: int
    banned: bool
    room_code: str | None
    room_id: str | None
    shard_id: int | None
    name_locked: bool
    muted_until: float | None
    settings_version: int | None
    """Of the live settings. It saves a request a round trip of its own for them."""


def hash_secret(secret: str) -> str:
    """A fast hash is enough: the secrets are long and random."""
    return sha256(secret.encode(errors="replace")).hexdigest()


@single_trip
def signed_in(db: Connection, token_hash: str) -> Player:
    row = _BY_TOKEN.send(db, hash=token_hash).first()
    if row is None:
        raise refusals.unauthorized()
    if row.banned:
        raise refusals.banned()
    return Player(*row)


def create(
    db: Connection,
    now: float,
    player_id: str,
    name: str,
    cards: int,
    reason: str,
    external_id: str | None = None,
    recovery_hash: str | None = None,
) -> str:
    """The new player's id, or that of the one who already has this `external_id` and then gets no cards."""
    row = {"id": player_id, "name": name, "external_id": external_id, "recovery_hash": recovery_hash}
    player = {**row, "banned": False, "created_at": now}
    ledger.open_account(db, player_id)
    if external_id is None:
        inserting(players).send(db, **player)
    elif not insert_if_new(db, players, player):
        db.execute(delete(accounts).where(accounts.c.id == player_id))
        known: str = db.execute(select(players.c.id).where(players.c.external_id == external_id)).scalar_one()
        return known
    events.record(db, now, "player_added", [player_id])
    ledger.post(db, now, "grant", player_id, cards, reason=reason)
    return player_id


def with_external_id(db: Connection, external_id: str) -> str | None:
    found: str | None = db.scalar(select(players.c.id).where(players.c.external_id == external_id))
    return found


def has_external_id(db: Connection, player_id: str) -> bool:
    return db.scalar(select(players.c.external_id).where(players.c.id == player_id)) is not None


def locked(db: Connection, player_id: str) -> Any:
    """The row of a player who has not been erased, and cannot be until this transaction ends."""
    ledger.lock_accounts(db, [player_id])
    row = _BY_ID.send(db, player=player_id).first()
    if row is None:
        raise refusals.no_such_player()
    if row.erased_at is not None:
        raise Refusal("player_erased", Text("这个玩家已注销", "This player has been erased"))
    return row


def must_not_be_muted(muted_until: float | None, now: float) -> None:
    if muted_until is not None and now < muted_until:
        minutes = ceil((muted_until - now) / 60)
        text = Text(f"你已被禁言，{minutes} 分钟后解除", f"The operator has muted you for another {minutes} min")
        raise Refusal("muted", text, until=muted_until)


def rename_self(db: Connection, player_id: str, name: str) -> None:
    if locked(db, player_id).name_locked:
        raise Refusal("name_locked", Text("昵称已被管理员锁定", "The operator has locked your name"))
    change(db, player_id, name=name)


def attach_external_id(db: Connection, player_id: str, external_id: str) -> None:
    locked(db, player_id)
    if with_external_id(db, external_id) not in (None, player_id):
        raise Refusal("external_id_taken", Text("这个外部编号属于另一个玩家", "Another player has that external id"))
    change(db, player_id, external_id=external_id)


def add_token(db: Connection, now: float, player_id: str, token_hash: str) -> None:
    """Past `MOST_TOKENS`, the oldest stop working."""
    locked(db, player_id)
    if oldest := [row.hash for row in _NEWEST_TOKENS.send(db, player=player_id)][MOST_TOKENS - 1 :]:
        db.execute(delete(tokens).where(tokens.c.hash.in_(oldest)))
    inserting(tokens).send(db, hash=token_hash, player_id=player_id, created_at=now)


def with_recovery_code(db: Connection, recovery_hash: str) -> str:
    row = db.execute(select(players.c.id, players.c.banned).where(players.c.recovery_hash == recovery_hash)).first()
    if row is None:
        raise Refusal("bad_recovery_code", Text("恢复码不正确", "No player has that recovery code"))
    if row.banned:
        raise refusals.banned()
    return str(row.id)


def has_recovery_code(db: Connection, player_id: str, recovery_hash: str) -> bool:
    return bool(db.scalar(select(players.c.recovery_hash).where(players.c.id == player_id)) == recovery_hash)


def change(db: Connection, player_id: str, **columns: str | bool | float | None) -> None:
    if not db.execute(update(players).where(players.c.id == player_id).values(**columns)).rowcount:
        raise refusals.no_such_player()


def list_tokens(db: Connection, player_id: str, current_hash: str) -> list[Json]:
    theirs = select(tokens).where(tokens.c.player_id == player_id).order_by(tokens.c.created_at.desc())
    return [
        {"id": row.hash[:_TOKEN_ID_DIGITS], "created_at": row.created_at, "current": row.hash == current_hash}
        for row in db.execute(theirs)
    ]


def revoke_tokens(db: Connection, player_id: str, only_id: str | None = None, keep_hash: str | None = None) -> int:
    hashes = [
        token_hash
        for token_hash in db.scalars(select(tokens.c.hash).where(tokens.c.player_id == player_id))
        if token_hash != keep_hash and only_id in (None, token_hash[:_TOKEN_ID_DIGITS])
    ]
    return db.execute(delete(tokens).where(tokens.c.hash.in_(hashes))).rowcount
