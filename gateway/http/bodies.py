"""Reading a request's body, within limits on its size and on the time that it takes to arrive."""

import asyncio

import orjson
from aiohttp import web
from aiohttp.http import HttpProcessingError

from engine.game import Json
from engine.words import Refusal, Text

MOST_BODY_BYTES = 64 * 1024
RAW_BODY = web.RequestKey("raw_body", bytes)
"""Set once the body has been read."""

_JSON_BODY = web.RequestKey("json_body", Json)
_BODY_TIMEOUT_S = 20
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


async def read_bytes(request: web.Request, most_bytes: int) -> bytes:
    too_large = Refusal(
        "too_large", Text(f"内容最多 {most_bytes // 1024} KB", f"The body may have at most {most_bytes // 1024} KB")
    )
    if (request.content_length or 0) > most_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_TIMEOUT_S):
            while chunk := await request.content.readany():
                body += chunk
                if len(body) > most_bytes:
                    raise too_large
    except (TimeoutError, HttpProcessingError, web.RequestPayloadError):
        raise _bad_body("请求内容不完整", "The body is broken, or did not arrive in time") from None
    whole = request[RAW_BODY] = bytes(body)
    return whole


async def read_json(request: web.Request, most_bytes: int = MOST_BODY_BYTES) -> Json:
    """The body's JSON object. An empty body counts as an empty object. A second call gives the same object."""
    if _JSON_BODY not in request:
        request[_JSON_BODY] = _parse_object(await read_bytes(request, most_bytes))
    return request[_JSON_BODY]


def _parse_object(body: bytes) -> Json:
    body = body.removeprefix(_BYTE_ORDER_MARK)
    try:
        given = orjson.loads(body) if body.strip() else {}
    except orjson.JSONDecodeError as error:
        raise _bad_body("请求内容不是 UTF-8 的 JSON", f"The body is not JSON in UTF-8: {error.msg}") from None
    if not isinstance(given, dict):
        raise _bad_body("请求内容必须是一个 JSON 对象", "The body must be a JSON object")
    return given


def _bad_body(zh: str, en: str) -> Refusal:
    return Refusal("bad_request", Text(zh, en))
