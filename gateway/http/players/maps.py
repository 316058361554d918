"""Amap's picture of where the seats are. The gateway fetches it, so that the operator's key stays here."""

import logging

from aiohttp import web

from cluster.store.accounts.pictures import as_picture
from cluster.store.accounts.players import Player
from engine.room.refusals import refusal
from engine.words import Refusal, Text
from gateway.http.auth import PLAYER
from gateway.http.context import GATEWAY
from gateway.http.models.rooms import MapPins
from gateway.http.responses import PRIVATE_HEADERS
from gateway.http.routing import RouteGroup
from gateway.outside import CallFailed, call

log = logging.getLogger(__name__)

_TIMEOUT_S = 5
_MOST_BYTES = 1024 * 1024

routes = RouteGroup("players")


@routes.post(
    "/me/map",
    "A map with these pins, for a player who has a seat",
    access=PLAYER,
    answer=None,
    media_type="image/*",
    refusals=["not_found", "not_seated", "map_failed"],
)
async def draw_map(request: web.Request, player: Player, body: MapPins) -> web.Response:
    settings = request.app[GATEWAY].settings
    if not settings.amap_key:
        raise Refusal("not_found", Text("没有开通地图", "This site has no map"))
    if player.room_id is None:
        raise refusal("not_seated")
    request.app[GATEWAY].limits.maps.take(player.id)
    asked = {
        "size": "600*320",
        "markers": "|".join(f"mid,0xC5281C,{pin}" for pin in body.pins),
        "key": settings.amap_key,
    }
    try:
        answer = await call(
            "GET", f"{settings.amap_url.rstrip('/')}/v3/staticmap", _TIMEOUT_S, _MOST_BYTES, params=asked
        )
        if (picture := as_picture(answer)) is None:
            raise CallFailed("its answer is no picture; check the key and its quota")
    except CallFailed as error:
        log.warning("Amap failed: %s", error)
        raise Refusal("map_failed", Text("地图暂时无法显示", "The map could not be fetched")) from None
    return web.Response(body=picture.image, content_type=picture.media_type, headers=PRIVATE_HEADERS)
