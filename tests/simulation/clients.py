"""Drives one recording player: its socket, its requests and their repeats."""

import asyncio
from random import Random

import orjson

from cluster import refusals
from cluster.store.accounts import ledger, players
from cluster.store.db.database import StoreUnavailable
from cluster.store.db.idempotency import RequestKey
from cluster.store.rooms import history
from deploy.drills.checks.player import HttpRequest, Reconnect, RecordingPlayer, Send
from deploy.drills.checks.recording import AccountSnapshot
from engine.words import Refusal
from gateway.http.responses import json_response
from gateway.sockets import closes
from tests.simulation.sockets import Socket
from tests.simulation.world import GATEWAYS
from tests.support.setups import read_setup

_TICK_S = 0.1
_EVERYTHING = 10_000


class Client:
    def __init__(self, world, name, cards, invitations):
        self._world, self._loop, self._trace, self.name = world, world.loop, world.trace, name
        self._rng = rng = Random(world.rng.getrandbits(64))
        self._token, self._token_hash = f"token-{name}", players.hash_secret(f"token-{name}")
        self._timeout_s = rng.uniform(1.5, 5)
        self._back_at = self._reachable_at = 0
        self.player = RecordingPlayer(name, cards, rng, invitations)
        self.socket = None
        self.idle = False
        """It keeps its socket up, but does nothing new."""
        with world.server.transaction() as db:
            players.create(db, 0, name, name, cards, "welcome")
            players.add_token(db, 0, name, self._token_hash)
        self._loop.outside(rng.uniform(0, _TICK_S), self._tick)

    @property
    def connected(self):
        return self.socket is not None and self.player.welcomed and not self.socket.silent

    def go_away(self, away_s, politely=False):
        if self.socket is not None:
            self.socket.hang_up(politely)
            self.player.dropped(self._loop.time())
        self.socket, self._back_at = None, self._loop.time() + away_s

    def receive(self, socket, frame):
        if socket is self.socket:
            self._trace.note(f"{self.name} gets", frame)
            self.send(self.player.receive(self._loop.time(), frame))

    def lost(self, socket, code=None):
        if socket is self.socket:
            if code in (closes.REPLACED, closes.SHUT_OUT):
                self._trace.violate("progress", f"{self.name}'s only socket was closed for good, with code {code}")
            self.go_away(self._rng.uniform(0, 0.3), politely=code is not None)

    def read_account(self, db):
        """What the routes for `/me`, its statement and its matches answer."""
        me = players.signed_in(db, self._token_hash)
        matches = [
            orjson.loads(json_response(history.with_hands(db, history.own_match(db, self.name, match["id"]))).body)
            for _, match in history.matches(db, self.name, None, _EVERYTHING)
        ]
        statement = ledger.statement(db, self.name, None, _EVERYTHING)
        self.player.record.account = AccountSnapshot(
            {"cards": me.cards, "held": me.held, "room": me.room_code}, statement, matches
        )

    def _tick(self):
        now = self._loop.time()
        self._loop.outside(_TICK_S, self._tick)
        if self.socket is None:
            if now >= self._back_at and (gateway := self._pick_gateway()):
                self.connect(gateway)
            return
        if self.connected and self.socket.gateway.running:
            self._reachable_at = now
        elif now - self._reachable_at > self._timeout_s:
            self._trace.count("sockets given up on", self.name)
            self.go_away(0)
            return
        match None if self.idle else self.player.act(now):
            case Send(commands):
                self.send(commands)
            case Reconnect(away_s):
                self.go_away(away_s, politely=True)
            case HttpRequest() as request:
                self._loop.create_task(self._insist(request))

    def connect(self, gateway):
        self._reachable_at = now = self._loop.time()
        self._trace.note(f"{self.name} connects to {gateway.name}")
        self.socket = Socket(self, gateway, self.player.hello(now, self._token), self._rng.uniform(0.002, 0.03))

    def send(self, commands):
        for command in commands:
            self._trace.note(f"{self.name} sends", text := orjson.dumps(command))
            self.socket.say(text.decode())

    def _pick_gateway(self):
        gateway = self._world.parts.get(self._rng.choice(GATEWAYS))
        return gateway if gateway is not None and gateway.running else None

    async def _insist(self, request):
        """A try that the client has given up on goes on in its gateway, as a handler does."""
        while True:
            if gateway := self._pick_gateway():
                handler = gateway.spawn(self._handle(gateway.program, request))
                await asyncio.wait([handler], timeout=self._timeout_s)
                if handler.done() and handler.result()[0] != 503:
                    break
                self._trace.count("requests repeated", self.name)
            await asyncio.sleep(0.2)
        status, body = handler.result()
        self._trace.note(f"{self.name} is answered {request.key} {request.path} {status}", orjson.dumps(body))
        self.player.answered(self._loop.time(), status, body)

    async def _handle(self, gateway, request):
        key = RequestKey(f"{self.name} {request.key}", request.path)
        try:
            if request.setup is not None:
                return 200, await gateway.rooms.create(self.name, read_setup(request.setup), key)
            if request.verb == "rematch":
                return 200, await gateway.rooms.rematch(self.name, request.match, request.body["bots"], key)
            if request.verb == "kick":
                await gateway.rooms.kick(
                    self.name, request.code, request.body["seat"], request.body["player"], False, key
                )
                return 200, {}
            if request.verb == "disband":
                await gateway.rooms.disband(self.name, request.code, key)
                return 200, {}
            return 200, await gateway.rooms.join(self.name, request.code, key)
        except StoreUnavailable:
            return 503, {"error": refusals.unavailable().json()}
        except Refusal as refusal:
            return 503 if refusal.code in ("unavailable", "cluster_full") else 409, {"error": refusal.json()}
