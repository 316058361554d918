"""The server's side of RFC 6455, on a connection that aiohttp has accepted.

aiohttp's own WebSocket keeps a request and two tasks for each socket, and wakes one of them for each frame, which
would double the memory of a room. Here a frame is handled as it is read, and no write waits for a client.
"""

import asyncio
from base64 import b64encode
from hashlib import sha1
from struct import pack
from typing import Protocol

from aiohttp import web

from engine.room.frames import error_frame
from engine.words import Refusal, Text
from gateway.sockets import closes
from gateway.sockets.intake import MOST_FRAME_BYTES, frame_too_large

_MOST_MESSAGE_BYTES = 8 * MOST_FRAME_BYTES
"""A frame that is only somewhat too large is read, so that its refusal can name its id."""
_MOST_UNREAD_BYTES = 256 * 1024
_CLOSING_S = 1
_CONTINUATION, _TEXT, _BINARY, _CLOSE, _PING, _PONG = 0x0, 0x1, 0x2, 0x8, 0x9, 0xA
_FINAL, _RESERVED, _MASKED = 0x80, 0x70, 0x80
_ACCEPT_SALT = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_SWITCHING = (
    b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Accept: %b\r\n\r\n"
)


class Listener(Protocol):
    def message(self, frame: str | bytes) -> None: ...

    def control(self, confirms: bool) -> None:
        """A ping, a pong or a close. With `confirms`, the client has read all that came before the last `confirm`."""

    def lost(self) -> None: ...


class WebSocketWire(asyncio.Protocol):
    __slots__ = (
        "_clock",
        "_confirmations",
        "_fragments",
        "_holding",
        "_reading",
        "_transport",
        "_unparsed",
        "closing",
        "heard_at",
        "listener",
        "pinged_at",
    )

    def __init__(self, request: web.BaseRequest, transport: asyncio.Transport) -> None:
        """Answers the handshake, which aiohttp has checked, and takes the connection from it."""
        self._transport, self._clock = transport, asyncio.get_running_loop().time
        self._unparsed = bytearray()
        self._fragments: tuple[int, bytearray] | None = None
        self._confirmations = 0
        self._holding = self._reading = self.closing = False
        self.heard_at, self.pinged_at = self._clock(), 0.0
        self.listener: Listener | None = None
        key = request.headers["Sec-WebSocket-Key"].encode(errors="replace")
        transport.write(_SWITCHING % b64encode(sha1(key + _ACCEPT_SALT, usedforsecurity=False).digest()))
        transport.set_protocol(self)
        # To aiohttp the client has gone, and it lets go of all that it kept for it.
        request.protocol.transport = None
        request.protocol.connection_lost(None)

    def send(self, frame: bytes) -> None:
        self._write(_TEXT, frame)

    def confirm(self) -> None:
        self._confirmations += 1
        self._reading = False
        self.ping()

    def ping(self) -> None:
        self._write(_PING, b"%d" % self._confirmations)

    def close(self, code: int, why: Refusal) -> None:
        self.send(error_frame(why))
        self._send_close(pack("!H", code) + why.code.encode())

    def drop(self) -> None:
        self.closing = True
        self._transport.abort()

    def hold(self) -> None:
        """Further frames wait until `go_on`."""
        self._holding = True

    def go_on(self) -> None:
        self._holding = False
        self.data_received(b"")

    def data_received(self, data: bytes) -> None:
        self.heard_at = self._clock()
        if not self._unparsed:
            self._unparsed += data[self._parse(data) :]
            return
        self._unparsed += data
        del self._unparsed[: self._parse(self._unparsed)]
        if len(self._unparsed) > 4 * _MOST_MESSAGE_BYTES:
            self.drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closing = True
        listener, self.listener = self.listener, None
        if listener is not None:
            listener.lost()

    def _parse(self, data: bytes | bytearray) -> int:
        """Handles each whole frame, and returns how many bytes are done with."""
        start, end = 0, len(data)
        while end - start >= 2 and not self._holding:
            first, size, body = data[start], data[start + 1] ^ _MASKED, start + 6
            if first & _RESERVED or size & _MASKED:
                self.close(closes.PROTOCOL_ERROR, _broken("A client's frame is masked, and has no reserved bit set"))
                return end
            if size >= 126:
                body += 2 if size == 126 else 8
                if body > end:
                    break
                size = int.from_bytes(data[start + 2 : body - 4])
            if size + (len(self._fragments[1]) if self._fragments else 0) > _MOST_MESSAGE_BYTES:
                self.close(closes.TOO_LARGE, frame_too_large())
                return end
            if body + size > end:
                break
            mask, start = data[body - 4 : body] * (size // 4 + 1), body + size
            payload = (int.from_bytes(data[body:start]) ^ int.from_bytes(mask[:size])).to_bytes(size)
            self._take(first & 0xF, bool(first & _FINAL), payload)
        return start

    def _take(self, opcode: int, final: bool, payload: bytes) -> None:
        if (listener := self.listener) is None or (self.closing and opcode != _CLOSE):
            return
        if opcode in (_TEXT, _BINARY) and self._fragments is None:
            if final:
                self._deliver(listener, opcode, payload)
            else:
                self._fragments = (opcode, bytearray(payload))
        elif opcode == _CONTINUATION and self._fragments is not None:
            first_opcode, so_far = self._fragments
            so_far += payload
            if final:
                self._fragments = None
                self._deliver(listener, first_opcode, bytes(so_far))
        elif opcode in (_CLOSE, _PING, _PONG) and final and len(payload) < 126:
            # A close alone proves nothing: it may have crossed our last frame on the way.
            self._reading = self._reading or opcode == _PONG
            answered = opcode == _PONG and payload == b"%d" % self._confirmations
            listener.control(answered or (opcode == _CLOSE and self._reading))
            if opcode == _PING:
                self._write(_PONG, payload)
            elif opcode == _CLOSE:
                self._send_close(pack("!H", closes.NORMAL))
                self._transport.close()
        else:
            self.close(closes.PROTOCOL_ERROR, _broken("A frame's opcode is unknown, or out of place"))

    def _deliver(self, listener: Listener, opcode: int, payload: bytes) -> None:
        try:
            message = payload.decode() if opcode == _TEXT else payload
        except UnicodeDecodeError:
            self.close(closes.NOT_UTF8, _broken("A text frame must be UTF-8"))
        else:
            listener.message(message)

    def _send_close(self, payload: bytes) -> None:
        if not self.closing:
            self._write(_CLOSE, payload)
            self.closing, self._holding = True, False
            asyncio.get_running_loop().call_later(_CLOSING_S, self.drop)

    def _write(self, opcode: int, payload: bytes) -> None:
        transport, size = self._transport, len(payload)
        if self.closing or transport.is_closing():
            return
        if transport.get_write_buffer_size() > _MOST_UNREAD_BYTES:
            self.drop()
        elif size < 126:
            transport.write(pack("!BB", _FINAL | opcode, size) + payload)
        elif size < 2**16:
            transport.write(pack("!BBH", _FINAL | opcode, 126, size) + payload)
        else:
            transport.write(pack("!BBQ", _FINAL | opcode, 127, size) + payload)


def _broken(english: str) -> Refusal:
    return Refusal("bad_frame", Text("WebSocket 帧格式不正确", english))
