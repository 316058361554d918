"""The route that opens a player's WebSocket."""

from aiohttp import web

from gateway.http.context import GATEWAY, address_of
from gateway.http.routing import ANYONE, RouteGroup

routes = RouteGroup("open to all")


@routes.get(
    "/socket",
    "The WebSocket; its first frame has the token",
    access=ANYONE,
    answer=None,
    status=101,
    refusals=["bad_request"],
)
async def socket(request: web.Request) -> web.StreamResponse:
    return await request.app[GATEWAY].acceptor.serve(request, address_of(request))
