"""Drives one recording player: its socket, its requests and their repeats."""

import asyncio
from random import Random

import orjson

from cluster.store.accounts import players
from deploy.drills.checks.board import Board
from deploy.drills.checks.player import Reconnect, RecordingPlayer, Send
from deploy.drills.checks.recording import Outage, fetch_account
from deploy.drills.checks.requests import HttpRequest
from gateway.sockets import closes
from tests.simulation import api
from tests.simulation.sockets import Socket
from tests.simulation.world import GATEWAYS

_TICK_S = 0.1
_HALL_FOLLOWED_S = 4


class Client:
    def __init__(self, world, name, cards, board=None, manages=False):
        self._world, self._loop, self._trace, self.name = world, world.loop, world.trace, name
        self._rng = rng = Random(world.rng.getrandbits(64))
        self._token = f"token-{name}"
        self.timeout_s = rng.uniform(1.5, 5)
        self._back_at = self._reachable_at = self._settled_at = 0
        self.player = RecordingPlayer(name, cards, rng, board or Board(), manages)
        self.socket = self._cut_off_at = None
        self.idle = False
        """It keeps its socket up, but does nothing new."""
        with world.server.transaction() as db:
            players.create(db, world.now(), name, name, cards, "welcome")
            players.add_token(db, 0, name, players.hash_secret(self._token))
        self._loop.outside(rng.uniform(0, _TICK_S), self._tick)

    @property
    def connected(self):
        return self.socket is not None and self.player.welcomed and not self.socket.silent

    def go_away(self, away_s, politely=False):
        if self.socket is not None:
            self.socket.hang_up(politely)
            self.player.dropped(self._world.now())
        self.socket, self._back_at = None, self._loop.time() + away_s

    def receive(self, socket, frame):
        if socket is self.socket:
            self._trace.note(f"{self.name} gets", frame)
            self.send(self.player.receive(self._world.now(), frame))

    def lost(self, socket, code=None):
        if socket is self.socket:
            if code in (closes.REPLACED, closes.SHUT_OUT):
                self._trace.violate("progress", f"{self.name}'s only socket was closed for good, with code {code}")
            self.go_away(self._rng.uniform(0, 0.3), politely=code is not None)

    async def read_account(self):
        async def get(path):
            status, body = await self.call(path)
            assert status == 200, body
            return body

        account = self.player.record.account = await fetch_account(get, self._world.now())
        # A hello that it gave up on in the storm may cost it its socket even now, and with that its hall.
        while account.club and self.player.onlooker.hall is None and not self._is_settled():  # noqa: ASYNC110
            await asyncio.sleep(_TICK_S)
        account.hall = self.player.onlooker.hall

    async def call(self, path, key=None, body=None):
        """Until the answer is final. A try that the client has given up on goes on in its gateway."""
        while True:
            if gateway := self._pick_gateway():
                handler = self.try_at(gateway, path, key, body)
                await asyncio.wait([handler], timeout=self.timeout_s)
                if handler.done() and handler.result()[0] not in (429, 503):
                    return handler.result()
                self._trace.count("requests repeated", self.name)
            await asyncio.sleep(0.2)

    def try_at(self, gateway, path, key=None, body=None):
        return gateway.spawn(api.call(gateway.program, self._token, path, key, body))

    def _is_settled(self):
        return self.connected and self._loop.time() > self._settled_at

    def _tick(self):
        now = self._loop.time()
        self._loop.outside(_TICK_S, self._tick)
        self._note_outage()
        if self.socket is None:
            if now >= self._back_at and (gateway := self._pick_gateway()):
                self.connect(gateway)
            return
        if self.connected and self.socket.gateway.running:
            self._reachable_at = now
        elif now - self._reachable_at > self.timeout_s:
            self._trace.count("sockets given up on", self.name)
            self.go_away(0)
            return
        match (self.player.follow_hall if self.idle else self.player.act)(self._world.now()):
            case Send(commands):
                self.send(commands)
            case Reconnect(away_s):
                self.go_away(away_s, politely=True)
            case HttpRequest() as request:
                self._loop.create_task(self._insist(request))

    def connect(self, gateway):
        self._reachable_at, now = self._loop.time(), self._world.now()
        self._settled_at = self._loop.time() + _HALL_FOLLOWED_S
        self._trace.note(f"{self.name} connects to {gateway.name}")
        self.socket = Socket(self, gateway, self.player.hello(now, self._token), self._rng.uniform(0.002, 0.03))

    def send(self, commands):
        for command in commands:
            self._trace.note(f"{self.name} sends", text := orjson.dumps(command))
            self.socket.say(text.decode())

    def _pick_gateway(self):
        gateway = self._world.parts.get(self._rng.choice(GATEWAYS))
        return gateway if gateway is not None and gateway.running else None

    def _note_outage(self):
        """Not while messages are delayed, since a late heartbeat hides an outage from the rooms."""
        world, gateway, outages = self._world, self.socket and self.socket.gateway, self.player.record.outages
        if not gateway or (gateway.running and gateway.bus.connected) or world.network.fault_rate:
            self._cut_off_at = None
        elif self._cut_off_at is None:
            self._cut_off_at = world.now()
            outages.append(Outage(world.now(), world.now()))
        else:
            outages[-1] = Outage(self._cut_off_at, world.now())

    async def _insist(self, request):
        status, body = await self.call(request.path, request.key, request.body)
        self._trace.note(f"{self.name} is answered {request.key} {request.path} {status}", orjson.dumps(body))
        self._trace.counts[f"{request.verb}: {'granted' if status == 200 else body['error']['code']}"] += 1
        self.player.answered(self._world.now(), status, body)
