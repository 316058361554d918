"""The bus on NATS: it keeps a connection to one of the servers, for ever."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from itertools import count
from random import sample

from cluster.bus import Unsubscribe
from cluster.bus.nats_connection import NatsConnection
from cluster.runtime.tasks import Tasks
from cluster.settings import Settings, SettingsError

log = logging.getLogger(__name__)

_RETRY_S = 0.1


class NatsBus:
    def __init__(self, settings: Settings, name: str) -> None:
        self._settings, self._name = settings, name
        self._urls = deque(sample(settings.nats_urls, len(settings.nats_urls)))
        self._connection: NatsConnection | None = None
        self._subjects: dict[bytes, str] = {}
        self._receivers: dict[bytes, Callable[[bytes], None]] = {}
        self._numbers = count(1)
        self._reconnect_callbacks: list[Callable[[], None]] = []
        self._tasks = Tasks()

    @classmethod
    async def connect(cls, settings: Settings, name: str) -> "NatsBus":
        """Waits for as long as it takes a server to answer."""
        if not settings.nats_urls:
            raise SettingsError("Setting nats_urls: name at least one NATS server")
        bus = cls(settings, name)
        bus._connection = await bus._open()
        bus._tasks.every(0, bus._reconnect_when_lost)
        return bus

    @property
    def connected(self) -> bool:
        return self._connection is not None

    def publish(self, subject: str, payload: bytes) -> None:
        if self._connection is not None:
            self._connection.publish(subject, payload)

    def subscribe(self, subject: str, receive: Callable[[bytes], None]) -> Unsubscribe:
        subscription = b"%d" % next(self._numbers)
        self._subjects[subscription], self._receivers[subscription] = subject, receive
        if self._connection is not None:
            self._connection.subscribe(subject, subscription)

        def unsubscribe() -> None:
            self._receivers.pop(subscription, None)
            if self._subjects.pop(subscription, None) is not None and self._connection is not None:
                self._connection.unsubscribe(subscription)

        return unsubscribe

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        self._reconnect_callbacks.append(callback)

    async def close(self) -> None:
        self._tasks.cancel()
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()

    async def _reconnect_when_lost(self) -> None:
        if self._connection is not None:
            await self._connection.lost.wait()
            log.warning("The connection to NATS is lost")
        self._connection = None
        self._connection = await self._open()
        for subscription, subject in self._subjects.items():
            self._connection.subscribe(subject, subscription)
        log.info("NATS is back")
        for callback in self._reconnect_callbacks:
            callback()

    async def _open(self) -> NatsConnection:
        """Tries the servers in turn, the one that it last had last."""
        logged: set[str] = set()
        while True:
            for _ in range(len(self._urls)):
                self._urls.rotate()
                try:
                    return await NatsConnection.open(self._urls[0], self._settings, self._name, self._receivers)
                except (OSError, SettingsError) as error:
                    # A server that is away fails ten times a second.
                    if repr(error) not in logged:
                        logged.add(repr(error))
                        log.warning("NATS: %r", error)
            await asyncio.sleep(_RETRY_S)
