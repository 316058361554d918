"""The Idempotency-Key header: a POST that is repeated with its key has one effect and one answer."""

from collections.abc import Callable
from hashlib import sha256

import orjson
from aiohttp import web
from sqlalchemy import Connection

from cluster.store.db import idempotency
from cluster.store.db.idempotency import RequestKey
from engine.game import Json
from gateway.http.bodies import RAW_BODY
from gateway.http.context import GATEWAY
from gateway.http.models.common import PostHeaders


def request_key(request: web.Request, caller: str) -> RequestKey | None:
    """None if the request has no key. The body must have been read. Each `caller` has keys of its own."""
    if (key := PostHeaders.parse(request.headers).idempotency_key) is None:
        return None
    content = request.raw_path.encode(errors="surrogateescape") + b"\n" + _canonical(request[RAW_BODY])
    return RequestKey(
        sha256(f"{caller}\n{key}".encode(errors="surrogateescape")).hexdigest(), sha256(content).hexdigest()
    )


async def write_once(request: web.Request, caller: str, work: Callable[[Connection], Json]) -> Json:
    """Runs `work` in one transaction, unless the key has an answer. The answer is stored, so keep secrets out of it."""
    gateway = request.app[GATEWAY]
    return await gateway.store.write(idempotency.once, gateway.wiring.clock(), request_key(request, caller), work)


def _canonical(body: bytes) -> bytes:
    """A repeated request may space its JSON and order its keys differently."""
    try:
        return orjson.dumps(orjson.loads(body.strip() or b"{}"), option=orjson.OPT_SORT_KEYS)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return body
