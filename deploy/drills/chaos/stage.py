"""The drill's own cluster, with a relay on each link. Only its processes can be named here."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import psutil

from deploy.drills.chaos.relay import Relay
from deploy.drills.fixtures.nats_cluster import NatsCluster
from deploy.drills.fixtures.postgres import Postgres
from deploy.drills.fixtures.throwaway import NO_LIMITS, Throwaway
from deploy.errors import CommandError
from deploy.launch.parts import python_module
from deploy.launch.ports import LOOPBACK
from deploy.launch.reaper import members_of
from engine.game import Json

SETTINGS = {
    **NO_LIMITS,
    "wrong_codes_per_min": 10**6,
    "nodes": 2,
    "gateways": 2,
    "actors_per_node": 2,
    # Short enough to run out in a drill, and to race with the players.
    "lobby_grace_s": 2,
    "lobby_expiry_s": 8,
    "vote_timeout_s": 2,
    "vote_retry_s": 1,
    "claim_clock_s": 0.15,
    "bot_pause_s": 0.05,
}

Group = list[psutil.Process]
"""Processes that fail together."""

_LOOK_EVERY_S = 0.5


@dataclass
class Stage:
    cluster: Throwaway
    nats: NatsCluster
    postgres: Postgres | None
    database_url: str
    """Without the relay."""
    relays: dict[str, Relay]
    """`players`, `bus`, and with PostgreSQL `database`."""
    map: Json = field(default_factory=dict)
    """The latest answer of /admin/cluster."""
    restarting: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.relays['players'].port}"

    async def groups(self, part: str) -> list[Group]:
        """Each running instance of a part, but for those that are frozen."""
        with suppress(CommandError, psutil.Error):
            groups = await asyncio.to_thread(self._find, part)
            return [group for group in groups if group and all(map(_is_awake, group))]
        return []

    async def look(self) -> None:
        with suppress(aiohttp.ClientError, OSError):
            async with asyncio.timeout(2):
                self.map = await self.cluster.cluster()

    async def keep_looking(self) -> None:
        while True:
            await self.look()
            await asyncio.sleep(_LOOK_EVERY_S)

    async def is_whole(self, patience_s: float) -> bool:
        """Every part runs and every shard is served, at some moment within this time."""
        with suppress(CommandError, TimeoutError):
            async with asyncio.timeout(patience_s):
                while True:
                    await self.cluster.wait_ready(patience_s)
                    await self.look()
                    if all(shard["state"] == "serving" for shard in self.map["shards"]):
                        return True
                    await asyncio.sleep(_LOOK_EVERY_S)
        return False

    def _find(self, part: str) -> list[Group]:
        if part == "NATS":
            return [[psutil.Process(pid)] for pid in self.nats.pids]
        if part == "PostgreSQL":
            return [self.postgres.processes()] if self.postgres else []
        if part in ("head", "node"):
            head, *others = self.cluster.run["nodes"]
            return [
                members_of({node["pid"]})
                for node in ([head] if part == "head" else others)
                if node["id"] and node["pid"]
            ]
        if part == "gateway":
            role, named = "gateway", self.map["gateways"]
        elif part == "actor":
            role, named = "actor", [shard for shard in self.map["shards"] if shard["rooms"]]
        else:
            role, named = "supervisor", [each for each in self.map["supervisors"] if part.startswith(each["name"])]
        # The cluster's word only chooses among processes that the launcher has started.
        return [[each] for each in self.cluster.processes()[role] if each.pid in {entry["pid"] for entry in named}]


@asynccontextmanager
async def staged(on_postgres: bool) -> AsyncIterator[Stage]:
    async with AsyncExitStack() as stack:
        data = Path(tempfile.mkdtemp(prefix="paizhuo-chaos-"))
        stack.callback(shutil.rmtree, data, ignore_errors=True)
        nats = stack.enter_context(NatsCluster(1))
        relays = {"bus": await stack.enter_async_context(Relay(_port_of(nats.settings["nats_urls"][0])))}
        settings = {**SETTINGS, **nats.settings, "nats_urls": [f"nats://{LOOPBACK}:{relays['bus'].port}"]}
        postgres, database_url = None, f"sqlite:///{data / 'paizhuo.db'}"
        if on_postgres:
            postgres = stack.enter_context(Postgres())
            database_url = postgres.fresh_database()
            relays["database"] = await stack.enter_async_context(Relay(postgres.port))
            settings["database"] = database_url.replace(f":{postgres.port}/", f":{relays['database'].port}/")
        # A killed launcher leaves its temporary files behind.
        program = ["env", f"TMPDIR={data}", *python_module("deploy")]
        cluster = await stack.enter_async_context(Throwaway(data, program=program, **settings))
        # Nothing of it is kept, so there is no need to wait for a gentle stop.
        stack.push_async_callback(cluster.kill_all)
        relays["players"] = await stack.enter_async_context(Relay(_port_of(cluster.url)))
        yield Stage(cluster, nats, postgres, database_url, relays, await cluster.cluster())


def _port_of(url: str) -> int:
    return urlsplit(url).port or 0


def _is_awake(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_STOPPED
    except psutil.Error:
        return True
