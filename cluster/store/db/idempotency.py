"""One effect and one answer for a request that is repeated with its key."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import (
    Connection,
    bindparam,
    select,
    update,
)

from cluster import refusals
from cluster.store.db.database import inserting_new
from cluster.store.db.statements import Reply, Statement, single_trip
from cluster.store.schema import idempotency
from engine.game import Json
from engine.words import Refusal, Text

_RECALL = Statement(select(*idempotency.c["request_hash", "answer"]).where(idempotency.c.key == bindparam("key")))
_ANSWER = Statement(update(idempotency).where(idempotency.c.key == bindparam("given")))


class RequestKey(NamedTuple):
    key: str
    """A hash of the caller and the key that it gave."""
    request_hash: str


class Remembered(NamedTuple):
    request_hash: str
    answer: Json | None


@single_trip
def recall(db: Connection, request: RequestKey) -> Json | None:
    """Raises the `Refusal` that the key was given, if any."""
    return answer_to(request, ask(db, request).first())


def ask(db: Connection, request: RequestKey) -> Reply:
    """Its row, if any, is for `answer_to`."""
    return _RECALL.send(db, key=request.key)


def answer_to(request: RequestKey, stored: Remembered | None) -> Json | None:
    """Raises the `Refusal` that the key was given, if any."""
    if stored is None:
        return None
    if stored.request_hash != request.request_hash:
        raise Refusal(
            "idempotency_conflict",
            Text("这个请求编号已用于另一个请求", "This Idempotency-Key was used for another request"),
        )
    answer: Json | None = stored.answer
    if answer is not None and (refused := answer.get("refused")):
        raise refusals.from_json(refused)
    return answer


def remember(db: Connection, now: float, request: RequestKey, answer: Json | None) -> Reply:
    """It has no row if the key is taken."""
    return inserting_new(idempotency).send(db, **request._asdict(), answer=answer, at=now)


@single_trip
def refuse(db: Connection, now: float, request: RequestKey, why: Refusal) -> Json | None:
    """Makes `why` the key's answer. Returns that of a try which has succeeded first, if any."""
    taken, stored = remember(db, now, request, {"refused": why.json()}), ask(db, request)
    return None if taken.first() else answer_to(request, stored.first())


def once(db: Connection, now: float, request: RequestKey | None, work: Callable[[Connection], Json]) -> Json:
    """Run `work` unless the key has an answer. A refusal rolls the key back with everything else."""
    if request is None:
        return work(db)
    if not remember(db, now, request, None).first() and (answer := recall(db, request)) is not None:
        return answer
    answer = work(db)
    _ANSWER.send(db, given=request.key, answer=answer)
    return answer
