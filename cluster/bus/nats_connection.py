"""One connection to a NATS server: the few lines of its protocol that the bus needs.

nats-py passes each message through a stream, two queues and four tasks. With it a move costs a sixth more.
"""

import asyncio
import logging
import ssl
import time
from collections.abc import Callable, Mapping
from typing import cast
from urllib.parse import urlsplit

import orjson

from cluster.settings import Settings, SettingsError

log = logging.getLogger(__name__)

_DEFAULT_PORT = 4222
_GREETING_S, _LOGIN_S = 1, 2
_PING_S = 0.5
_MOST_SILENT_CHECKS = 4
_MOST_UNSENT_BYTES = 64 * 2**20
_MOST_LINE_BYTES = 64 * 1024
_TURN_S = 0.02
"""A backlog is handed over for this long at a time, so that a busy process still sends its heartbeats."""

Receivers = Mapping[bytes, Callable[[bytes], None]]
"""By the id of their subscription."""


class NatsConnection(asyncio.Protocol):
    def __init__(self, receivers: Receivers) -> None:
        self._receivers = receivers
        self._loop = asyncio.get_running_loop()
        self._unread = bytearray()
        self._taking_a_break = False
        self._silent_checks = 0
        self._most_payload_bytes = 0
        self._awaited: asyncio.Future[bytes] = self._loop.create_future()
        """The server's next line, during the login."""
        self.lost = asyncio.Event()

    @classmethod
    async def open(cls, url: str, settings: Settings, name: str, receivers: Receivers) -> "NatsConnection":
        """Raises `OSError` for a server that is away, and `SettingsError` for one that would refuse again."""
        address, connection = urlsplit(url if "://" in url else f"nats://{url}"), cls(receivers)
        try:
            host, port = address.hostname or "", address.port or _DEFAULT_PORT
        except ValueError:
            raise SettingsError("Setting nats_urls: not a list like nats://one:4222,nats://two:4222") from None
        async with asyncio.timeout(_GREETING_S) as patience:
            await connection._loop.create_connection(lambda: connection, host, port)
            try:
                greeting = await connection._awaited
                patience.reschedule(connection._loop.time() + _LOGIN_S)
                await connection._log_in(greeting, host, address.scheme == "tls", settings, name)
            except BaseException:
                connection._awaited.cancel()
                connection._transport.abort()
                raise
        connection._check_silence()
        return connection

    def publish(self, subject: str, payload: bytes) -> None:
        # The server would answer either of these by closing the connection.
        if len(payload) > self._most_payload_bytes or subject.split() != [subject]:
            log.error("NATS cannot take a message of %d bytes on %r", len(payload), subject)
        elif self._transport.get_write_buffer_size() < _MOST_UNSENT_BYTES:
            self._write(b"".join((b"PUB %b %d\r\n" % (subject.encode(), len(payload)), payload, b"\r\n")))

    def subscribe(self, subject: str, subscription: bytes) -> None:
        self._write(b"SUB %b %b\r\n" % (subject.encode(), subscription))

    def unsubscribe(self, subscription: bytes) -> None:
        self._write(b"UNSUB %b\r\n" % subscription)

    async def close(self) -> None:
        """What was published still goes out, if the server is reading."""
        self._transport.close()
        giving_up = self._loop.call_later(_GREETING_S, self._transport.abort)
        await self.lost.wait()
        giving_up.cancel()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._answer_login(b"")
        self.lost.set()

    def data_received(self, data: bytes) -> None:
        self._silent_checks = 0
        if self._unread or self._taking_a_break:
            self._unread += data
            if not self._taking_a_break:
                del self._unread[: self._parse(self._unread)]
        elif (done := self._parse(data)) < len(data):
            self._unread += memoryview(data)[done:]

    async def _log_in(self, greeting: bytes, host: str, wants_tls: bool, settings: Settings, name: str) -> None:
        try:
            server = orjson.loads(greeting.removeprefix(b"INFO "))
            self._most_payload_bytes = server["max_payload"]
        except (ValueError, TypeError, KeyError):
            raise ConnectionError("it did not greet as a NATS server does") from None
        if wants_tls or settings.nats_ca or server.get("tls_required"):
            if not server.get("tls_required") and not server.get("tls_available"):
                raise SettingsError("Settings nats_ca and nats_urls: they ask for TLS, which NATS does not offer")
            await self._start_tls(host, settings)
        login = {"verbose": False, "name": name, "user": settings.nats_user, "pass": settings.nats_password}
        self._awaited = self._loop.create_future()
        self._write(b"CONNECT %b\r\nPING\r\n" % orjson.dumps(login))
        answer = await self._awaited
        if b"Authorization Violation" in answer:
            raise SettingsError("Settings nats_user and nats_password: NATS refuses them")
        if answer != b"PONG":
            raise ConnectionError(answer.decode(errors="replace") or "it closed the connection")

    async def _start_tls(self, host: str, settings: Settings) -> None:
        context = ssl.create_default_context(cafile=settings.nats_ca)
        try:
            secured = await self._loop.start_tls(self._transport, self, context, server_hostname=host)
        except ssl.SSLCertVerificationError as error:
            why = error.verify_message
            raise SettingsError(f"Setting nats_ca: NATS has a certificate that is not trusted: {why}") from None
        if secured is None:
            raise ConnectionError("it closed the connection")
        self._transport = secured

    def _parse(self, data: bytes | bytearray) -> int:
        """Handles each whole line and message, and returns how many bytes are done with."""
        start, turn_ends_at = 0, time.monotonic() + _TURN_S
        while (line_end := data.find(b"\r\n", start, start + _MOST_LINE_BYTES)) >= 0:
            if start and time.monotonic() > turn_ends_at:
                self._take_a_break()
                return start
            line, body = bytes(data[start:line_end]), line_end + 2
            if not line.startswith(b"MSG "):
                self._take_line(line)
                start = body
                continue
            words = line.split()
            if (end := body + int(words[-1])) + 2 > len(data):
                return start
            start = end + 2
            if receive := self._receivers.get(words[2]):
                try:
                    receive(bytes(memoryview(data)[body:end]))
                except Exception:
                    log.exception("A message on %s could not be handled", words[1].decode(errors="replace"))
        if len(data) - start >= _MOST_LINE_BYTES:
            self._transport.abort()
        return start

    def _take_line(self, line: bytes) -> None:
        if line == b"PING":
            self._write(b"PONG\r\n")
        elif not self._awaited.done():
            # A cluster may announce its members at any time. Only the first INFO is the greeting.
            if not (line.startswith(b"INFO ") and self._most_payload_bytes):
                self._answer_login(line)
        elif line.startswith(b"-ERR"):
            log.warning("NATS: %s", line.decode(errors="replace"))

    def _answer_login(self, line: bytes) -> None:
        if not self._awaited.done():
            self._awaited.set_result(line)

    def _take_a_break(self) -> None:
        if not self._transport.is_closing():
            self._taking_a_break = True
            self._transport.pause_reading()
            self._loop.call_soon(self._end_break)

    def _end_break(self) -> None:
        self._taking_a_break = False
        if not self._transport.is_closing():
            self.data_received(b"")
        if not self._taking_a_break and not self._transport.is_closing():
            self._transport.resume_reading()

    def _check_silence(self) -> None:
        """Counts checks and not seconds: the silence may have been this process's own."""
        if self._silent_checks >= _MOST_SILENT_CHECKS:
            self._transport.abort()
        elif not self.lost.is_set():
            if self._silent_checks:
                self._write(b"PING\r\n")
            self._silent_checks += 1
            self._loop.call_later(_PING_S, self._check_silence)

    def _write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(data)
