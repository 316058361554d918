"""The gateway as an aiohttp application."""

import asyncio
from contextlib import suppress

from aiohttp import web

from cluster.settings import SettingsError
from cluster.wiring import Wiring
from gateway.core import Gateway
from gateway.http.api import ROUTES
from gateway.http.context import GATEWAY
from gateway.http.middleware import refusals_as_json
from gateway.http.operators import add_operator_services
from gateway.http.pages import add_pages
from gateway.http.pictures import PICTURE_ROUTE, picture
from gateway.http.previews import with_preview

_LAST_WRITES_S = 1


def build_app(wiring: Wiring) -> web.Application:
    """Call it inside the event loop that will serve it."""
    if not wiring.settings.admin_token:
        raise SettingsError("Setting admin_token: a gateway needs it, and every gateway the same one")
    app = web.Application(middlewares=[refusals_as_json], handler_args={"auto_decompress": False})
    app[GATEWAY] = Gateway(wiring)
    app.add_routes(route.definition() for route in ROUTES)
    add_operator_services(app)
    add_pages(app, wiring.settings, with_preview)
    app.router.add_get(PICTURE_ROUTE, picture)
    app.on_startup.append(_start)
    app.on_shutdown.append(_drop_sockets)
    app.on_cleanup.append(_stop)
    return app


async def _start(app: web.Application) -> None:
    app[GATEWAY].start()


async def _drop_sockets(app: web.Application) -> None:
    """aiohttp waits for each socket's handler next, and a handler ends only with its connection."""
    gateway = app[GATEWAY]
    await gateway.acceptor.drain(over_s=0)
    for wire in list(gateway.acceptor.wires):
        wire.drop()


async def _stop(app: web.Application) -> None:
    """aiohttp has waited for every socket's handler by now. The store has yet to hear that those sockets closed."""
    gateway = app[GATEWAY]
    with suppress(TimeoutError):
        async with asyncio.timeout(_LAST_WRITES_S):
            await gateway.hub.registry.idle.wait()
    gateway.stop()
