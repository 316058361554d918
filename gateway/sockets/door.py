"""The socket's route: letting clients in, reading them, and noticing those that have gone silent."""

import asyncio
from collections import Counter

from aiohttp import WSMsgType, web

from cluster import refusals
from cluster.settings import Settings
from engine.room.commands import bad_frame
from engine.words import Refusal, Text
from gateway.sockets import closes
from gateway.sockets.hub import Hub
from gateway.sockets.intake import parse
from gateway.sockets.session import Session
from gateway.sockets.websocket import Response, WebSocketWire

HELLO_S = 5
_SIGN_IN_S = 30
_PING_AFTER = 0.4
"""The share of `socket_silence_s` after which a silent socket is pinged."""
_DRAIN_STEP_S = 0.05
_DRAINED_A_STEP = 20

_CLOSE_CODES = {
    "unauthorized": closes.SHUT_OUT,
    "banned": closes.SHUT_OUT,
    "unavailable": closes.TRY_LATER,
    "too_many_sockets": closes.TRY_LATER,
    "restarting": closes.RESTARTING,
}


class Door:
    def __init__(self, settings: Settings, hub: Hub) -> None:
        self._settings, self._hub = settings, hub
        self._clock = asyncio.get_running_loop().time
        self._by_address: Counter[str] = Counter()
        self.wires: dict[WebSocketWire, None] = {}
        self.draining = False

    async def serve(self, request: web.Request, address: str) -> web.StreamResponse:
        response = Response()
        if not response.can_prepare(request):
            raise Refusal("bad_request", Text("这个地址只接受 WebSocket", "This route takes a WebSocket"))
        await response.prepare(request)
        if request.transport is None:
            return response
        wire = response.wire = WebSocketWire(request.transport, self._clock())
        session = None
        self.wires[wire] = None
        self._by_address[address] += 1
        try:
            try:
                session = await self._sign_in(response, wire, address)
            except Refusal as why:
                wire.close(_CLOSE_CODES.get(why.code, closes.BROKE_A_RULE), why)
            await self._read(response, wire, session)
        finally:
            if session is not None:
                self._hub.sign_out(session)
            del self.wires[wire]
            self._by_address[address] -= 1
            if not self._by_address[address]:
                del self._by_address[address]
        return response

    def check_silence(self) -> None:
        """Only a ping that had its time counts against a socket: the silence may have been this gateway's own."""
        now, silence_s = self._clock(), self._settings.socket_silence_s
        ping_before = now - _PING_AFTER * silence_s
        for wire in [wire for wire in self.wires if wire.heard_at <= ping_before]:
            if wire.pinged_at <= wire.heard_at:
                wire.pinged_at = now
                wire.ping()
            elif now - wire.pinged_at >= (1 - _PING_AFTER) * silence_s:
                wire.drop()

    async def drain(self, over_s: float) -> None:
        """Close every socket, a few at a time, so that their clients do not all return elsewhere at once."""
        self.draining = True
        wires = list(self.wires)
        at_once = max(_DRAINED_A_STEP, -(-len(wires) // max(1, int(over_s / _DRAIN_STEP_S))))
        for start in range(0, len(wires), at_once):
            for wire in wires[start : start + at_once]:
                wire.close(closes.RESTARTING, _restarting())
            await asyncio.sleep(_DRAIN_STEP_S)

    async def _sign_in(self, response: Response, wire: WebSocketWire, address: str) -> Session | None:
        if self.draining:
            raise _restarting()
        if self._by_address[address] > self._settings.sockets_per_address:
            raise Refusal("too_many_sockets", Text("这个网络的连接太多", "This address has too many open sockets"))
        try:
            async with asyncio.timeout(HELLO_S):
                while (message := await response.receive()).type in (WSMsgType.PING, WSMsgType.PONG):
                    if message.type is WSMsgType.PING:
                        wire.pong(message.data)
        except TimeoutError:
            raise Refusal("hello_timeout", Text("没有及时发送 hello", f"Say `hello` within {HELLO_S} s")) from None
        if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            return None
        hello = parse(message.data)
        if not isinstance(hello, dict) or hello.get("t") != "hello":
            raise bad_frame("第一帧必须是 hello", 'The first frame must be {"t": "hello", "token": "..."}')
        token, was_in, client = (_text(hello.get(key)) for key in ("token", "room", "client"))
        if token is None:
            raise refusals.unauthorized()
        try:
            async with asyncio.timeout(_SIGN_IN_S):
                return await self._hub.sign_in(wire, address, token, was_in, client)
        except TimeoutError:
            raise refusals.unavailable() from None

    async def _read(self, response: Response, wire: WebSocketWire, session: Session | None) -> None:
        """Without a session, only until the client has answered our close."""
        hub = self._hub
        while True:
            message = await response.receive()
            kind, wire.heard_at = message.type, self._clock()
            if kind is WSMsgType.TEXT or kind is WSMsgType.BINARY:
                if session is not None and not wire.closing:
                    hub.receive(session, message.data)
            elif kind is WSMsgType.PING or kind is WSMsgType.PONG:
                if session is not None:
                    hub.count_noise(session)
                if kind is WSMsgType.PING:
                    wire.pong(message.data)
                elif session is not None and wire.is_confirmation(message.data):
                    hub.confirmed(session)
            else:
                if session is not None and kind is WSMsgType.CLOSE:
                    hub.confirmed(session)
                return


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _restarting() -> Refusal:
    return Refusal("restarting", Text("服务器正在重启，马上重连", "This gateway is stopping; connect again"))
