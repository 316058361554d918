"""Whether this gateway works, for load balancers and service managers."""

from aiohttp import web

from engine.game import Json
from engine.words import Refusal, Text
from gateway.http.context import GATEWAY
from gateway.http.models.games import Probe
from gateway.http.routing import ANYONE, RouteGroup

routes = RouteGroup("probes", prefix="")


@routes.get("/healthz", "Whether this gateway runs", access=ANYONE, answer=Probe)
async def health() -> Json:
    return {"ok": True}


@routes.get("/readyz", "Whether a room can be created", access=ANYONE, answer=Probe)
async def readiness(request: web.Request) -> Json:
    if not await request.app[GATEWAY].is_ready():
        raise Refusal("unavailable", Text("还不能开房间", "No room can be created through this gateway now"))
    return {"ok": True}
