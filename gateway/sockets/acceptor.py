"""The socket's route: accepts clients, and closes all of them at a stop."""

import asyncio
from collections import Counter
from functools import partial

from aiohttp import web

from cluster.runtime.tasks import Tasks
from cluster.settings import Settings
from engine.words import Refusal, Text
from gateway.sockets import closes
from gateway.sockets.connection import ClientConnection
from gateway.sockets.hub import Hub
from gateway.sockets.websocket import WebSocketWire
from gateway.tcp.connections import Connections

_DRAIN_STEP_S = 0.05
_LEAST_CLOSED_PER_STEP = 20


class Acceptor:
    def __init__(self, settings: Settings, hub: Hub, tasks: Tasks) -> None:
        self._settings, self._hub, self._tasks = settings, hub, tasks
        self._by_address: Counter[str] = Counter()
        self.wires: dict[WebSocketWire, str] = {}
        """Every open socket, with its address."""
        self.connections = Connections(settings)
        self.draining = False

    async def serve(self, request: web.Request, address: str) -> web.StreamResponse:
        """The response serves the socket until its connection ends. Raises `Refusal` if this is no handshake."""
        wire = WebSocketWire(request, address)
        return await wire.open(request, partial(self._serve, wire, address))

    async def drain(self, over_s: float) -> None:
        """Close every socket, a few at a time, so that their clients do not all return elsewhere at once."""
        self.draining = True
        wires = list(self.wires)
        at_once = max(_LEAST_CLOSED_PER_STEP, -(-len(wires) // max(1, int(over_s / _DRAIN_STEP_S))))
        for start in range(0, len(wires), at_once):
            for wire in wires[start : start + at_once]:
                wire.close(closes.RESTARTING, _restarting())
            await asyncio.sleep(_DRAIN_STEP_S)

    async def _serve(self, wire: WebSocketWire, address: str) -> None:
        connection = ClientConnection(wire, address, self._hub, self._tasks)
        self.wires[wire] = address
        self._by_address[address] += 1
        try:
            if self.draining:
                wire.close(closes.RESTARTING, _restarting())
            elif self._by_address[address] > self._settings.sockets_per_address:
                wire.close(closes.TRY_LATER, _too_many_sockets())
            await wire.read(connection)
        finally:
            wire.drop()
            self._forget(wire)
            connection.lost()

    def _forget(self, wire: WebSocketWire) -> None:
        address = self.wires.pop(wire)
        self._by_address[address] -= 1
        if not self._by_address[address]:
            del self._by_address[address]


def _restarting() -> Refusal:
    return Refusal("restarting", Text("服务器正在重启，马上重连", "This gateway is stopping; connect again"))


def _too_many_sockets() -> Refusal:
    return Refusal("too_many_sockets", Text("这个网络的连接太多", "This address has too many open sockets"))
