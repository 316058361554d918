"""Gzip for JSON answers.

An answer's compressed size shows how well its parts match. Whoever can put a name into it and watch the network could
guess a secret beside that name a character at a time, so an answer that may hold one is left as it is.
"""

import zlib
from collections.abc import Iterator
from contextlib import suppress

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from gateway.computing import in_slices
from gateway.http.routing import API, JSON
from gateway.tcp.tap import tap_of

_LEAST_BYTES = 512
_PIECE_BYTES = 16 * 1024
_LEVEL, _GZIP = 3, 16 + zlib.MAX_WBITS
_COST_S_PER_BYTE = 8e-9
_LISTS_OF_ROOM_CODES = (f"{API}/me/rooms", f"{API}/admin/rooms")


@web.middleware
async def compress_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    response = await handler(request)
    if not isinstance(response, web.Response) or not isinstance(body := response.body, bytes):
        return response
    # Pages and files have chosen their encoding already.
    if len(body) < _LEAST_BYTES or response.content_type != JSON or hdrs.VARY in response.headers:
        return response
    response.headers[hdrs.VARY] = hdrs.ACCEPT_ENCODING
    if accepts_gzip(request) and not _may_hold_a_secret(request):
        with suppress(ConnectionResetError):
            tap_of(request.transport).place.pace.charge(len(body) * _COST_S_PER_BYTE)
            response.body = b"".join(await in_slices(_gzipped(body)))
            response.headers[hdrs.CONTENT_ENCODING] = "gzip"
    return response


def accepts_gzip(request: web.Request) -> bool:
    for offer in request.headers.get(hdrs.ACCEPT_ENCODING, "").lower().replace(" ", "").split(","):
        coding, _, weight = offer.partition(";q=")
        if coding == "gzip":
            return not weight or weight.strip("0.") != ""
    return False


def _may_hold_a_secret(request: web.Request) -> bool:
    """Only a POST gives a token, a recovery code, a sign-in link or a webhook's secret.

    A match's share code does not count, because the names beside it are fixed before it is made.
    """
    return request.method == hdrs.METH_POST or request.path in _LISTS_OF_ROOM_CODES


def _gzipped(body: bytes) -> Iterator[bytes]:
    packer = zlib.compressobj(_LEVEL, wbits=_GZIP)
    for start in range(0, len(body), _PIECE_BYTES):
        yield packer.compress(body[start : start + _PIECE_BYTES])
    yield packer.flush()
