"""The bus on NATS: it keeps a session with one of the servers in `nats_urls`, and reconnects for ever."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from random import sample

from cluster.bus import Unsubscribe
from cluster.bus.nats_session import Listener, NatsSession
from cluster.runtime.tasks import Tasks
from cluster.settings import Settings, SettingsError

log = logging.getLogger(__name__)

_RETRY_S = 0.1


class NatsBus:
    """Messages are handed over in the order in which they arrived, across all subjects."""

    _session: NatsSession

    def __init__(self, settings: Settings, name: str) -> None:
        self._settings, self._name = settings, name
        self._servers = deque(sample(settings.nats_servers, len(settings.nats_urls)))
        self._listeners: dict[Listener, None] = {}
        self._reconnect_callbacks: list[Callable[[], None]] = []
        self._tasks = Tasks()

    @classmethod
    async def connect(cls, settings: Settings, name: str) -> "NatsBus":
        """Waits for as long as it takes a server to answer."""
        if not settings.nats_urls:
            raise SettingsError("Setting nats_urls: name at least one NATS server")
        bus = cls(settings, name)
        bus._session = await bus._open_session()
        bus._tasks.every(_RETRY_S, bus._reconnect_when_lost)
        return bus

    @property
    def connected(self) -> bool:
        return not self._session.lost.is_set()

    def publish(self, subject: str, payload: bytes) -> None:
        self._session.publish(subject, payload)

    def subscribe(self, subject: str, receive: Callable[[bytes], None]) -> Unsubscribe:
        listener = Listener(subject, receive)
        self._listeners[listener] = None
        self._session.update(listener)

        def unsubscribe() -> None:
            listener.active = False
            self._listeners.pop(listener, None)
            self._session.update(listener)

        return unsubscribe

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        self._reconnect_callbacks.append(callback)

    async def close(self) -> None:
        """`publish` only queues, so a process must call this before it exits if its last messages matter."""
        self._tasks.cancel()
        await self._session.close()

    async def _reconnect_when_lost(self) -> None:
        await self._session.lost.wait()
        self._session = await self._open_session()
        for listener in self._listeners:
            self._session.update(listener)
        log.info("NATS is back")
        for callback in self._reconnect_callbacks:
            callback()

    async def _open_session(self) -> NatsSession:
        """Tries the servers in turn. The one that was just lost comes last."""
        logged: set[str] = set()
        while True:
            for _ in range(len(self._servers)):
                self._servers.rotate()
                server = self._servers[0]
                try:
                    return await NatsSession.open(server, self._settings, self._name)
                except (OSError, SettingsError) as error:
                    # A server that is away fails ten times a second, so each failure is logged once.
                    if (failure := f"NATS at {server}: {error}") not in logged:
                        logged.add(failure)
                        log.warning("%s", failure)
            await asyncio.sleep(_RETRY_S)
