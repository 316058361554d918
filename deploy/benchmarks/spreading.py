"""How soon the nodes are even after a join and a rebalance, how a quiet cluster packs down, and what seats wait."""

import argparse
import asyncio
import gc
import signal
import sys
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from time import perf_counter

from rich.console import Console
from rich.table import Table

from cluster.packing import FEWEST_NODES
from deploy.benchmarks.harness import run_and_print, signal_all, until
from deploy.drills.fixtures.postgres import Postgres
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.plan import LoadPlan
from engine.game import Json
from engine.registry import GAMES

_NEAR = 0.15
_JOIN_TARGET_S = 60
_REBALANCE_TARGET_S = 30
_PAUSE_TARGET_S = 0.25
_TIMEOUT_S = 120
_SETTLE_S = 3
_FIRST_NODES = 2
_QUIET_ROOMS = 20
_PACKING_TIMEOUT_S = 600

_Wanted = Callable[[list[Json]], bool]


def is_even(nodes: list[Json]) -> bool:
    """Each open node is within 15% of the mean for its cores, or within one room."""
    nodes = [node for node in nodes if not node["draining"]]
    per_core = sum(node["rooms"] for node in nodes) / sum(node["cores"] for node in nodes)
    gaps = [(abs(node["rooms"] - per_core * node["cores"]), per_core * node["cores"]) for node in nodes]
    return all(gap <= _NEAR * due or gap < 1 for gap, due in gaps)


def is_packed(nodes: list[Json]) -> bool:
    return sum(not node["removable"] for node in nodes) == FEWEST_NODES


class Operator:
    """A node that `paizhuo up` has lost is started again, and joins as a new one."""

    def __init__(self, cluster: TemporaryCluster, load: LoadDriver) -> None:
        self._cluster, self._load = cluster, load

    async def watch(self) -> Json:
        return await self._measure("nothing happens", None)

    async def join(self, drained: Collection[str]) -> Json:
        before = {node["id"] for node in await self._until(lambda _: True)}
        for node_id in drained:
            signal_all(await asyncio.to_thread(self._cluster.node_processes, node_id), signal.SIGKILL)
        nodes = await self._until(lambda nodes: sum(node["id"] not in before for node in nodes) == len(drained))
        return await self._measure(f"growing to {sum(not node['draining'] for node in nodes)} nodes", _JOIN_TARGET_S)

    async def rebalance(self) -> Json:
        """After a node was drained and is open again."""
        node_id = self._cluster.run["nodes"][-1]["id"]
        await self._cluster.admin("POST", f"/admin/nodes/{node_id}/drain")
        await self._until(lambda nodes: any(node["id"] == node_id and node["empty"] for node in nodes))
        await self._cluster.admin("POST", f"/admin/nodes/{node_id}/undrain")
        await self._until(lambda nodes: any(node["id"] == node_id and not node["draining"] for node in nodes))
        await self._cluster.admin("POST", "/admin/rebalance")
        return await self._measure("a rebalance", _REBALANCE_TARGET_S)

    async def pack(self) -> Json:
        return await self._measure("packing down", None, is_packed, _PACKING_TIMEOUT_S)

    async def _measure(
        self, label: str, target_s: float | None, is_done: _Wanted = is_even, timeout_s: float = _TIMEOUT_S
    ) -> Json:
        stats, began_at = self._load.stats, perf_counter()
        stats.waits_s.clear()
        lost_before = stats.sockets_lost
        await self._until(is_done, timeout_s)
        even_s = perf_counter() - began_at
        # Near enough is not yet done, and the last rooms to move must have played again.
        await asyncio.sleep(_SETTLE_S)
        since = perf_counter()
        nodes = await self._until(lambda _: self._load.all_moved_since(since))
        wait_s, closed = max(stats.waits_s), stats.sockets_lost - lost_before
        row = {
            "event": label,
            "rooms": [node["rooms"] for node in nodes if not node["draining"]],
            "even_s": round(even_s, 1),
            "target_s": target_s,
            "longest_wait_s": round(wait_s, 3),
            "sockets_closed": closed,
            "met": is_done(nodes) and even_s <= (target_s or timeout_s) and wait_s <= _PAUSE_TARGET_S and not closed,
        }
        print(row, file=sys.stderr, flush=True)
        return row

    async def _until(self, wanted: _Wanted, timeout_s: float = _TIMEOUT_S) -> list[Json]:
        return list((await until(self._cluster, lambda now: wanted(now["nodes"]), timeout_s=timeout_s))["nodes"])


@asynccontextmanager
async def _playing(cluster: TemporaryCluster, plan: LoadPlan) -> AsyncIterator[LoadDriver]:
    async with LoadDriver(plan, cluster.url, cluster.admin_token).playing() as load:
        # The driver's own garbage collections would be counted as waits.
        gc.collect()
        gc.disable()
        yield load


async def measure(rooms: int, nodes: int, game: str, every_s: float, sqlite: bool, packs: bool) -> Json:
    async with AsyncExitStack() as cleanup:
        print(f"Starting {nodes} nodes and seating {rooms} rooms on two of them", file=sys.stderr, flush=True)
        url = None if sqlite else cleanup.enter_context(Postgres()).fresh_database()
        cluster = await cleanup.enter_async_context(
            TemporaryCluster(nodes=nodes, gateways=2, database=url, **NO_LIMITS)
        )
        later = [str(node["id"]) for node in cluster.run["nodes"][_FIRST_NODES:]]
        for node_id in later:
            await cluster.admin("POST", f"/admin/nodes/{node_id}/drain")
        plan = LoadPlan([GAMES[game]], rooms, every_s=every_s, catches_up=False, leaves_rooms=packs)
        async with _playing(cluster, plan) as load:
            operator = Operator(cluster, load)
            events = [await operator.watch(), await operator.join(later[:1])]
            if later[1:]:
                events.append(await operator.join(later[1:]))
            events.append(await operator.rebalance())
            sockets = [gateway["sockets"] for gateway in (await cluster.cluster())["gateways"]]
        refusals = load.stats.refusals
        if packs:
            async with _playing(cluster, replace(plan, rooms=_QUIET_ROOMS, leaves_rooms=False)) as load:
                events.append(await Operator(cluster, load).pack())
            refusals += load.stats.refusals
    return {
        "rooms": rooms,
        "game": game,
        "every_s": every_s,
        "database": "SQLite" if sqlite else "PostgreSQL",
        "sockets_by_gateway": sockets,
        "events": events,
        "refusals": refusals,
    }


def show(report: Json) -> None:
    caption = "{rooms} rooms of {game} on {database}, a move every {every_s:g} s each, on two gateways"
    columns = ("event", "rooms by node", "done\nafter, s", "target", "longest\nwait, s", "sockets\nclosed", "")
    table = Table(*columns, caption=caption.format(**report), box=None)
    for row in report["events"]:
        figures = (row["even_s"], row["target_s"] or "", f"{row['longest_wait_s']:.2f}", row["sockets_closed"])
        table.add_row(
            row["event"], "/".join(map(str, row["rooms"])), *map(str, figures), "" if row["met"] else "MISSED"
        )
    Console().print(table)
    if report["refusals"]:
        print(f"Refused: {dict(report['refusals'])}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.spreading", description=__doc__)
    parser.add_argument("--rooms", type=int, default=600, help="playing rooms (600)")
    parser.add_argument("--nodes", type=int, default=5, help="two begin, a third joins, and then the rest (5)")
    parser.add_argument("--every", type=float, default=1, help="seconds between a room's moves (1)")
    parser.add_argument("--game", choices=GAMES, default=next(iter(GAMES)))
    parser.add_argument("--sqlite", action="store_true", help="use SQLite in place of a PostgreSQL of its own")
    parser.add_argument("--pack", action="store_true", help="then play 20 rooms until two nodes hold them (5 minutes)")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")
    chosen = parser.parse_args(arguments)
    if chosen.rooms < 1 or chosen.nodes <= _FIRST_NODES or not chosen.every > 0:
        parser.error("--rooms must be 1 or more, --nodes 3 or more, and --every more than 0")
    measuring = measure(chosen.rooms, chosen.nodes, chosen.game, chosen.every, chosen.sqlite, chosen.pack)
    run_and_print(measuring, show, chosen.json)


if __name__ == "__main__":
    main()
