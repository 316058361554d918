"""`paizhuo load`."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import aiohttp
import typer
import uvloop
from rich.console import Console
from rich.table import Table

from cluster.runtime.open_files import allow_many_sockets
from cluster.settings import Settings, load_settings
from cluster.store.db.database import Database
from deploy.commands.support.options import ActorsPerNodeOption, DatabaseOption, RoomsPerActorOption
from deploy.commands.support.progress import progress
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.drills.load import sizing
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.http import HttpClient
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.players import new_players
from deploy.errors import CommandError
from deploy.launch.data_folder import read_admin_token, read_run
from engine.game import Json
from engine.registry import GAMES


def load(
    rooms: Annotated[int, typer.Option(min=1, help="Rooms, each with a socket a seat.")] = 100,
    game: Annotated[str, typer.Option(help=f"{', '.join(GAMES)}, or mixed.")] = "mixed",
    seconds: Annotated[float, typer.Option(min=0.1, help="How long to measure.")] = 20,
    warm_up: Annotated[float, typer.Option(min=0, help="Seconds of play before that.")] = 5,
    every: Annotated[
        float | None, typer.Option(min=0.001, help="Seconds between a room's moves.", show_default="a closed loop")
    ] = None,
    reconnect: Annotated[bool, typer.Option("--reconnect", help="Last, all players reconnect at once.")] = False,
    url: Annotated[str | None, typer.Option(help="Drive this cluster, with PAIZHUO_ADMIN_TOKEN.")] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Drive the cluster that runs on this folder.")
    ] = None,
    database: DatabaseOption = None,
    gateways: Annotated[
        int | None, typer.Option(min=1, help="Gateways of its own cluster.", show_default="as its sockets need")
    ] = None,
    actors_per_node: ActorsPerNodeOption = None,
    rooms_per_actor: RoomsPerActorOption = None,
    processes: Annotated[
        int | None, typer.Option(min=1, help="Processes of the driver.", show_default="as its sockets need")
    ] = None,
    deflate: Annotated[bool, typer.Option("--deflate", help="Ask for compressed states, like the web client.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as the last line.")] = False,
) -> None:
    """Play real games over real sockets, and measure. Without --url or --data it starts a cluster of its own."""
    if game != "mixed" and game not in GAMES:
        raise CommandError(f"There is no game {game!r}; there are: {', '.join(GAMES)}, mixed")
    own = {"database": database, "gateways": gateways}
    own |= {"actors_per_node": actors_per_node, "rooms_per_actor": rooms_per_actor}
    is_running = url is not None or data is not None
    if is_running and (given := [name for name, value in own.items() if value is not None]):
        raise CommandError(f"--{given[0].replace('_', '-')} is for a cluster of its own: leave out --url and --data")
    games = list(GAMES.values()) if game == "mixed" else [GAMES[game]]
    plan = LoadPlan(
        games, rooms, seconds, warm_up, every, reconnect=reconnect, leaves_rooms=is_running, deflate=deflate
    )
    allow_many_sockets()
    plan = replace(plan, processes=sizing.driver_processes(plan, processes))
    with progress() as show:
        report = uvloop.run(_drive_running(plan, url, data, show) if is_running else _drive_own(plan, own, show))
    if as_json:
        print(json.dumps(report))
    else:
        _print(report)
    if report["errors"]:
        raise typer.Exit(1)


async def _drive_own(plan: LoadPlan, settings: Json, show: Callable[[str], None]) -> Json:
    show("Starting a cluster")
    async with TemporaryCluster(**NO_LIMITS, **sizing.cluster_for(plan, settings)) as cluster:
        with closing(Database(Settings(data=cluster.data, database=settings["database"]).database_url)) as store:
            players = partial(new_players, store)
            return await LoadDriver(plan, cluster.url, cluster.admin_token, cluster.processes, show, players).run()


async def _drive_running(plan: LoadPlan, url: str | None, data: Path | None, show: Callable[[str], None]) -> Json:
    run = None if data is None else read_run(data)
    if (url := url or (run["url"] if run else None)) is None:
        raise CommandError(f"No cluster runs on {data}")
    if not url.startswith(("http://", "https://")):
        raise CommandError("--url must begin with http:// or https://")
    if (token := load_settings().admin_token or (read_admin_token(data) if data else None)) is None:
        raise CommandError("Give the cluster's admin token in PAIZHUO_ADMIN_TOKEN")
    async with aiohttp.ClientSession() as session:
        free = await HttpClient(session, url.rstrip("/"), token, Counter()).free_rooms()
    sizing.check_room_capacity(plan, free, "rooms_per_actor or actors_per_node, or add a node")
    roles = TemporaryCluster(data).processes if run else None
    return await LoadDriver(plan, url.rstrip("/"), token, roles, show).run()


def _print(report: Json) -> None:
    pace = "a closed loop" if report["every_s"] is None else f"a move every {report['every_s']:g} s each"
    waits = ", ".join(f"{name} {report[f'{name}_ms']}" for name in ("p50", "p90", "p99", "p999", "max"))
    errors = ", ".join(f"{count} {code}" for code, count in report["errors"].items())
    events = ", ".join(f"{count} {kind}" for kind, count in report["cluster_events"].items())
    rows = [
        ("rooms", f"{report['rooms']} of {', '.join(report['games'])} on {report['shards']} shards, {pace}"),
        ("moves a second", f"{report['moves_per_s']:,.0f} over {report['seconds']} s"),
        ("latency, ms", waits),
        ("errors", errors or "none"),
        ("shards handed over", str(report["shards_handed_over"])),
        ("shards", f"{report['shards_at_start']} at the start; in the timeline since: {events or 'nothing'}"),
        ("opening a room", f"{report['create_p50_ms']} ms"),
    ]
    if "reconnect_s" in report:
        rows.append(("all reconnected in", f"{report['reconnect_s']} s"))
    if "roles" in report:
        rows.append(("each further room", f"{report['kb_per_further_room']} KB"))
        rows.append(("CPU a move", f"{report['cpu_us_per_move']} µs, on {report['cluster_cores']} cores"))
        for role, used in report["roles"].items():
            rows.append((f"  {role}", f"{used['cpu_us_per_move']} µs, {used['memory_mb']} MB"))
        rows.append(("other work", f"{report['other_cores']} cores"))
    limit = ": the driver was the limit, so the cluster can do more" if report["driver_is_the_limit"] else ""
    rows.append(("driver", f"{report['driver_cores']} cores in {report['driver_processes']} processes{limit}"))
    if report["every_s"] is not None:
        rows.append(("driver's longest lag", f"{report['driver_longest_lag_ms']} ms"))
    table = Table(show_header=False, box=None)
    for row in rows:
        table.add_row(*row)
    Console(highlight=False).print(table)
