"""The supervisor with real room actors and a real store, on virtual time, where any link can be made to fail."""

import asyncio
import logging
import random
from collections import Counter, defaultdict

from sqlalchemy import event

from actors.fleet.local_fleet import LocalFleet
from actors.supervisors.shards import ShardSupervisor
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.heartbeats import SupervisorHeartbeat
from cluster.messages.shard import ApplyCommand, CreateRoom
from cluster.settings import Settings
from cluster.store.accounts import players
from cluster.store.db.database import Database, StoreUnavailable
from cluster.store.db.idempotency import RequestKey
from cluster.store.db.migrate import migrate
from cluster.store.operators.timeline import recent_events
from cluster.store.rooms.shards import list_shards
from cluster.wiring import Wiring
from engine.registry import GAMES
from engine.room.commands import End
from engine.words import Refusal
from tests.support.setups import read_setup

START_S = 1.5


class Process:
    """One process's bus, store and CPU clock."""

    def __init__(self, rig):
        self.rig = rig
        self.connected = self.reaches_store = True
        self.cores_used = self._cpu_s = 0
        self._cpu_read_at = rig.loop.time()

    def cpu_clock(self):
        now = self.rig.loop.time()
        self._cpu_s += self.cores_used * (now - self._cpu_read_at)
        self._cpu_read_at = now
        return self._cpu_s

    def publish(self, subject, payload):
        rig = self.rig
        for process, receive in list(rig.listeners[subject]) if self.connected else ():
            for _ in range(0 if rig.fails() else 2 if rig.fails() else 1):
                delay_s = rig.rng.uniform(0, 3) if rig.fails() else 0.001
                rig.loop.call_later(delay_s, process.deliver, subject, receive, payload)

    def deliver(self, subject, receive, payload):
        if self.connected and (self, receive) in self.rig.listeners[subject]:
            receive(payload)

    def subscribe(self, subject, receive):
        self.rig.listeners[subject].append((self, receive))
        return lambda: self.rig.listeners[subject].remove((self, receive))

    def on_reconnect(self, callback):
        """A cut here is the kind that the client never notices."""

    async def read(self, work, *args, **kwargs):
        return await self._transact(self.rig.database.reading, work, args, kwargs)

    async def write(self, work, *args, **kwargs):
        return await self._transact(self.rig.database.writing, work, args, kwargs)

    async def _transact(self, transaction, work, args, kwargs):
        await asyncio.sleep(0.002)
        if not (self.reaches_store and self.rig.store_is_up) or self.rig.fails():
            raise StoreUnavailable("away")
        with transaction() as db:
            result = work(db, *args, **kwargs)
        await asyncio.sleep(0.002)
        if self.rig.fails():
            raise StoreUnavailable("the answer was lost")
        return result


class SlowFleet(LocalFleet):
    """An actor takes a while to be heard."""

    def __init__(self, rig, nodes):
        super().__init__(rig.wire, nodes)
        self.rig = rig
        self.started = []

    async def start_actor(self, actor_id, node_id):
        self.started.append(actor_id)
        await asyncio.sleep(START_S)
        self.rig.games_of[actor_id] = self.rig.games_on.get(node_id, GAMES)
        await super().start_actor(actor_id, node_id)


class Rig(logging.Handler):
    def __init__(self, folder, nodes=1, seed=0, games_on=None, **settings):
        super().__init__(logging.ERROR)
        self.loop, self.rng = asyncio.get_running_loop(), random.Random(seed)
        self.settings = Settings(data=folder, **settings)
        self.database = Database(self.settings.database_url)
        event.listen(self.database.engine, "connect", lambda db, _: db.execute("PRAGMA synchronous=OFF"))
        self.listeners, self.processes, self.errors = defaultdict(list), {}, []
        self.fault_rate, self.store_is_up, self.rooms_asked = 0, True, 0
        self.games_on, self.games_of = games_on or {}, {}
        self.fleet = SlowFleet(self, nodes)
        self.mailbox = Mailbox(self.wire("gateway"))
        self.supervisor, self.beat = None, {"ready": False}

    async def __aenter__(self):
        logging.getLogger().addHandler(self)
        with self.database.writing() as db:
            migrate(db)
        self.mailbox.listen(
            subjects.SUPERVISOR_HEARTBEATS, SupervisorHeartbeat, lambda beat: setattr(self, "beat", beat["map"])
        )
        self.restart_supervisor()
        await self.until(lambda: self.beat["ready"])
        await asyncio.sleep(2 * START_S)
        return self

    async def __aexit__(self, *_):
        self.supervisor.stop()
        self.fleet.close()
        self.database.close()
        logging.getLogger().removeHandler(self)
        assert self.errors == []

    def emit(self, record):
        self.errors.append(self.format(record))

    def fails(self):
        return self.rng.random() < self.fault_rate

    def wire(self, name):
        process = self.processes[name] = Process(self)
        rng = random.Random(self.rng.random())
        return Wiring(
            self.settings, process, process, self.loop.time, rng, process.cpu_clock, self.games_of.get(name, GAMES)
        )

    def restart_supervisor(self):
        if self.supervisor is not None:
            self.supervisor.stop()
        self.supervisor = ShardSupervisor(self.wire("supervisor"), self.fleet)
        self.supervisor.start()

    async def until(self, condition, within_s=60):
        """Returns how long it took."""
        began_at = self.loop.time()
        while not condition():
            assert self.loop.time() - began_at < within_s, self.supervisor.map
            await asyncio.sleep(0.05)
        return self.loop.time() - began_at

    async def ask(self, message):
        return await self.mailbox.call(subjects.SHARD_SUPERVISOR, message, 2)

    async def create(self, room_id=None, cards=20, game="laomazi"):
        """As a gateway does it. Returns the room's id."""
        if room_id is None:
            self.rooms_asked += 1
            room_id = f"room-{self.rooms_asked}"
            with self.database.writing() as db:
                players.create(db, 0, room_id, "阿强", cards, "welcome")
        order = CreateRoom(room_id, room_id, read_setup({"game": game}), RequestKey(room_id, ""))
        for _ in range(15):
            try:
                return (await self.ask(order)).answer["match"]
            except NoAnswer:
                continue
            except Refusal as refusal:
                if refusal.code != "unavailable":
                    raise
        raise NoAnswer(room_id)

    async def spread(self, rooms):
        """Rooms created slowly enough for each to find an empty actor."""
        for _ in range(rooms):
            await self.create()
            await asyncio.sleep(START_S + 0.5)

    async def end(self, shard_id, room_id):
        await self.mailbox.call(subjects.shard(shard_id), ApplyCommand(room_id, End(charge=False)), 1)

    def stored(self):
        with self.database.reading() as db:
            return list_shards(db)

    def timeline(self, *kinds):
        with self.database.reading() as db:
            return [event for event in recent_events(db, 1000)[::-1] if event.kind in kinds]

    def shards(self):
        return self.supervisor.map["shards"]

    def layout(self):
        return Counter(shard["node"] for shard in self.shards() if shard["rooms"])

    def all_served(self):
        """By a live actor, at the epoch in the store."""
        serving = {(shard["id"], shard["epoch"]) for shard in self.shards() if shard["state"] == "serving"}
        return all(
            (shard.id, shard.epoch) in serving and shard.actor_id in self.fleet.running
            for shard in self.stored()
            if shard.rooms
        )
