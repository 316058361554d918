"""The operators' API, and what their dashboard and Prometheus are told."""

from aiohttp import web

from gateway.http.api import GATEWAY
from gateway.http.operators import cluster, exports, live, metrics, operators, players, rooms
from gateway.http.operators.access import GUARD, Guard
from gateway.monitoring.status import WATCH, StatusMonitor


def add_admin(app: web.Application) -> None:
    app[GUARD] = Guard(app[GATEWAY])
    app[WATCH] = StatusMonitor(app[GATEWAY])
    for module in (cluster, exports, live, metrics, operators, players, rooms):
        app.add_routes(module.routes)
    app.on_startup.append(_start)
    app.on_shutdown.append(_stop)


async def _start(app: web.Application) -> None:
    app[WATCH].start()


async def _stop(app: web.Application) -> None:
    app[WATCH].stop()
