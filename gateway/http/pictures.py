"""Serving players' pictures and the site's logo."""

from aiohttp import web

from cluster.store.accounts import pictures
from gateway.http.context import GATEWAY, address_of

PICTURE_ROUTE = "/pictures/{id:[a-z0-9-]{1,64}}"

_HEADERS = {
    "Cache-Control": "private, max-age=600",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'",
}


async def picture(request: web.Request) -> web.Response:
    """Most players have none, and 204 says so without an error in each browser's console."""
    gateway = request.app[GATEWAY]
    gateway.limits.pictures.take(address_of(request))
    if (found := await gateway.store.read(pictures.find, request.match_info["id"])) is None:
        return web.Response(status=204, headers=_HEADERS)
    return web.Response(body=found.image, content_type=found.media_type, headers=_HEADERS)
