"""A WebSocket as a `Wire`. Frames go straight to the transport, so no client can hold up another."""

import asyncio
from struct import pack

from aiohttp import web

from engine.room.frames import error_frame
from engine.words import Refusal
from gateway.sockets import closes
from gateway.sockets.intake import MOST_FRAME_BYTES, frame_too_large

_MOST_UNREAD_BYTES = 256 * 1024
_CLOSING_S = 1
_TEXT, _CLOSE, _PING, _PONG = 0x81, 0x88, 0x89, 0x8A


class WebSocketWire:
    __slots__ = ("_confirmations", "_transport", "closing", "heard_at", "pinged_at")

    def __init__(self, transport: asyncio.Transport, now: float) -> None:
        self._transport = transport
        self._confirmations = 0
        self.closing = False
        self.heard_at = now
        self.pinged_at = 0.0

    def send(self, frame: bytes) -> None:
        self._write(_TEXT, frame)

    def confirm(self) -> None:
        self._confirmations += 1
        self.ping()

    def ping(self) -> None:
        self._write(_PING, b"%d" % self._confirmations)

    def pong(self, payload: bytes) -> None:
        self._write(_PONG, payload)

    def is_confirmation(self, pong_payload: bytes) -> bool:
        return pong_payload == b"%d" % self._confirmations

    def close(self, code: int, why: Refusal) -> None:
        if not self.closing:
            self.send(error_frame(why))
            self._write(_CLOSE, pack("!H", code) + why.code.encode())
            self.closing = True
            asyncio.get_running_loop().call_later(_CLOSING_S, self.drop)

    def drop(self) -> None:
        self.closing = True
        self._transport.abort()

    def _write(self, opcode: int, payload: bytes) -> None:
        transport, size = self._transport, len(payload)
        if self.closing or transport.is_closing():
            return
        if transport.get_write_buffer_size() > _MOST_UNREAD_BYTES:
            self.drop()
        elif size < 126:
            transport.write(pack("!BB", opcode, size) + payload)
        elif size < 2**16:
            transport.write(pack("!BBH", opcode, 126, size) + payload)
        else:
            transport.write(pack("!BBQ", opcode, 127, size) + payload)


class Response(web.WebSocketResponse):
    """aiohttp reads the frames. One that is somewhat too large is read too, so that its refusal can name its id."""

    wire: WebSocketWire | None = None

    def __init__(self) -> None:
        super().__init__(timeout=_CLOSING_S, autoping=False, compress=False, max_msg_size=8 * MOST_FRAME_BYTES)

    async def close(self, *, code: int = 1000, message: bytes = b"", drain: bool = False) -> bool:
        if self.wire is not None:
            if code == closes.TOO_LARGE:
                self.wire.send(error_frame(frame_too_large()))
            if self.wire.closing and self.close_code is not None:
                # The client has answered our close frame, and a second one is a protocol error to browsers.
                self.wire.drop()
            self.wire.closing = True
        return await super().close(code=code, message=message, drain=False)
