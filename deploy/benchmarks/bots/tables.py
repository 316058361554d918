"""What 200 strong bots at play do to other tables' moves, beside the same number of normal bots."""

import argparse
import asyncio
import json
import math
from collections import defaultdict
from contextlib import AsyncExitStack, suppress
from itertools import cycle

import aiohttp
import uvloop
from prometheus_client.parser import text_string_to_metric_families

from cluster.runtime.open_files import allow_many_sockets
from cluster.runtime.tasks import Tasks
from deploy.client import Client, Refused
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.plan import LoadPlan
from engine.game import Json
from engine.registry import GAMES

_SETTLE_S = 5
_THINKING_S = 1


async def host(client: Client) -> None:
    """A person who plays the hint's move after a moment's thought."""
    while (state := await client.until(lambda state: state["legal"] or state["phase"] != "playing"))[
        "phase"
    ] != "closed":
        with suppress(Refused):
            if state["legal"]:
                await asyncio.sleep(_THINKING_S)
                await client.move((await client.send({"t": "hint"}))["move"])
            else:
                await client.ready()


async def seat_bots(stack: AsyncExitStack, url: str, level: str, bots: int) -> None:
    """Tables of all five games, each with one person. They end with the stack."""
    tasks, games = Tasks(), cycle(GAMES)
    while bots > 0:
        client = await stack.enter_async_context(await Client.sign_up(url, "host"))
        await client.create_room(next(games), hands=32)
        stack.push_async_callback(client.send, {"t": "dissolve"})
        for _ in range(empty := (await client.until(bool))["seats"].count(None)):
            await client.send({"t": "add_bot", "level": level})
        tasks.spawn(host(client))
        bots -= empty
    stack.callback(tasks.cancel)


async def search_figures(cluster: TemporaryCluster) -> dict[str, float]:
    headers, figures = {"Authorization": f"Bearer {cluster.admin_token}"}, defaultdict[str, float](float)
    async with aiohttp.request("GET", f"{cluster.url}/metrics", headers=headers) as response:
        for family in text_string_to_metric_families(await response.text()):
            for sample in family.samples if family.name.startswith("paizhuo_search") else ():
                figures[sample.labels.get("outcome", family.name)] += sample.value
    return figures


async def measure(plan: LoadPlan, bots: int, rounds: int) -> Json:
    waits_s: dict[str, list[list[float]]] = {"normal": [], "strong": []}
    async with (
        TemporaryCluster(**NO_LIMITS) as cluster,
        LoadDriver(plan, cluster.url, cluster.admin_token, cluster.processes).playing() as driver,
    ):
        while not (await search_figures(cluster))["paizhuo_search_workers"]:  # noqa: ASYNC110
            await asyncio.sleep(0.5)
        for level in [*waits_s] * rounds:
            async with AsyncExitStack() as stack:
                await seat_bots(stack, cluster.url, level, bots)
                await asyncio.sleep(_SETTLE_S)
                driver.stats.waits_s.clear()
                await asyncio.sleep(plan.seconds)
                waits_s[level].append(list(driver.stats.waits_s))
        searched = await search_figures(cluster)
        p99_ms = {level: _p99_ms([wait_s for some_s in each for wait_s in some_s]) for level, each in waits_s.items()}
        return {
            "p99_ms": p99_ms,
            "ratio": round(p99_ms["strong"] / p99_ms["normal"], 2),
            "p99_ms_by_round": {level: list(map(_p99_ms, each)) for level, each in waits_s.items()},
            "searches": {outcome: int(searched[outcome]) for outcome in ("answered", "missed")},
            "errors": dict(driver.stats.errors),
        }


def _p99_ms(waits_s: list[float]) -> float:
    return round(1000 * sorted(waits_s)[math.ceil(0.99 * len(waits_s)) - 1], 1)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.bots.tables", description=__doc__)
    parser.add_argument("--bots", type=int, default=200)
    parser.add_argument("--tables", type=int, default=200, help="other tables, each with a move a second (200)")
    parser.add_argument("--seconds", type=float, default=15, help="for each level in each round (15)")
    parser.add_argument("--rounds", type=int, default=3)
    got = parser.parse_args(arguments)
    if min(got.bots, got.tables, got.seconds, got.rounds) < 1:
        parser.error("every number must be 1 or more")
    allow_many_sockets()
    plan = LoadPlan(list(GAMES.values()), got.tables, got.seconds, every_s=1)
    print(json.dumps(uvloop.run(measure(plan, got.bots, got.rounds))))


if __name__ == "__main__":
    main()
