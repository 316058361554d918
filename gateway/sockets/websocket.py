"""A player's socket: aiohttp's WebSocket, with bounds on what a slow or flooding client can cost."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from typing import Protocol

from aiohttp import WebSocketError, WSMessage, WSMsgType, web

from engine.room.frames import error_frame
from engine.words import Refusal, Text
from gateway.limits import RateLimited
from gateway.sockets import closes
from gateway.sockets.deflate import Deflater
from gateway.sockets.intake import MOST_FRAME_BYTES, frame_too_large
from gateway.tcp.tap import READ_BYTES, tap_of

_MOST_MESSAGE_BYTES = 8 * MOST_FRAME_BYTES
"""A message that is only somewhat too large is still read, so that its refusal can name its id."""
_MOST_UNHANDLED_BYTES = 4 * _MOST_MESSAGE_BYTES
"""Bytes that have arrived and have not come out as messages. They are waiting, or were only fragments' headers."""
_LONGEST_HEADER_BYTES = 14
_FLOOD_COST_S = 0.05
"""For what a flood costs beyond its reads: the messages that are thrown away, and the hello with which it returns."""
_MOST_UNREAD_BYTES = 256 * 1024
"""Bytes for the client that the kernel has no room for."""
_MESSAGES_PER_TURN = 16
_MESSAGE_COST_S, _COST_S_PER_BYTE = 20e-6, 20e-9
"""About what handling a message takes, which is charged to its address."""
_CLOSING_S = 1


class Listener(Protocol):
    def message(self, frame: str | bytes) -> None: ...

    def control(self, confirms: bool) -> None:
        """A ping, a pong or a close. With `confirms`, the client has read all that came before the last `confirm`."""


class _Response(web.WebSocketResponse):
    serve: Callable[[], Awaitable[None]]

    async def write_eof(self) -> None:  # type: ignore[override]
        """aiohttp awaits this once the handler has returned.

        Inside the handler, each socket would keep the coroutines of all middlewares, and each message resume them.
        """
        serve = self.serve
        del self.serve  # It refers to the wire, and a cycle would keep a closed socket until a full collection.
        await serve()

    async def close(self, *, code: int = closes.NORMAL, message: bytes = b"", drain: bool = True) -> bool:
        """Leaves closing to the wire.

        On a broken frame, aiohttp calls this before it reports the error. Its own version would leave no place for
        our error frame, and would reset a client that is still sending before that client has read the close code.
        """
        return False


class WebSocketWire:
    """The `Wire` of a real client. It runs in the task that aiohttp gives the request, and starts no other."""

    def __init__(self, request: web.BaseRequest, address: str) -> None:
        """Raises `Refusal` if the request is not a WebSocket handshake."""
        self._response = _Response(
            autoclose=False,
            autoping=False,
            compress=False,
            max_msg_size=_MOST_MESSAGE_BYTES + 1,  # aiohttp refuses a message of exactly this size.
            writer_limit=sys.maxsize,  # Never wait for the client to read: `_write` drops one that is too slow.
        )
        if not self._response.can_prepare(request):
            raise Refusal("bad_request", Text("这个地址只接受 WebSocket", "This route takes a WebSocket"))
        tap = tap_of(request.transport)
        tap.place.charge_to(address)
        self._transport, self._loop = tap.transport, asyncio.get_running_loop()
        self._pace = tap.place.pace
        self._unhandled_bytes = self._bytes_since_close = self._confirmations = 0
        self._holding = self._closing = self._lost = self._ponged_since_confirm = False
        self._drop_timer: asyncio.TimerHandle | None = None
        self._woken: asyncio.Future[None] | None = None
        self._deflater: Deflater | None = None
        self.heard_at, self.pinged_at = self._loop.time(), 0.0
        tap.observer = self

    async def open(self, request: web.BaseRequest, serve: Callable[[], Awaitable[None]]) -> web.StreamResponse:
        """Shakes hands. The request's handler must return the response, and `serve` is then awaited."""
        await self._response.prepare(request)
        self._response.headers.clear()
        self._response.serve = serve
        return self._response

    async def read(self, listener: Listener) -> None:
        """Hands each message to the listener. Returns once the connection has ended."""
        handled = 0
        while True:
            message = await self._response.receive()
            if message.type is WSMsgType.TEXT and len(message.data) > READ_BYTES:
                # The read that completes a large message is cheap, so its own turn says nothing about this work.
                await self._pace.take_turn(len(message.data) * _COST_S_PER_BYTE)
            if not self._handle(message, listener):
                break
            handled += 1
            if handled % _MESSAGES_PER_TURN == 0:
                # `receive` does not yield while it has a backlog, and the other sockets need their turn.
                await asyncio.sleep(0)
            while self._holding and not self._lost:
                await self._wait()
            if self._holding:
                return  # The connection ended first, so the held messages are never handled.
        while not self._lost:
            await self._wait()

    def send(self, frame: bytes) -> None:
        if self._deflater is None or (packed := self._deflater.deflated(frame)) is None:
            self._write(WSMsgType.TEXT, frame)
        else:
            self._write(WSMsgType.BINARY, packed)

    def start_deflating(self) -> None:
        self._deflater = Deflater()

    def ping(self) -> None:
        self._write(WSMsgType.PING, b"%d" % self._confirmations)

    def confirm(self) -> None:
        self._confirmations += 1
        self._ponged_since_confirm = False
        self.ping()

    def close(self, code: int, why: Refusal) -> None:
        self.send(error_frame(why))
        self._send_close(code, why.code)

    def close_for_flooding(self) -> None:
        if not self._closing:
            self._pace.charge(_FLOOD_COST_S)
        self.close(closes.BROKE_A_RULE, RateLimited(Text("发送", "frames"), _CLOSING_S))

    def drop(self) -> None:
        """Ends the connection at once, with no close frame."""
        self._closing = True
        if not self._lost:
            self._transport.abort()
            self.connection_lost()

    def hold(self) -> None:
        """Further messages wait in aiohttp's queue until `release`."""
        self._holding = True

    def release(self) -> None:
        self._holding = False
        self._wake()

    def _handle(self, message: WSMessage, listener: Listener) -> bool:
        """Returns whether more messages may follow."""
        kind, data = message.type, message.data
        if kind is WSMsgType.TEXT or kind is WSMsgType.BINARY:
            if not self._closing:
                self._count_handled(data.encode() if kind is WSMsgType.TEXT else data)
                listener.message(data)
            return True
        if kind is WSMsgType.PING or kind is WSMsgType.PONG:
            if not self._closing:
                self._count_handled(data)
                self._handle_ping_or_pong(kind, data, listener)
            return True
        if kind is WSMsgType.CLOSE:
            # A close alone proves nothing: it may have crossed our last frame on the way.
            listener.control(self._ponged_since_confirm)
            self._send_close(closes.NORMAL)
            self._transport.close()
        elif isinstance(data, WebSocketError):
            self.close(data.code, _refusal_for(data))
        else:
            self.drop()
        return False

    def _handle_ping_or_pong(self, kind: WSMsgType, payload: bytes, listener: Listener) -> None:
        if kind is WSMsgType.PING:
            listener.control(False)
            self._write(WSMsgType.PONG, payload)
        else:
            self._ponged_since_confirm = True
            listener.control(payload == b"%d" % self._confirmations)

    def admit(self, size: int) -> bool:
        """aiohttp limits only a message's payload, so it would read empty fragments for ever. This counts them."""
        if self._closing:
            # All that is still of use is the client's own close.
            self._bytes_since_close += size
            return self._bytes_since_close <= READ_BYTES
        if self._holding:
            # The client's pongs are held too, so its bytes are the only sign of life.
            self.heard_at = self._loop.time()
        self._unhandled_bytes += size
        if self._unhandled_bytes > _MOST_UNHANDLED_BYTES:
            self.close_for_flooding()
        return not self._closing

    def _count_handled(self, payload: bytes) -> None:
        self.heard_at = self._loop.time()
        self._pace.charge(_MESSAGE_COST_S)
        self._unhandled_bytes = max(0, self._unhandled_bytes - len(payload) - _LONGEST_HEADER_BYTES)

    def _send_close(self, code: int, reason: str = "") -> None:
        """The client then has `_CLOSING_S` to read what is left and to answer."""
        if not self._closing:
            self._write(WSMsgType.CLOSE, code.to_bytes(2) + reason.encode())
            self._closing = True
            self.release()
            self._drop_timer = self._loop.call_later(_CLOSING_S, self.drop)

    def _write(self, kind: WSMsgType, payload: bytes) -> None:
        if self._closing or self._transport.is_closing():
            return
        if self._transport.get_write_buffer_size() > _MOST_UNREAD_BYTES:
            self.drop()
            return
        # With no compression and no `writer_limit`, `send_frame` has nothing to wait for and ends in its first step.
        # Taking that step here keeps frames in order without a queue or a task.
        try:
            self._response.send_frame(payload, kind).send(None)
        except StopIteration:
            return
        raise RuntimeError("aiohttp's send_frame waited, though it was set up not to")

    def connection_lost(self) -> None:
        self._lost = True
        if self._drop_timer is not None:
            self._drop_timer.cancel()  # It would keep a flood's unread messages, for the garbage collector to walk.
        self._wake()

    async def _wait(self) -> None:
        self._woken = self._loop.create_future()
        await self._woken

    def _wake(self) -> None:
        if self._woken is not None and not self._woken.done():
            self._woken.set_result(None)


def _refusal_for(error: WebSocketError) -> Refusal:
    if error.code == closes.TOO_LARGE:
        return frame_too_large()
    return Refusal("bad_frame", Text("WebSocket 帧格式不正确", f"The frame breaks RFC 6455: {error}"))
