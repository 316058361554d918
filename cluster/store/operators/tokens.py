"""Operators' named tokens."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from cluster.store.db.database import insert_if_new
from cluster.store.schema import operator_tokens
from engine.game import Json
from engine.words import Refusal, Text

SIGN_IN = "sign_in"


class Operator(NamedTuple):
    name: str
    read_only: bool
    scope: str | None = None
    """`SIGN_IN` for a token that may do nothing else."""


def with_token(db: Connection, token_hash: str) -> Operator | None:
    found = select(*operator_tokens.c[Operator._fields]).where(operator_tokens.c.hash == token_hash)
    row = db.execute(found).first()
    return None if row is None else Operator(*row)


def add_token(db: Connection, now: float, operator: Operator, token_hash: str) -> None:
    if not insert_if_new(db, operator_tokens, {**operator._asdict(), "hash": token_hash, "created_at": now}):
        raise name_taken()


def revoke_token(db: Connection, name: str) -> None:
    if not db.execute(delete(operator_tokens).where(operator_tokens.c.name == name)).rowcount:
        raise Refusal("token_not_found", Text("没有这个名字的令牌", "No token has that name"))


def list_tokens(db: Connection) -> list[Json]:
    listed = select(*operator_tokens.c["name", "read_only", "scope", "created_at"]).order_by(
        operator_tokens.c.created_at
    )
    return [dict(row) for row in db.execute(listed).mappings()]


def name_taken() -> Refusal:
    return Refusal("name_taken", Text("这个名字已有令牌", "A token has that name already"))
