"""The bus on NATS."""

import asyncio
import logging
import ssl
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError

from cluster.bus import Unsubscribe
from cluster.settings import Settings

log = logging.getLogger(__name__)

_MOST_QUEUED_MESSAGES = 20_000
_MOST_REMEMBERED_ERRORS = 100


@dataclass
class _Listener:
    subject: str
    receive: Callable[[bytes], None]
    wanted: bool = True
    subscription: Subscription | None = None

    async def deliver(self, message: Msg) -> None:
        if self.wanted:
            self.receive(message.data)
        # The client hands over a backlog without a pause, in which a busy process would miss its heartbeats.
        if self.subscription is not None and self.subscription.pending_msgs:
            await asyncio.sleep(0)


class NatsBus:
    def __init__(self) -> None:
        self._client = Client()
        self._queue: deque[tuple[str, bytes] | _Listener] = deque()
        self._queued = asyncio.Event()
        self._reconnect_callbacks: list[Callable[[], None]] = []
        self._pump: asyncio.Task[None] | None = None
        self._logged_errors: set[str] = set()

    @classmethod
    async def connect(cls, settings: Settings, name: str) -> "NatsBus":
        """Waits for as long as it takes a server to answer."""
        bus = cls()
        await bus._client.connect(
            servers=settings.nats_urls,
            name=name,
            user=settings.nats_user,
            password=settings.nats_password,
            tls=ssl.create_default_context(cafile=settings.nats_ca) if settings.nats_ca else None,
            max_reconnect_attempts=-1,
            reconnect_time_wait=0.1,  # type: ignore[arg-type, unused-ignore]
            connect_timeout=1,
            ping_interval=0.5,  # type: ignore[arg-type, unused-ignore]
            max_outstanding_pings=3,
            reconnected_cb=bus._reconnected,
            error_cb=bus._failed,
        )
        bus._pump = asyncio.create_task(bus._send_queued())
        return bus

    @property
    def connected(self) -> bool:
        return self._client.is_connected

    def publish(self, subject: str, payload: bytes) -> None:
        # The client would keep it and send it late, when it may no longer be wanted.
        if self._client.is_connected and len(self._queue) < _MOST_QUEUED_MESSAGES:
            self._enqueue((subject, payload))

    def subscribe(self, subject: str, receive: Callable[[bytes], None]) -> Unsubscribe:
        listener = _Listener(subject, receive)
        self._enqueue(listener)

        def unsubscribe() -> None:
            listener.wanted = False
            self._enqueue(listener)

        return unsubscribe

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        self._reconnect_callbacks.append(callback)

    async def close(self) -> None:
        if self._pump is not None:
            self._pump.cancel()
        await self._drain_queue()
        await self._client.close()

    def _enqueue(self, item: tuple[str, bytes] | _Listener) -> None:
        self._queue.append(item)
        self._queued.set()

    async def _send_queued(self) -> None:
        while True:
            await self._queued.wait()
            self._queued.clear()
            await self._drain_queue()

    async def _drain_queue(self) -> None:
        while self._queue:
            item = self._queue.popleft()
            try:
                if isinstance(item, tuple):
                    await self._client.publish(*item)
                elif item.wanted:
                    item.subscription = await self._client.subscribe(item.subject, cb=item.deliver)
                elif item.subscription is not None:
                    await item.subscription.unsubscribe()
            except (NatsError, OSError) as error:
                await self._failed(error)

    async def _reconnected(self) -> None:
        self._logged_errors.clear()
        log.info("NATS is back")
        for callback in self._reconnect_callbacks:
            callback()

    async def _failed(self, error: Exception) -> None:
        # A server that is away fails ten times a second.
        if repr(error) not in self._logged_errors:
            if len(self._logged_errors) >= _MOST_REMEMBERED_ERRORS:
                self._logged_errors.clear()
            self._logged_errors.add(repr(error))
            log.warning("NATS: %r", error, exc_info=None if isinstance(error, NatsError | OSError) else error)
