"""One socket, from its `hello` until it is lost."""

import asyncio

from cluster import refusals
from cluster.runtime.tasks import Tasks
from engine.room.client_frames import bad_frame
from engine.words import Refusal, Text
from gateway.sockets import closes
from gateway.sockets.hub import Hub
from gateway.sockets.intake import parse
from gateway.sockets.session import Session
from gateway.sockets.websocket import WebSocketWire

_HELLO_S = 5
_SIGN_IN_S = 30
_MOST_CONTROLS_BEFORE_HELLO = 100
"""Pings and pongs count against their player's rate limit. Before the `hello` there is no player, so this applies."""

_CLOSE_CODES = {"unauthorized": closes.SHUT_OUT, "banned": closes.SHUT_OUT, "unavailable": closes.TRY_LATER}


class ClientConnection:
    """The wire's listener. It signs the client in with the first frame, and passes later frames to the hub."""

    def __init__(self, wire: WebSocketWire, address: str, hub: Hub, tasks: Tasks) -> None:
        self._wire, self._address, self._hub, self._tasks = wire, address, hub, tasks
        self._lost = False
        self._controls_before_hello = 0
        self._session: Session | None = None
        self._hello_timer: asyncio.TimerHandle | None = asyncio.get_running_loop().call_later(_HELLO_S, self._time_out)

    def message(self, frame: str | bytes) -> None:
        if self._session is not None:
            self._hub.receive(self._session, frame)
        else:
            self._cancel_hello_timer()
            self._wire.hold()
            self._tasks.spawn(self._sign_in(parse(frame)))

    def control(self, confirms: bool) -> None:
        if self._session is not None:
            self._hub.count_noise(self._session)
            if confirms:
                self._hub.confirmed(self._session)
        else:
            self._controls_before_hello += 1
            if self._controls_before_hello > _MOST_CONTROLS_BEFORE_HELLO:
                self._wire.close_for_flooding()

    def lost(self) -> None:
        self._lost = True
        self._cancel_hello_timer()
        if self._session is not None:
            self._hub.sign_out(self._session)

    async def _sign_in(self, hello: object) -> None:
        try:
            self._session = await self._session_for(hello)
        except Refusal as why:
            self._wire.close(_CLOSE_CODES.get(why.code, closes.BROKE_A_RULE), why)
            return
        if self._lost:
            self._hub.sign_out(self._session)
        else:
            self._wire.release()

    async def _session_for(self, hello: object) -> Session:
        if not isinstance(hello, dict) or hello.get("t") != "hello":
            raise bad_frame("第一帧必须是 hello", 'The first frame must be {"t": "hello", "token": "..."}')
        token, was_in, client = (_text(hello.get(key)) for key in ("token", "room", "client"))
        if token is None:
            raise refusals.unauthorized()
        if hello.get("deflate") is True:
            self._wire.start_deflating()
        try:
            async with asyncio.timeout(_SIGN_IN_S):
                return await self._hub.sign_in(self._wire, self._address, token, was_in, client)
        except TimeoutError:
            raise refusals.unavailable() from None

    def _cancel_hello_timer(self) -> None:
        if self._hello_timer is not None:
            self._hello_timer.cancel()
        self._hello_timer = None

    def _time_out(self) -> None:
        why = Refusal("hello_timeout", Text("没有及时发送 hello", f"Say `hello` within {_HELLO_S} s"))
        self._wire.close(closes.BROKE_A_RULE, why)


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
