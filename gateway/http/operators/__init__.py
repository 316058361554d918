"""The operators' API, and what their dashboard and Prometheus are told."""

from aiohttp import web

from gateway.http.context import GATEWAY
from gateway.http.operators import (
    audit_log,
    care,
    clubs,
    cluster,
    exports,
    feed,
    metrics,
    personal_data,
    players,
    rooms,
    settings,
    sign_in,
    status,
    tokens,
)
from gateway.http.operators.auth import AUTHENTICATOR, OperatorAuthenticator
from gateway.monitoring.status import STATUS_MONITOR, StatusMonitor
from gateway.webhooks import WebhookSender

GROUPS = tuple(
    module.routes
    for module in (
        status,
        cluster,
        rooms,
        players,
        sign_in,
        care,
        personal_data,
        clubs,
        exports,
        feed,
        settings,
        tokens,
        audit_log,
        metrics,
    )
)


def add_operator_services(app: web.Application) -> None:
    """What the operators' routes need besides the gateway."""
    app[AUTHENTICATOR] = OperatorAuthenticator(app[GATEWAY])
    app[STATUS_MONITOR] = StatusMonitor(app[GATEWAY])
    app.on_startup.append(_start)
    app.on_shutdown.append(_stop)


async def _start(app: web.Application) -> None:
    app[STATUS_MONITOR].start()
    WebhookSender(app[GATEWAY].wiring, app[GATEWAY].tasks).start()


async def _stop(app: web.Application) -> None:
    app[STATUS_MONITOR].stop()
