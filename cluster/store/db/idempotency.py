"""One effect and one answer for a request that is repeated with its key."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from cluster import refusals
from cluster.store.db.database import insert_if_new
from cluster.store.schema import idempotency
from engine.game import Json
from engine.words import Refusal, Text

_RECALL = select(idempotency.c.request_hash, idempotency.c.answer).where(idempotency.c.key == bindparam("key"))


class RequestKey(NamedTuple):
    key: str
    """A hash of the caller and the key that it gave."""
    request_hash: str


def recall(db: Connection, request: RequestKey) -> Json | None:
    """Raises the `Refusal` that the key was given, if any."""
    stored = db.execute(_RECALL, {"key": request.key}).first()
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


def remember(db: Connection, now: float, request: RequestKey, answer: Json | None) -> bool:
    """False if the key is taken."""
    return insert_if_new(db, idempotency, {**request._asdict(), "answer": answer, "at": now})


def refuse(db: Connection, now: float, request: RequestKey, why: Refusal) -> Json | None:
    """Makes `why` the key's answer. Returns that of a try which has succeeded first, if any."""
    return None if remember(db, now, request, {"refused": why.json()}) else recall(db, request)


def once(db: Connection, now: float, request: RequestKey | None, work: Callable[[Connection], Json]) -> Json:
    """Run `work` unless the key has an answer. A refusal rolls the key back with everything else."""
    if request is None:
        return work(db)
    if not remember(db, now, request, None) and (answer := recall(db, request)) is not None:
        return answer
    answer = work(db)
    db.execute(update(idempotency).where(idempotency.c.key == request.key).values(answer=answer))
    return answer
