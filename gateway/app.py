"""The gateway as an aiohttp application."""

import asyncio
import ssl
from contextlib import suppress

from aiohttp import web

from cluster.settings import SettingsError
from cluster.wiring import Wiring
from gateway.core import Gateway
from gateway.http.admission import admit_request
from gateway.http.api import ROUTES
from gateway.http.compression import compress_json
from gateway.http.context import GATEWAY
from gateway.http.middleware import refusals_as_json
from gateway.http.operators import add_operator_services
from gateway.http.pages import add_pages
from gateway.http.pictures import PICTURE_ROUTE, picture
from gateway.http.previews import with_preview
from gateway.tcp.seldom import ServerLog
from gateway.tcp.site import GuardedSite

_LAST_WRITES_S = 1
_READ_AHEAD_BYTES = 16 * 1024
"""What aiohttp keeps for a handler that has not asked yet. It parses all of that in one go."""


def build_app(wiring: Wiring) -> web.Application:
    """Call it inside the event loop that will serve it, and serve it with `listen`."""
    if not wiring.settings.admin_token:
        raise SettingsError("Setting admin_token: a gateway needs it, and every gateway the same one")
    handler_args = {"auto_decompress": False, "read_bufsize": _READ_AHEAD_BYTES, "logger": ServerLog()}
    app = web.Application(middlewares=[admit_request, compress_json, refusals_as_json], handler_args=handler_args)
    app[GATEWAY] = Gateway(wiring)
    app.add_routes(route.definition() for route in ROUTES)
    add_operator_services(app)
    add_pages(app, wiring.settings, with_preview)
    app.router.add_get(PICTURE_ROUTE, picture)
    app.on_startup.append(_start)
    app.on_shutdown.append(_drop_sockets)
    app.on_cleanup.append(_stop)
    return app


async def listen(runner: web.AppRunner, host: str, port: int, tls: ssl.SSLContext | None = None) -> web.BaseSite:
    gateway = runner.app[GATEWAY]
    site = GuardedSite(runner, gateway.acceptor.connections, gateway.tasks, host, port, tls)
    await site.start()
    return site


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
