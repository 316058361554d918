"""The longest wait that a player sees through each kind of failure, with all rooms playing on one shard."""

import argparse
import asyncio
import gc
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from time import perf_counter

import psutil
from rich.console import Console
from rich.table import Table

from cluster.bus import subjects
from cluster.bus.cluster_bus import ClusterBus
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, GatewayHeartbeat
from cluster.messages.supervisors import MoveShard
from cluster.runtime.metrics import no_durations
from cluster.runtime.tasks import Tasks
from cluster.settings import Settings
from cluster.store.db.database import Database
from cluster.wiring import Wiring
from deploy.benchmarks.harness import run_and_print, signal_all, until
from deploy.drills.fixtures.nats_cluster import NatsCluster
from deploy.drills.fixtures.postgres import Postgres
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.plan import LoadPlan
from deploy.errors import CommandError
from engine.game import Json
from engine.registry import GAMES
from engine.room import capabilities

_NATS_SERVERS = 3
_NO_PAUSE_S = 0.25
"""The shortest pause that any target allows, so less than this is none."""


class FaultInjector:
    """Two nodes, one shard, and the faults to inject. Each method returns once the cluster has noticed its fault."""

    def __init__(self, cluster: TemporaryCluster, nats: NatsCluster, mailbox: Mailbox, load: LoadDriver) -> None:
        self._cluster, self._nats, self._mailbox, self.load = cluster, nats, mailbox, load

    async def nothing(self) -> None:
        await asyncio.sleep(5)

    async def move_shard(self) -> None:
        shard = await self._shard()
        await self._mailbox.call(subjects.SHARD_SUPERVISOR, MoveShard(shard["id"]), 10)
        await self._until_handed_over(shard)

    async def kill_actor(self) -> None:
        shard = await self._shard()
        os.kill(shard["pid"], signal.SIGKILL)
        await self._until_handed_over(shard)

    async def freeze_actor(self) -> None:
        shard = await self._shard()
        await self._freeze([psutil.Process(shard["pid"])], shard)

    async def kill_node(self) -> None:
        shard = await self._shard()
        signal_all(await self._processes_of(shard["node"]), signal.SIGKILL)
        await self._until_handed_over(shard)

    async def freeze_node(self) -> None:
        """To the rest of the cluster this is a node that is cut off: silent, with its connections left open."""
        shard = await self._shard()
        await self._freeze(await self._processes_of(shard["node"]), shard)

    async def kill_supervisors(self) -> None:
        pids = {supervisor["pid"] for supervisor in (await self._cluster.cluster())["supervisors"]}
        signal_all([psutil.Process(pid) for pid in pids], signal.SIGKILL)
        await until(self._cluster, lambda now: not pids & {supervisor["pid"] for supervisor in now["supervisors"]})

    async def kill_nats_servers(self) -> None:
        """Each in turn, since any of them may be the one that the actor or the gateway uses."""
        for index in range(self._nats.size):
            self._nats.kill(index)
            await self.until_all_move()
            self._nats.start(index)
            await asyncio.sleep(2)

    async def kill_head(self) -> None:
        """The launcher starts a new one at once."""
        shard = await self._shard()
        signal_all(await self._processes_of(self._head), signal.SIGKILL)
        await self._until_handed_over(shard)

    async def place_shard(self, on_head: bool) -> None:
        if ((await self._shard())["node"] == self._head) != on_head:
            await self.move_shard()
            await self.until_healthy()

    async def until_healthy(self) -> None:
        """Each node is in Ray and has its actors back, a standby is up, and every room has moved since."""

        def is_healthy(now: Json) -> bool:
            nodes = [node["id"] for node in self._cluster.run["nodes"]]
            actors = [actor["node"] for actor in (*now["warm"], *now["shards"])]
            supervised = sum(each["node"] == self._head and each["standbys"] > 0 for each in now["supervisors"]) == 3
            joined = not any(node["stranded"] for node in now["nodes"])
            return supervised and joined and all(actors.count(node) >= 2 for node in nodes)

        await until(self._cluster, is_healthy, "/admin/status")
        await self.until_all_move()

    async def until_all_move(self) -> None:
        since = perf_counter()
        await until(self._cluster, lambda _: self.load.all_moved_since(since))
        if self.load.stats.rooms_closed:
            # Its players' next room may be on another shard.
            raise CommandError("A match ended before the benchmark did: choose another game or fewer rounds")

    @property
    def _head(self) -> str:
        return str(self._cluster.run["nodes"][0]["id"])

    async def _processes_of(self, node_id: str) -> list[psutil.Process]:
        return await asyncio.to_thread(self._cluster.node_processes, node_id)

    async def _shard(self) -> Json:
        shard: Json = max((await self._cluster.cluster())["shards"], key=lambda shard: shard["rooms"])
        return shard

    async def _until_handed_over(self, before: Json) -> None:
        await until(
            self._cluster,
            lambda now: any(
                shard["id"] == before["id"] and shard["actor"] != before["actor"] and shard["state"] == "serving"
                for shard in now["shards"]
            ),
        )

    async def _freeze(self, processes: list[psutil.Process], shard: Json) -> None:
        signal_all(processes, signal.SIGSTOP)
        try:
            await self._until_handed_over(shard)
            await self.until_all_move()
        finally:
            signal_all(processes, signal.SIGCONT)


@dataclass(frozen=True)
class Scenario:
    label: str
    inject: Callable[[FaultInjector], Awaitable[None]]
    target_s: float | None
    """None where it is enough that every room resumes."""
    on_head: bool | None = None
    """Where the shard must be, if that matters."""


SCENARIOS = {
    "none": Scenario("nothing fails", FaultInjector.nothing, None),
    "move": Scenario("a live move of the shard", FaultInjector.move_shard, 0.25),
    "actor-killed": Scenario("the actor is killed", FaultInjector.kill_actor, 1),
    "actor-frozen": Scenario("the actor is frozen", FaultInjector.freeze_actor, 3),
    "node-killed": Scenario("its node is killed", FaultInjector.kill_node, 3, on_head=False),
    "node-frozen": Scenario("its node is frozen, as if cut off", FaultInjector.freeze_node, 3, on_head=False),
    "supervisors": Scenario("all three supervisors are killed", FaultInjector.kill_supervisors, _NO_PAUSE_S),
    "nats": Scenario("one of three NATS servers is killed", FaultInjector.kill_nats_servers, 2),
    "head": Scenario("the Ray head is killed and restarted", FaultInjector.kill_head, 3, on_head=True),
}


def _forbid_splits(wiring: Wiring) -> Tasks:
    """While a gateway that cannot follow a room is heard, the supervisor leaves the one large shard whole."""
    tasks, mailbox = Tasks(), Mailbox(wiring)
    heartbeat = GatewayHeartbeat(
        id="benchmark",
        pid=os.getpid(),
        supports=wiring.supports - {capabilities.MOVING_ROOMS},
        sockets=0,
        draining=False,
        cpu_s=0,
        commands=no_durations(),
    )
    tasks.every(HEARTBEAT_INTERVAL_S, lambda: mailbox.publish(subjects.GATEWAY_HEARTBEATS, heartbeat))
    return tasks


async def _start_cluster(cleanup: AsyncExitStack, rooms: int, game: str, sqlite: bool, every_s: float) -> FaultInjector:
    nats = cleanup.enter_context(NatsCluster(_NATS_SERVERS))
    url = None if sqlite else cleanup.enter_context(Postgres()).fresh_database()
    cluster = await cleanup.enter_async_context(
        TemporaryCluster(
            nodes=2, actors_per_node=1, rooms_per_actor=max(rooms, 2), database=url, **NO_LIMITS, **nats.settings
        )
    )
    settings = Settings(data=cluster.data, database=url, nats_ca=None, **nats.settings)
    store = cleanup.enter_context(closing(Database(settings.database_url)))
    bus = await ClusterBus.connect(settings, "failover benchmark", store)
    cleanup.push_async_callback(bus.close)
    plan = LoadPlan([GAMES[game]], rooms, every_s=every_s, catches_up=False)
    load = LoadDriver(plan, cluster.url, cluster.admin_token)
    wiring = Wiring(settings, bus, store)
    injector = FaultInjector(cluster, nats, Mailbox(wiring), load)
    cleanup.callback(_forbid_splits(wiring).cancel)
    # With one node closed and one actor on the other, all rooms share a shard.
    head = f"/admin/nodes/{cluster.run['nodes'][0]['id']}"
    await cluster.admin("POST", f"{head}/drain")
    await cleanup.enter_async_context(load.playing())
    await cluster.admin("POST", f"{head}/undrain")
    await injector.until_healthy()
    return injector


async def _measure_scenario(injector: FaultInjector, scenario: Scenario, rounds: int) -> Json:
    stats = injector.load.stats
    waits_s, lost_before = [], stats.sockets_lost
    for _ in range(rounds):
        if scenario.on_head is not None:
            await injector.place_shard(scenario.on_head)
        # The driver's own garbage collections would be counted as waits.
        gc.collect()
        await injector.until_all_move()
        stats.longest_ack_wait_s = 0
        await scenario.inject(injector)
        await injector.until_healthy()
        waits_s.append(round(stats.longest_ack_wait_s, 3))
        print(f"{scenario.label}: {waits_s[-1]} s", file=sys.stderr, flush=True)
    closed = stats.sockets_lost - lost_before
    met = not closed and (scenario.target_s is None or max(waits_s) <= scenario.target_s)
    return {"longest_waits_s": waits_s, "target_s": scenario.target_s, "sockets_closed": closed, "met": met}


async def measure(rooms: int, game: str, sqlite: bool, names: Iterable[str], rounds: int, every_s: float = 1) -> Json:
    async with AsyncExitStack() as cleanup:
        print(f"Starting a cluster and seating {rooms} rooms", file=sys.stderr, flush=True)
        injector = await _start_cluster(cleanup, rooms, game, sqlite, every_s)
        gc.disable()
        cleanup.callback(gc.enable)
        events = {name: await _measure_scenario(injector, SCENARIOS[name], rounds) for name in names}
    database = "SQLite" if sqlite else "PostgreSQL"
    return {
        "rooms": rooms,
        "game": game,
        "every_s": every_s,
        "database": database,
        "events": events,
        "refusals": injector.load.stats.refusals,
    }


def show(report: Json) -> None:
    caption = "{rooms} rooms of {game} on one shard and {database}, a move every {every_s:g} s each".format(**report)
    table = Table("event", "longest wait, s", "target", "sockets\nclosed", "", caption=caption, box=None)
    for name, row in report["events"].items():
        waits = "  ".join(f"{wait_s:.2f}" for wait_s in row["longest_waits_s"])
        target = "" if row["target_s"] is None else f"{row['target_s']:g}"
        table.add_row(SCENARIOS[name].label, waits, target, str(row["sockets_closed"]), "" if row["met"] else "MISSED")
    Console().print(table)
    if report["refusals"]:
        print(f"Refused: {dict(report['refusals'])}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.failover", description=__doc__)
    parser.add_argument("--rooms", type=int, default=500, help="playing rooms on the shard (500)")
    parser.add_argument("--rounds", type=int, default=2, help="how often each event happens (2)")
    parser.add_argument("--every", type=float, default=1, help="seconds between a room's moves (1)")
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=list(SCENARIOS), help="these events alone")
    parser.add_argument("--game", choices=GAMES, default=next(iter(GAMES)))
    parser.add_argument("--sqlite", action="store_true", help="use SQLite in place of a PostgreSQL of its own")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")
    chosen = parser.parse_args(arguments)
    if chosen.rooms < 1 or chosen.rounds < 1 or not chosen.every > 0:
        parser.error("--rooms and --rounds must be 1 or more, and --every more than 0")
    measuring = measure(chosen.rooms, chosen.game, chosen.sqlite, chosen.only, chosen.rounds, chosen.every)
    run_and_print(measuring, show, chosen.json)


if __name__ == "__main__":
    main()
