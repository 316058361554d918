"""Just enough of a WebSocket client. A library's client uses as much CPU per frame as the server under test."""

import asyncio
import socket
from collections.abc import Callable
from struct import pack
from typing import cast

from yarl import URL

from gateway.sockets.deflate import Inflater

_TEXT, _BINARY, _CLOSE, _PING, _PONG = 0x1, 0x2, 0x8, 0x9, 0xA
_UPGRADE = (
    "GET /api/v1/socket HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: cGFpemh1byBsb2FkIHJ1bg==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
_IP_BIND_ADDRESS_NO_PORT = 24


async def connect_from(source: str, url: URL) -> socket.socket:
    """Each source address has ports of its own, provided that the port is chosen by the connect and not the bind."""
    connection = socket.socket()
    try:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_IP, _IP_BIND_ADDRESS_NO_PORT, 1)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.bind((source, 0))
        await asyncio.get_running_loop().sock_connect(connection, (url.host, url.port))
    except BaseException:
        connection.close()
        raise
    return connection


class BareSocket(asyncio.Protocol):
    def __init__(self, url: URL, hello: bytes, on_frame: Callable[[bytes], None], on_lost: Callable[[str], None]):
        self._host, self._hello, self._on_frame = url.authority, hello, on_frame
        self._on_lost: Callable[[str], None] | None = on_lost
        self._unread = b""
        self._upgraded = False
        self._inflater = Inflater()

    def send(self, payload: bytes, opcode: int = _TEXT) -> None:
        """Uses a mask of zeros, which leaves the payload as it is."""
        size = len(payload)
        if size < 126:
            head = pack("!BBI", 0x80 | opcode, 0x80 | size, 0)
        else:
            head = pack("!BBHI", 0x80 | opcode, 0x80 | 126, size, 0)
        # Before the upgrade it would overtake the hello. The caller sends it again on the welcome.
        if self._upgraded and not self._transport.is_closing():
            self._transport.write(head + payload)

    def drop(self) -> None:
        """Closes the connection without a close frame, and without calling `on_lost`."""
        self._on_lost = None
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(_UPGRADE.format(host=self._host).encode())

    def connection_lost(self, exc: Exception | None) -> None:
        self._lose("socket_lost")

    def data_received(self, data: bytes) -> None:
        if self._unread:
            data = self._unread + data
        start = 0 if self._upgraded else self._read_upgrade(data)
        while self._upgraded and len(data) - start >= 2:
            size, body = data[start + 1], start + 2
            if size >= 126:
                body += 2 if size == 126 else 8
                size = int.from_bytes(data[start + 2 : body])
            if body + size > len(data):
                break
            opcode, payload, start = data[start] & 0xF, data[body : body + size], body + size
            if opcode == _TEXT:
                self._on_frame(payload)
            elif opcode == _BINARY:
                self._on_frame(self._inflater.inflated(payload))
            elif opcode == _PING:
                self.send(payload, _PONG)
            elif opcode == _CLOSE:
                self._lose("socket_closed")
        self._unread = data[start:]

    def _read_upgrade(self, data: bytes) -> int:
        head, found, _ = data.partition(b"\r\n\r\n")
        if not found:
            return 0
        if head[9:12] == b"101":
            self._upgraded = True
            self.send(self._hello)
        else:
            self._lose(f"socket_refused_{head[9:12].decode(errors='replace')}")
        return len(head) + len(found)

    def _lose(self, why: str) -> None:
        on_lost = self._on_lost
        self.drop()
        if on_lost is not None:
            on_lost(why)
