"""How long `paizhuo players import` takes beside tables in play, and what it does to their moves."""

import argparse
import asyncio
import json
import math
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from random import Random
from time import perf_counter

import uvloop

from cluster.runtime.open_files import allow_many_sockets
from deploy.drills.fixtures.postgres import Postgres
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.plan import LoadPlan
from deploy.errors import CommandError
from deploy.launch.child_process import python_module
from engine.game import Json
from engine.registry import GAMES

_WARM_UP_S = 3


def write_sheet(path: Path, rows: int) -> None:
    """The ids are in no order, which is the worst for their index."""
    random = Random(1)
    lines = (f"u{random.getrandbits(96):024x},老玩家{number},{random.randint(1, 500)}\n" for number in range(rows))
    path.write_text("external_id,name,cards\n" + "".join(lines), encoding="utf-8")


async def measure(plan: LoadPlan, sheet: Path, database: str | None) -> Json:
    async with (
        TemporaryCluster(**NO_LIMITS, database=database) as cluster,
        LoadDriver(plan, cluster.url, cluster.admin_token, cluster.processes).playing() as driver,
    ):
        store = ["--data", str(cluster.data), *(["--database", database] if database else [])]
        waits_s = driver.stats.waits_s
        await asyncio.sleep(_WARM_UP_S)
        waits_s.clear()
        await asyncio.sleep(plan.seconds)
        before = _figures(waits_s)
        waits_s.clear()
        began_at = perf_counter()
        imported = await _paizhuo("players", "import", str(sheet), *store)
        took_s = perf_counter() - began_at
        # Moves that the import has held up are counted too.
        await asyncio.sleep(plan.every_s or 0)
        report = {"added": imported["added"], "import_s": round(took_s, 1), "before": before}
        report |= {"during": _figures(waits_s), "errors": dict(driver.stats.errors)}
        await _paizhuo("audit", *store)
        return report


async def _paizhuo(*arguments: str) -> Json:
    # The caller's own settings could name a real database.
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("PAIZHUO_")}
    process = await asyncio.create_subprocess_exec(
        *python_module("deploy"), *arguments, "--json", stdout=asyncio.subprocess.PIPE, env=environment
    )
    printed, _ = await process.communicate()
    if process.returncode:
        raise CommandError(f"paizhuo {arguments[0]} failed: {printed.decode()[:500]}")
    report: Json = json.loads(printed)
    return report


def _figures(waits_s: list[float]) -> Json:
    if not (ordered := sorted(waits_s)):
        raise CommandError("The tables made no move")
    shares = {"p50_ms": 0.5, "p99_ms": 0.99, "max_ms": 1}
    waits = {name: round(1000 * ordered[math.ceil(share * len(ordered)) - 1], 1) for name, share in shares.items()}
    return {"moves": len(ordered), **waits}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.importing", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="players in the file (100000)")
    parser.add_argument("--tables", type=int, default=200, help="tables in play (200)")
    parser.add_argument("--every", type=float, default=1, help="seconds between a table's moves (1)")
    parser.add_argument("--seconds", type=float, default=20, help="how long moves are timed before the import (20)")
    parser.add_argument("--postgres", action="store_true", help="use a PostgreSQL of its own in place of SQLite")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")
    got = parser.parse_args(arguments)
    if min(got.rows, got.tables) < 1 or not 0 < got.every <= got.seconds:
        parser.error("--rows and --tables must be 1 or more, and --every above 0 and within --seconds")
    plan = LoadPlan(list(GAMES.values()), got.tables, got.seconds, every_s=got.every)
    allow_many_sockets()
    try:
        with ExitStack() as stack:
            sheet = Path(stack.enter_context(tempfile.TemporaryDirectory()), "players.csv")
            write_sheet(sheet, got.rows)
            database = stack.enter_context(Postgres()).fresh_database() if got.postgres else None
            report = uvloop.run(measure(plan, sheet, database))
    except CommandError as error:
        sys.exit(str(error))
    if got.json:
        print(json.dumps(report))
        return
    where = "PostgreSQL" if got.postgres else "SQLite"
    print(f"Imported {report['added']:,} players into {where} in {report['import_s']} s, beside {got.tables} tables.")
    print(f"{'':<8}" + "".join(f"{name.replace('_', ' '):>10}" for name in report["before"]))
    for when in ("before", "during"):
        print(f"{when:<8}" + "".join(f"{figure:>10,}" for figure in report[when].values()))
    print(f"Errors at the tables: {report['errors'] or 'none'}. The audit found no faults.")


if __name__ == "__main__":
    main()
