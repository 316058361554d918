"""The whole cluster in this process: its real classes, store and HTTP, without Ray and NATS."""

import asyncio
import time

from aiohttp import web
from sqlalchemy import select

from actors.fleet.local_fleet import LocalFleet
from actors.search.worker import SearchWorker
from actors.supervisors.presence import PresenceSupervisor
from actors.supervisors.shards import ShardSupervisor
from actors.supervisors.votes import VoteSupervisor
from cluster.settings import Settings
from cluster.store import schema
from cluster.store.db.database import Database
from cluster.store.db.migrate import migrate
from cluster.wiring import Wiring
from deploy.client import Client
from engine.registry import GAMES
from gateway.app import build_app, listen
from gateway.http.context import GATEWAY
from tests.support.databases import new_sqlite_store
from tests.support.memory_bus import MemoryNetwork

TEST_SETTINGS = {
    "admin_token": "the-admin-token-of-a-test",
    "commands_per_s": 5000,
    "requests_per_s": 5000,
    "bot_pause_s": 0.01,
    "actors_per_node": 2,
}


class LocalCluster:
    """`buses` has each part's bus by name. `skip(seconds)` lets that much time pass for every part.

    A part has the `games` that the cluster had when the part started.
    """

    def __init__(self, folder, **settings):
        self.settings = Settings(data=folder, **TEST_SETTINGS | settings)
        self.admin_token = self.settings.admin_token
        self.network = MemoryNetwork()
        self.buses, self.supervisors, self.runners, self.search_workers = {}, {}, [], []
        self._skipped_s = 0
        self.games = GAMES

    async def __aenter__(self):
        self.settings.data.mkdir(parents=True, exist_ok=True)
        if self.settings.database is None and not (file := self.settings.data / "paizhuo.db").exists():
            new_sqlite_store(file)
        self.database = Database(self.settings.database_url)
        await self.database.write(migrate)
        self.fleet = LocalFleet(self.wiring, self.settings.nodes)
        for name in ("shards", "votes", "presence"):
            self.start_supervisor(name)
        for _ in range(self.settings.gateways):
            await self.start_gateway()
        async with asyncio.timeout(60):
            for gateway in self.gateways:
                while not await gateway.is_ready():  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        return self

    async def __aexit__(self, *_):
        for runner in self.runners:
            await runner.cleanup()
        for part in (*self.supervisors.values(), *self.search_workers):
            part.stop()
        self.fleet.close()
        self.database.close()

    def wiring(self, name):
        self.buses[name] = self.network.connect(name)
        return Wiring(self.settings, self.buses[name], self.database, self.now, games=self.games, steady_clock=self.now)

    def now(self):
        return time.time() + self._skipped_s

    def skip(self, seconds):
        self._skipped_s += seconds

    @property
    def urls(self):
        return [f"http://127.0.0.1:{runner.addresses[0][1]}" for runner in self.runners]

    @property
    def url(self):
        return self.urls[0]

    @property
    def gateways(self):
        return [runner.app[GATEWAY] for runner in self.runners]

    @property
    def admin(self):
        return Client(self.url, self.admin_token)

    async def start_gateway(self, port=0, tls=None):
        runner = web.AppRunner(build_app(self.wiring(f"gateway-{len(self.runners)}")), shutdown_timeout=1)
        await runner.setup()
        await listen(runner, self.settings.host, port, tls)
        self.runners.append(runner)

    async def start_search_worker(self):
        """There is none unless a test asks. Returns it once the gateways have heard it."""
        worker_id = f"search-{len(self.search_workers)}"
        self.search_workers.append(worker := SearchWorker(self.wiring(worker_id), worker_id, "node-1"))
        worker.start()
        async with asyncio.timeout(60):
            for gateway in self.gateways:
                while worker_id not in [beat["id"] for beat in gateway.search_pool.workers]:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        return worker

    def start_supervisor(self, name):
        """In place of the one that runs, if any."""
        self.stop_supervisor(name)
        wiring = self.wiring(name)
        if name == "shards":
            self.supervisors[name] = ShardSupervisor(wiring, self.fleet)
        else:
            self.supervisors[name] = {"votes": VoteSupervisor, "presence": PresenceSupervisor}[name](wiring)
        self.supervisors[name].start()

    def stop_supervisor(self, name):
        if supervisor := self.supervisors.pop(name, None):
            supervisor.stop()

    async def actor_of(self, code):
        """The id of the actor that has this open room."""
        rooms, shards = schema.rooms, schema.shards
        owner = select(shards.c.actor_id).join(rooms, rooms.c.shard_id == shards.c.id).where(rooms.c.open_code == code)
        return await self.database.read(lambda db: db.scalar(owner))
