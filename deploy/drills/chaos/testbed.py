"""The drill's own cluster, with a relay on each link. Faults can target only the processes of this cluster."""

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
from deploy.drills.fixtures.postgres_pair import PostgresPair, with_port
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.errors import CommandError
from deploy.launch.child_process import python_module
from deploy.launch.ports import LOOPBACK
from deploy.launch.reaper import members_of
from engine.game import Json

SETTINGS = {
    **NO_LIMITS,
    "wrong_codes_per_min": 10**6,
    # Enough for the most players, and few enough for the bad client to meet it.
    "connections_per_address": 1500,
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

_REFRESH_EVERY_S = 0.5


@dataclass
class Testbed:
    cluster: TemporaryCluster
    nats: NatsCluster
    postgres: PostgresPair | None
    first_database_url: str
    relays: dict[str, Relay]
    """`players`, `bus`, and with PostgreSQL `database`."""
    status: Json = field(default_factory=dict)
    """The latest answer of /admin/cluster."""
    restarting: asyncio.Lock = field(default_factory=asyncio.Lock)
    changing_database: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def database_url(self) -> str:
        """Without the relay."""
        return self.postgres.on_primary(self.first_database_url) if self.postgres else self.first_database_url

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.relays['players'].port}"

    async def groups(self, part: str) -> list[Group]:
        """Each running instance of a part, except those that are frozen."""
        with suppress(CommandError, psutil.Error):
            groups = await asyncio.to_thread(self._find, part)
            return [group for group in groups if group and all(map(_is_awake, group))]
        return []

    async def refresh_status(self) -> None:
        with suppress(aiohttp.ClientError, OSError):
            async with asyncio.timeout(2):
                self.status = await self.cluster.cluster()

    async def keep_refreshing(self) -> None:
        while True:
            await self.refresh_status()
            await asyncio.sleep(_REFRESH_EVERY_S)

    async def is_healthy(self, timeout_s: float) -> bool:
        """Whether, within this time, every process runs and every shard is served."""
        with suppress(CommandError, TimeoutError):
            async with asyncio.timeout(timeout_s):
                while True:
                    await self.cluster.wait_ready(timeout_s)
                    await self.refresh_status()
                    if all(shard["state"] == "serving" for shard in self.status["shards"]):
                        return True
                    await asyncio.sleep(_REFRESH_EVERY_S)
        return False

    def _find(self, part: str) -> list[Group]:
        if part == "NATS":
            return [[psutil.Process(pid)] for pid in self.nats.pids]
        if part == "PostgreSQL":
            return [self.postgres.primary.processes()] if self.postgres else []
        if part == "launcher":
            return [[psutil.Process(self.cluster.run["launcher"])]]
        if part in ("head", "node"):
            head, *others = self.cluster.run["nodes"]
            return [
                members_of({node["pid"]})
                for node in ([head] if part == "head" else others)
                if node["id"] and node["pid"]
            ]
        if part == "gateway":
            role, named = "gateway", self.status["gateways"]
        elif part == "actor":
            role, named = "actor", [shard for shard in self.status["shards"] if shard["rooms"]]
        else:
            role, named = "supervisor", [each for each in self.status["supervisors"] if part.startswith(each["name"])]
        # A pid that the cluster reports is used only if the launcher has started that process.
        return [[each] for each in self.cluster.processes()[role] if each.pid in {entry["pid"] for entry in named}]


@asynccontextmanager
async def start_testbed(on_postgres: bool) -> AsyncIterator[Testbed]:
    async with AsyncExitStack() as stack:
        data = Path(tempfile.mkdtemp(prefix="paizhuo-chaos-"))
        stack.callback(shutil.rmtree, data, ignore_errors=True)
        nats = stack.enter_context(NatsCluster(1))
        relays = {"bus": await stack.enter_async_context(Relay(_port_of(nats.settings["nats_urls"][0])))}
        settings = {**SETTINGS, **nats.settings, "nats_urls": [f"nats://{LOOPBACK}:{relays['bus'].port}"]}
        postgres, database_url = None, f"sqlite:///{data / 'paizhuo.db'}"
        if on_postgres:
            postgres = stack.enter_context(PostgresPair())
            database_url = postgres.primary.fresh_database()
            relays["database"] = await stack.enter_async_context(Relay(postgres.primary.port))
            settings["database"] = with_port(database_url, relays["database"].port)
        # A killed launcher leaves its temporary files behind.
        program = ["env", f"TMPDIR={data}", *python_module("deploy")]
        cluster = await stack.enter_async_context(TemporaryCluster(data, program=program, **settings))
        # Nothing of it is kept, so there is no need to wait for a gentle stop.
        stack.push_async_callback(cluster.kill_all)
        relays["players"] = await stack.enter_async_context(Relay(_port_of(cluster.url)))
        yield Testbed(cluster, nats, postgres, database_url, relays, await cluster.cluster())


def _port_of(url: str) -> int:
    return urlsplit(url).port or 0


def _is_awake(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_STOPPED
    except psutil.Error:
        return True
