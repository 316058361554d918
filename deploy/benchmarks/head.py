"""What players see while the Ray head's machine is dead or hung, and when it comes back."""

import argparse
import asyncio
import gc
import signal
import sys
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from time import perf_counter

import psutil
from rich.console import Console
from rich.table import Table

from deploy.benchmarks.harness import run_and_print, signal_all, until
from deploy.client import Client
from deploy.drills.fixtures.nats_cluster import NatsCluster
from deploy.drills.fixtures.postgres import Postgres
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.plan import LoadPlan
from engine.game import Json
from engine.registry import GAMES

_TIMEOUT_S = 120
_VOTE_TIMEOUT_S = 1
_GAME = "laomazi"
_FAULTS = {"dead": signal.SIGKILL, "hung": signal.SIGSTOP}
_FIGURES: dict[str, tuple[str, float | None]] = {
    "rooms_on_head": ("rooms on the head", None),
    "failover_s": ("longest wait for a move as it goes, s", 3),
    "create_s": ("a create, asked as it goes, s", None),
    "presence_s": ("a seat is shown offline, s", None),
    "vote_s": (f"a verdict after a vote's deadline of {_VOTE_TIMEOUT_S} s, s", None),
    "away_s": ("longest wait for a move while it is away, s", None),
    "return_s": ("longest wait for a move on its return, s", 0.25),
    "whole_after_s": ("until every node is back in Ray, s", None),
    "sockets_closed": ("sockets closed", 0),
}


class HeadBenchmark:
    def __init__(self, cluster: TemporaryCluster, load: LoadDriver, away_s: float) -> None:
        self._cluster, self._load, self._away_s = cluster, load, away_s

    async def measure(self, fault: signal.Signals) -> Json:
        cluster, lost_before = self._cluster, self._load.stats.sockets_lost
        figures: Json = {"rooms_on_head": await self._put_rooms_on_head()}
        head = await asyncio.to_thread(cluster.node_processes, cluster.run["nodes"][0]["id"] or "")
        launcher = psutil.Process(cluster.run["launcher"])
        players = [await Client.sign_up(cluster.url, f"P{number}") for number in range(3)]
        # The driver's own garbage collections would be counted as waits.
        gc.collect()
        await self._until_all_move()
        self._longest_wait_s()
        try:
            # It would start a new head at once.
            launcher.suspend()
            signal_all(head, signal.SIGSTOP)
            signal_all(head, fault)
            gone_at = perf_counter()
            figures |= await _use_the_supervisors(players)
            await self._until_all_move()
            figures["failover_s"] = self._longest_wait_s()
            await asyncio.sleep(gone_at + self._away_s - perf_counter())
            await self._until_all_move()
            figures["away_s"] = self._longest_wait_s()
        finally:
            signal_all([*head, launcher], signal.SIGCONT)
        back_at = perf_counter()
        await self.until_whole()
        figures["whole_after_s"] = round(perf_counter() - back_at, 1)
        await self._until_all_move()
        figures["return_s"] = self._longest_wait_s()
        return figures | {"sockets_closed": self._load.stats.sockets_lost - lost_before}

    async def until_whole(self) -> None:
        """The head leads, has a standby, and every actor has a process of its own on a node that Ray knows."""

        def is_whole(now: Json) -> bool:
            nodes = [node["id"] for node in self._cluster.run["nodes"]]
            pids = [part["pid"] for part in (*now["shards"], *now["warm"])]
            return (
                {node["id"] for node in now["nodes"] if not node["stranded"] and not node["silent"]} == set(nodes)
                and len(now["nodes"]) == len(nodes)
                and all(each["node"] == nodes[0] and each["standbys"] for each in now["supervisors"])
                and all(shard["state"] == "serving" for shard in now["shards"])
                and len(set(pids)) == len(pids)
                and set(nodes) <= {actor["node"] for actor in now["warm"]}
            )

        await self._until(is_whole)

    async def _put_rooms_on_head(self) -> int:
        head = self._cluster.run["nodes"][0]["id"]

        def on_head(now: Json) -> int:
            return sum(shard["rooms"] for shard in now["shards"] if shard["node"] == head)

        if not on_head(now := await self._cluster.cluster()):
            fullest = max(now["shards"], key=lambda shard: shard["rooms"])
            await self._cluster.admin("POST", f"/admin/shards/{fullest['id']}/move", {"node": head})
            await self._until(lambda now: on_head(now) > 0)
        await self.until_whole()
        return on_head(await self._cluster.cluster())

    def _longest_wait_s(self) -> float:
        """Since it was last asked."""
        stats = self._load.stats
        longest_s, stats.longest_ack_wait_s = stats.longest_ack_wait_s, 0
        return round(longest_s, 3)

    async def _until_all_move(self) -> None:
        since = perf_counter()
        await self._until(lambda _: self._load.all_moved_since(since))

    async def _until(self, wanted: Callable[[Json], bool]) -> None:
        await until(self._cluster, wanted, "/admin/status")


async def _use_the_supervisors(players: list[Client]) -> Json:
    """Creating needs the shard supervisor, an empty seat the presence one, and a vote that runs out the vote one."""
    host, *guests = players
    async with asyncio.timeout(_TIMEOUT_S), AsyncExitStack() as stack:
        for player in players:
            await stack.enter_async_context(player)
        figures = {"create_s": await _timed(host.create_room(_GAME))}
        for guest in guests:
            await guest.join((await host.until(bool))["room"])
        for player in players:
            await player.ready()
        await host.until(lambda state: state["phase"] == "playing")
        await guests[0].close()
        figures["presence_s"] = await _timed(host.until(lambda now: not all(seat["online"] for seat in now["seats"])))
        await host.send({"t": "dissolve"})
        closed_after_s = await _timed(host.until(lambda state: state["phase"] == "closed"))
        return figures | {"vote_s": round(closed_after_s - _VOTE_TIMEOUT_S, 3)}


async def _timed(work: Awaitable[object]) -> float:
    began_at = perf_counter()
    await work
    return round(perf_counter() - began_at, 3)


async def measure(rooms: int, nodes: int, away_s: float, faults: Iterable[str]) -> Json:
    async with AsyncExitStack() as cleanup:
        print(f"Starting {nodes} nodes and seating {rooms} rooms", file=sys.stderr, flush=True)
        nats = cleanup.enter_context(NatsCluster(1))
        url = cleanup.enter_context(Postgres()).fresh_database()
        settings = {"nodes": nodes, "database": url, "vote_timeout_s": _VOTE_TIMEOUT_S, **NO_LIMITS, **nats.settings}
        cluster = await cleanup.enter_async_context(TemporaryCluster(None, program=None, **settings))
        load = LoadDriver(
            LoadPlan([GAMES[_GAME]], rooms, every_s=1, catches_up=False), cluster.url, cluster.admin_token
        )
        benchmark = HeadBenchmark(cluster, load, away_s)
        await benchmark.until_whole()
        await cleanup.enter_async_context(load.playing())
        gc.disable()
        cleanup.callback(gc.enable)
        events = {}
        for name in faults:
            events[name] = await benchmark.measure(_FAULTS[name])
            print(f"A {name} head: {events[name]}", file=sys.stderr, flush=True)
    return {"rooms": rooms, "nodes": nodes, "events": events, "refusals": load.stats.refusals}


def show(report: Json) -> None:
    caption = f"{report['rooms']} rooms on {report['nodes']} nodes and PostgreSQL, one move per second each"
    table = Table("", *report["events"], "target", "", caption=caption, box=None)
    for key, (label, target) in _FIGURES.items():
        values = [figures[key] for figures in report["events"].values()]
        verdict = ("", "") if target is None else (f"{target:g}", "MISSED" if max(values) > target else "")
        table.add_row(label, *(f"{value:g}" for value in values), *verdict)
    Console().print(table)
    if report["refusals"]:
        print(f"Refused: {dict(report['refusals'])}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.head", description=__doc__)
    parser.add_argument("--rooms", type=int, default=300, help="playing rooms (300)")
    parser.add_argument("--nodes", type=int, default=3, help="nodes, the head included (3)")
    parser.add_argument("--away", type=float, default=10, help="seconds until the head comes back (10)")
    parser.add_argument("--only", nargs="+", choices=_FAULTS, default=list(_FAULTS), help="these faults alone")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")
    chosen = parser.parse_args(arguments)
    if chosen.rooms < 1 or chosen.nodes < 2:
        parser.error("--rooms must be 1 or more, and --nodes 2 or more")
    run_and_print(measure(chosen.rooms, chosen.nodes, chosen.away, chosen.only), show, chosen.json)


if __name__ == "__main__":
    main()
