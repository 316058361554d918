"""A whole gateway process."""

import asyncio
import signal
import ssl
import sys
from collections.abc import Callable

from aiohttp import web

from cluster.bus.cluster_bus import ClusterBus
from cluster.runtime.garbage import pace_garbage_collector
from cluster.runtime.open_files import allow_many_sockets
from cluster.settings import Settings, SettingsError
from cluster.store.db.database import GATEWAY_READERS, Database
from cluster.wiring import Wiring
from gateway.app import build_app, listen
from gateway.http.context import GATEWAY
from gateway.tcp.connections import IDLE_S

_ARRIVING_S = 0.5
"""For the requests of connections that were accepted just before the stop."""
_THREAD_TURN_S = 0.0005
"""While a search computes in its thread, the event loop waits this long for the GIL after each system call."""
_LAST_REQUESTS_S = 3


async def serve(settings: Settings, on_ready: Callable[[], None] | None = None) -> None:
    """Until SIGINT, or until SIGTERM and then the drain."""
    tls = _tls(settings)
    allow_many_sockets()
    database = Database(settings.database_url, readers=GATEWAY_READERS)
    bus = await ClusterBus.connect(settings, "gateway", database)
    try:
        app = build_app(Wiring(settings, bus, database))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=_LAST_REQUESTS_S, keepalive_timeout=IDLE_S)
        await runner.setup()
        pace_garbage_collector()
        sys.setswitchinterval(_THREAD_TURN_S)
        try:
            site = await listen(runner, settings.host, settings.port, tls)
            stop_signal = _stop_signal()
            if on_ready is not None:
                on_ready()
            if await stop_signal == signal.SIGTERM:
                await site.stop()
                drain_s = settings.gateway_drain_s
                await asyncio.gather(app[GATEWAY].acceptor.drain(drain_s), asyncio.sleep(min(_ARRIVING_S, drain_s)))
        finally:
            await runner.cleanup()
    finally:
        await bus.close()
        database.close()


def _stop_signal() -> asyncio.Future[int]:
    loop = asyncio.get_running_loop()
    received: asyncio.Future[int] = loop.create_future()

    def receive(number: int) -> None:
        if not received.done():
            received.set_result(number)

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, receive, number)
    return received


def _tls(settings: Settings) -> ssl.SSLContext | None:
    if settings.tls_cert is None:
        if settings.tls_key is not None:
            raise SettingsError("Setting tls_key: it needs tls_cert too")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key)
    except OSError as error:
        raise SettingsError(f"Settings tls_cert and tls_key: cannot use {settings.tls_cert}: {error}") from None
    return context
