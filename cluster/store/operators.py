"""Operators' named tokens, and the audit log of what they did."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from cluster.store import idempotency, schema
from cluster.store.database import insert_if_new
from cluster.store.idempotency import RequestKey
from cluster.store.schema import operator_log, operator_tokens, players
from engine.game import Json
from engine.words import Refusal, Text

_RECORD = insert(operator_log)
_PLAYER_ACTIONS = ("add_player", "grant_cards", "correct_cards", "ban", "unban", "revoke_player_tokens")


class Operator(NamedTuple):
    name: str
    read_only: bool


class Deed(NamedTuple):
    """A row of the audit log. It holds no secret."""

    at: float
    operator: str
    action: str
    target: str | None
    detail: Json


def with_token(db: Connection, token_hash: str) -> Operator | None:
    found = select(operator_tokens.c.name, operator_tokens.c.read_only).where(operator_tokens.c.hash == token_hash)
    row = db.execute(found).first()
    return None if row is None else Operator(*row)


def add_token(db: Connection, now: float, operator: Operator, token_hash: str) -> None:
    if not insert_if_new(db, operator_tokens, {**operator._asdict(), "hash": token_hash, "created_at": now}):
        raise name_taken()


def revoke_token(db: Connection, name: str) -> None:
    if not db.execute(delete(operator_tokens).where(operator_tokens.c.name == name)).rowcount:
        raise Refusal("token_not_found", Text("没有这个名字的令牌", "No token has that name"))


def list_tokens(db: Connection) -> list[Json]:
    listed = select(*operator_tokens.c["name", "read_only", "created_at"]).order_by(operator_tokens.c.created_at)
    return [dict(row) for row in db.execute(listed).mappings()]


def name_taken() -> Refusal:
    return Refusal("name_taken", Text("这个名字已有令牌", "A token has that name already"))


def record(db: Connection, deed: Deed) -> None:
    db.execute(_RECORD, deed._asdict())


def record_once(db: Connection, deed: Deed, request: RequestKey) -> None:
    """For a shard, in the transaction of the deed's effect."""
    idempotency.remember(db, deed.at, request, {})
    record(db, deed)


def claim(db: Connection, deed: Deed, request: RequestKey, for_s: float) -> Json | None:
    """Log a deed whose effect is outside the store, before it is tried. None while another try is under way.

    Otherwise the claim, which has `answer` if the deed is done, and else must be given to `settle` or `withdraw`.
    """
    keys = schema.idempotency
    if idempotency.remember(db, deed.at, request, None):
        unsettled = deed._replace(detail={**deed.detail, "unconfirmed": True})
        row_id = db.scalar(_RECORD.returning(operator_log.c.id), unsettled._asdict())
    else:
        db.execute(select(keys.c.key).where(keys.c.key == request.key).with_for_update())
        if (earlier := idempotency.recall(db, request)) is None or "answer" in earlier:
            return earlier
        if earlier["until"] > deed.at:
            return None
        row_id = earlier["row"]
    claimed = {"row": row_id, "until": deed.at + for_s}
    db.execute(update(keys).where(keys.c.key == request.key).values(answer=claimed))
    return claimed


def settle(db: Connection, deed: Deed, request: RequestKey, claimed: Json, answer: Json | None) -> None:
    """Without an answer the outcome is unknown: the row stays unconfirmed, and a repeat may try again."""
    keys = schema.idempotency
    outcome = {**claimed, "until": 0} if answer is None else {"answer": answer}
    db.execute(update(keys).where(keys.c.key == request.key).values(answer=outcome))
    if answer is not None:
        db.execute(update(operator_log).where(operator_log.c.id == claimed["row"]).values(detail=deed.detail))


def withdraw(db: Connection, request: RequestKey, claimed: Json) -> None:
    """The deed was refused, so nothing has happened."""
    db.execute(delete(schema.idempotency).where(schema.idempotency.c.key == request.key))
    db.execute(delete(operator_log).where(operator_log.c.id == claimed["row"]))


def read_log(db: Connection, target: str | None, skip: str | None, before: int | None, limit: int) -> list[Json]:
    """Newest first, with the name of each player acted on."""
    about_player = (players.c.id == operator_log.c.target) & operator_log.c.action.in_(_PLAYER_ACTIONS)
    query = select(operator_log, players.c.name.label("player_name")).outerjoin(players, about_player)
    if target is not None:
        query = query.where(operator_log.c.target == target)
    if skip is not None:
        query = query.where(operator_log.c.action != skip)
    if before is not None:
        query = query.where(operator_log.c.id < before)
    return [dict(row) for row in db.execute(query.order_by(operator_log.c.id.desc()).limit(limit)).mappings()]
