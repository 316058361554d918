"""One nats-py client on one server, from its login until the connection is lost.

nats-py is never left to reconnect. It would send old messages late, and use servers that the cluster announces.
`NatsBus` opens a new session instead, and what the old one had queued is dropped with it.
"""

import asyncio
import heapq
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, cast

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError

from cluster.bus.nats_login import read_login
from cluster.bus.nats_urls import NatsUrl
from cluster.runtime.tasks import Tasks
from cluster.settings import Settings

log = logging.getLogger(__name__)

_CONNECT_STEP_S = 2
_CLOSE_S = 1
_CHECK_S = 0.5
_MOST_SILENT_CHECKS = 4
_TURN_S = 0.02
"""A backlog is handed over for this long at a time, so that a busy process still sends its heartbeats."""

_MOST_QUEUED_BYTES = 64 * 2**20
"""In each direction."""
_OVERHEAD_BYTES = 256
"""Counted for each queued message beside its payload, so that empty ones are bounded too."""
_MOST_CLIENT_BUFFER_BYTES = 2**20
"""The rest waits in our outbox, because what nats-py has been given cannot be taken back."""
_MOST_SUBJECT_BYTES = 4000
"""A server closes the connection on a command line of over 4096 bytes."""

_BROKEN_SOCKET = (OSError, RuntimeError)
"""uvloop raises the second on a write to a closed socket."""

_closing_clients = Tasks()
"""nats-py cannot abort a connection. Closing one whose server has stopped reading lasts until that server wakes or
dies, so it goes on in the background and may outlive its session."""


@dataclass(eq=False)
class Listener:
    subject: str
    receive: Callable[[bytes], None]
    active: bool = True


@dataclass
class _NumberedMsg(Msg):
    arrival: int = field(default_factory=count().__next__)


class _NumberingClient(Client):
    """nats-py gives each subscription its own queue and task, which loses the order between subjects.

    It builds the messages in the order in which they arrive, though, so a number taken then restores that order.
    """

    msg_class = _NumberedMsg


class NatsSession:
    def __init__(self, server: NatsUrl) -> None:
        self.server = server
        self.lost = asyncio.Event()
        self._client = _NumberingClient()
        self._connecting = True
        self._subscriptions: dict[Listener, Subscription] = {}
        self._outbox: asyncio.Queue[tuple[str, bytes] | Listener] = asyncio.Queue()
        self._inbox: list[tuple[int, Listener, bytes]] = []
        """A heap, by arrival."""
        self._outbox_bytes = self._inbox_bytes = 0
        self._inbox_filled = asyncio.Event()
        self._silent_checks = 0
        self._client_closed = asyncio.Event()
        self._tasks = Tasks()

    @classmethod
    async def open(cls, server: NatsUrl, settings: Settings, name: str) -> "NatsSession":
        """Raises `OSError` for a server that is away, and `SettingsError` for one that would refuse again."""
        login, session = read_login(settings, server), cls(server)
        try:
            await session._connect(name, login.options)
        except BaseException as error:
            greeted = session._client.client_id is not None
            session._end()
            if isinstance(error, Exception):
                raise login.explain(error, greeted=greeted) or _as_os_error(error) from None
            raise
        for work in (session._send_outbox, session._deliver_inbox, session._watch_for_silence):
            session._tasks.spawn(work())
        return session

    def publish(self, subject: str, payload: bytes) -> None:
        if self._outbox_bytes < _MOST_QUEUED_BYTES and not self.lost.is_set():
            self._outbox_bytes += len(payload) + _OVERHEAD_BYTES
            self._outbox.put_nowait((subject, payload))

    def update(self, listener: Listener) -> None:
        """Subscribes an active listener and unsubscribes any other, in order with what is published."""
        if not self.lost.is_set():
            self._outbox.put_nowait(listener)

    async def close(self) -> None:
        """What was published still goes out, if the server is reading."""
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLOSE_S):
                    await self._outbox.join()
                    self._end()
                    await self._client_closed.wait()
        finally:
            self._end()

    async def _connect(self, name: str, login_options: dict[str, Any]) -> None:
        try:
            await self._client.connect(
                str(self.server),
                name=name,
                connect_timeout=_CONNECT_STEP_S,
                pending_size=_MOST_CLIENT_BUFFER_BYTES,
                error_cb=self._on_error,
                disconnected_cb=self._on_disconnected,
                **login_options,
            )
        finally:
            self._connecting = False
            _raise_if_cancelled()
        if not self._client.is_connected:
            raise ConnectionError("it closed the connection during the login")

    async def _on_error(self, error: Exception) -> None:
        if self._connecting:
            # Otherwise nats-py would try this server again, while another may be ready.
            raise error
        if not self.lost.is_set():
            log.warning("NATS at %s: %s", self.server, error)

    async def _on_disconnected(self) -> None:
        self._end(str(self._client.last_error or "it was closed"))
        if self._client.is_reconnecting:
            # nats-py would go on to reconnect when this returns. Closing the client cancels the wait.
            await self._client_closed.wait()

    def _end(self, reason: str | None = None) -> None:
        if self.lost.is_set():
            return
        if reason is not None:
            log.warning("The connection to NATS at %s is lost: %s", self.server, reason)
        self.lost.set()
        self._tasks.cancel()
        self._inbox.clear()
        while not self._outbox.empty():
            self._outbox.get_nowait()
            self._outbox.task_done()
        _closing_clients.spawn(self._close_client())

    async def _close_client(self) -> None:
        """nats-py's `close` fails halfway on a broken socket, and leaves the task of each subscription behind.

        So those are ended first, in the reconnecting state, in which unsubscribing does not touch the socket.
        """
        with suppress(NatsError, *_BROKEN_SOCKET):
            await self._client.force_reconnect()
            while self._subscriptions:
                await self._subscriptions.popitem()[1].unsubscribe()
            await self._client.close()
        self._client_closed.set()

    async def _send_outbox(self) -> None:
        while True:
            item = await self._outbox.get()
            try:
                await (self._update_subscription(item) if isinstance(item, Listener) else self._send(*item))
            except (NatsError, ValueError) as error:
                if self._client.is_connected:
                    subject = item.subject if isinstance(item, Listener) else item[0]
                    log.error("NATS cannot take a message or subscription on %.200r: %s", subject, error)
            except _BROKEN_SOCKET as error:
                self._end(str(error))
            finally:
                self._outbox.task_done()
            _raise_if_cancelled()

    async def _send(self, subject: str, payload: bytes) -> None:
        self._outbox_bytes -= len(payload) + _OVERHEAD_BYTES
        _check_length(subject)
        await self._client.publish(subject, payload)

    async def _update_subscription(self, listener: Listener) -> None:
        if listener.active:
            _check_length(listener.subject)
            enqueue = partial(self._enqueue, listener)
            self._subscriptions[listener] = await self._client.subscribe(listener.subject, cb=enqueue)
        elif subscription := self._subscriptions.pop(listener, None):
            await subscription.unsubscribe()

    async def _enqueue(self, listener: Listener, message: Msg) -> None:
        """Never waits, so all that nats-py read in one go is in the inbox before any of it is delivered."""
        self._silent_checks = 0
        if self._inbox_bytes >= _MOST_QUEUED_BYTES:
            # As a server treats a slow consumer. Dropping only some messages would make their senders look silent.
            self._end("this process has fallen too far behind with its messages")
        elif not self.lost.is_set():
            self._inbox_bytes += len(message.data) + _OVERHEAD_BYTES
            heapq.heappush(self._inbox, (cast(_NumberedMsg, message).arrival, listener, message.data))
            self._inbox_filled.set()

    async def _deliver_inbox(self) -> None:
        while True:
            await self._inbox_filled.wait()
            turn_ends_at = time.monotonic() + _TURN_S
            while self._inbox:
                self._deliver_oldest()
                if time.monotonic() > turn_ends_at:
                    await asyncio.sleep(0)
                    turn_ends_at = time.monotonic() + _TURN_S
            self._inbox_filled.clear()

    def _deliver_oldest(self) -> None:
        _, listener, payload = heapq.heappop(self._inbox)
        self._inbox_bytes -= len(payload) + _OVERHEAD_BYTES
        if listener.active:
            try:
                listener.receive(payload)
            except Exception:
                log.exception("A message on %s could not be handled", listener.subject)

    async def _watch_for_silence(self) -> None:
        """Counts checks and not seconds, because the silence may have been a freeze of this process.

        nats-py's own pings do not serve: it ignores messages as signs of life, and reports a stale connection only
        once it has sent all that it holds, which a frozen server prevents.
        """
        while self._silent_checks < _MOST_SILENT_CHECKS and self._client.is_connected:
            if self._silent_checks:
                self._tasks.spawn(self._ping())
            self._silent_checks += 1
            await asyncio.sleep(_CHECK_S)
        self._end("it is silent" if self._client.is_connected else "it was closed")

    async def _ping(self) -> None:
        with suppress(NatsError, *_BROKEN_SOCKET):
            await self._client.rtt()
            self._silent_checks = 0


def _check_length(subject: str) -> None:
    if len(subject.encode()) > _MOST_SUBJECT_BYTES:
        raise ValueError("the subject is too long")


def _raise_if_cancelled() -> None:
    """nats-py can swallow the cancellation of a task that waits in it."""
    if (task := asyncio.current_task()) is not None and task.cancelling():
        raise asyncio.CancelledError


def _as_os_error(error: Exception) -> OSError:
    if isinstance(error, TimeoutError):
        return TimeoutError("it did not answer in time: it is away, or nats_tls_first does not match it")
    # A greeting that is not NATS's can make nats-py raise almost anything.
    return error if isinstance(error, OSError) else ConnectionError(str(error))
