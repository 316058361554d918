"""What every HTTP route needs: reading a request, answering, refusing, and doing a thing once."""

import asyncio
import logging
import math
import re
from collections.abc import Callable
from hashlib import sha256

import orjson
from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from sqlalchemy import Connection

from cluster import refusals
from cluster.store.db import idempotency
from cluster.store.db.database import StoreUnavailable
from cluster.store.db.idempotency import RequestKey
from engine.game import Json
from engine.room.texts import is_line
from engine.words import Refusal, Text
from gateway.core import Gateway
from gateway.limits import RateLimited

log = logging.getLogger(__name__)

API = "/api/v1"
GATEWAY = web.AppKey("gateway", Gateway)
MOST_BODY_BYTES = 64 * 1024

_BODY = web.RequestKey("body", bytes)
_BODY_S = 20
_MOST_KEY_CHARACTERS = 200
_DEFAULT_PAGE, _LARGEST_PAGE = 20, 100
_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")

_STATUSES = {
    401: ("unauthorized", "bad_recovery_code"),
    402: ("insufficient_cards",),
    403: ("signup_closed", "banned", "forbidden", "not_seated"),
    405: ("method_not_allowed",),
    409: (
        "room_full",
        "already_seated",
        "match_unfinished",
        "idempotency_conflict",
        "room_fault",
        "name_taken",
        "node_closed",
    ),
    413: ("too_large",),
    415: ("bad_media_type",),
    429: ("rate_limited",),
    500: ("internal",),
    503: ("unavailable", "cluster_full"),
}
_STATUS_OF = {code: status for status, codes in _STATUSES.items() for code in codes}


def answer(body: object, status: int = 200) -> web.Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    # SQLAlchemy names a row's columns with a subclass of str.
    encoded = orjson.dumps(body, option=orjson.OPT_NON_STR_KEYS)
    return web.Response(body=encoded, status=status, content_type="application/json", headers=headers)


def bad_request(zh: str, en: str) -> Refusal:
    return Refusal("bad_request", Text(zh, en))


@web.middleware
async def refusals_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    in_api = request.path.startswith("/api/")
    try:
        if in_api:
            request.app[GATEWAY].limits.requests.take(address_of(request))
        return await handler(request)
    except Refusal as refusal:
        return _refused(refusal)
    except StoreUnavailable as error:
        log.warning("The store is unavailable: %s", error)
        return _refused(refusals.unavailable())
    except web.HTTPException as error:
        if not in_api or error.status not in (404, 405):
            raise
        if error.status == 404:
            return _refused(Refusal("not_found", Text("没有这个地址", "There is no such route")))
        return _refused(Refusal("method_not_allowed", Text("这个地址不接受该方法", "This route takes another method")))
    except ConnectionError:
        return _refused(bad_request("连接已断开", "The connection was lost"))
    except Exception:
        log.exception("A route failed")
        return _refused(Refusal("internal", Text("服务器出错了", "The server failed; its log says why")))


def address_of(request: web.Request) -> str:
    return request.app[GATEWAY].addresses.of(request)


async def read_bytes(request: web.Request, most_bytes: int) -> bytes:
    too_large = Refusal(
        "too_large", Text(f"内容最多 {most_bytes // 1024} KB", f"The body may have at most {most_bytes // 1024} KB")
    )
    if (request.content_length or 0) > most_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_S):
            while chunk := await request.content.readany():
                body += chunk
                if len(body) > most_bytes:
                    raise too_large
    except (TimeoutError, HttpProcessingError, web.RequestPayloadError):
        raise bad_request("请求内容不完整", "The body is broken, or did not arrive in time") from None
    whole = request[_BODY] = bytes(body)
    return whole


async def read_json(request: web.Request) -> Json:
    """An empty body is an empty object."""
    body = (await read_bytes(request, MOST_BODY_BYTES)).removeprefix(b"\xef\xbb\xbf")
    try:
        given = orjson.loads(body) if body.strip() else {}
    except orjson.JSONDecodeError as error:
        raise bad_request("请求内容不是 UTF-8 的 JSON", f"The body is not JSON in UTF-8: {error.msg}") from None
    if not isinstance(given, dict):
        raise bad_request("请求内容必须是一个 JSON 对象", "The body must be a JSON object")
    return given


def text_field(body: Json, key: str, most_characters: int, code: str = "bad_request") -> str:
    value = body.get(key)
    text = value.strip() if isinstance(value, str) else None
    if not is_line(text, most_characters):
        raise Refusal(
            code,
            Text(
                f"{key} 必须是 1 到 {most_characters} 个字的一行文字",
                f"`{key}` must be one line of text, of 1 to {most_characters} characters",
            ),
        )
    return text


def number_field(body: Json, key: str, least: int, most: int) -> int:
    value = body.get(key)
    if type(value) is not int or not least <= value <= most:
        raise bad_request(
            f"{key} 必须是 {least} 到 {most} 的整数", f"`{key}` must be a whole number from {least} to {most}"
        )
    return value


def number_in(text: str | None, name: str, least: int, most: int) -> int | None:
    """A number from the path or the query."""
    if text is None:
        return None
    return number_field({name: int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None}, name, least, most)


def path_id(request: web.Request, name: str) -> str:
    """Empty, and so the id of nothing, if it cannot be an id."""
    given = request.match_info[name]
    return given if _ID.fullmatch(given) else ""


def page_asked(request: web.Request) -> tuple[int | None, int]:
    """`before` and `limit`."""
    before = number_in(request.query.get("before"), "before", 0, 10**18 - 1)
    return before, number_in(request.query.get("limit"), "limit", 1, _LARGEST_PAGE) or _DEFAULT_PAGE


def page(name: str, rows: list[tuple[int, Json]], limit: int) -> web.Response:
    """`rows` were fetched with one more than `limit`, each with the number that orders it."""
    return answer({name: [row for _, row in rows[:limit]], "next": rows[limit - 1][0] if len(rows) > limit else None})


def request_key(request: web.Request, caller: str) -> RequestKey | None:
    """Call it once the body is read."""
    key = request.headers.get("Idempotency-Key")
    if not key:
        return None
    if len(key) > _MOST_KEY_CHARACTERS:
        raise bad_request("Idempotency-Key 太长", f"An Idempotency-Key has at most {_MOST_KEY_CHARACTERS} characters")
    asked = request.raw_path.encode(errors="surrogateescape") + b"\n" + _canonical(request[_BODY])
    return RequestKey(
        sha256(f"{caller}\n{key}".encode(errors="surrogateescape")).hexdigest(), sha256(asked).hexdigest()
    )


async def write_once(request: web.Request, caller: str, work: Callable[[Connection], Json]) -> Json:
    """One transaction, unless the caller's key has an answer. The answer is stored, so it must hold no secret."""
    gateway = request.app[GATEWAY]
    return await gateway.store.write(idempotency.once, gateway.wiring.clock(), request_key(request, caller), work)


def _canonical(body: bytes) -> bytes:
    try:
        return orjson.dumps(orjson.loads(body.strip() or b"{}"), option=orjson.OPT_SORT_KEYS)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return body


def _refused(refusal: Refusal) -> web.Response:
    status = 404 if refusal.code.endswith("not_found") else _STATUS_OF.get(refusal.code, 400)
    response = answer({"error": refusal.json()}, status)
    if isinstance(refusal, RateLimited):
        response.headers["Retry-After"] = str(math.ceil(refusal.retry_after_s))
    return response
