"""What the benchmarks on a real cluster share: waiting for it, signalling its processes, and printing the report."""

import asyncio
import json
import signal
import sys
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any

import aiohttp
import psutil
import uvloop

from cluster.runtime.open_files import allow_many_sockets
from deploy.drills.fixtures.temporary_cluster import TemporaryCluster
from deploy.errors import CommandError
from engine.game import Json

_TIMEOUT_S = 120


def run_and_print(measuring: Coroutine[Any, Any, Json], show: Callable[[Json], None], as_json: bool) -> None:
    allow_many_sockets()
    try:
        report = uvloop.run(measuring)
    except CommandError as error:
        sys.exit(str(error))
    if as_json:
        print(json.dumps(report))
    else:
        show(report)


async def until(
    cluster: TemporaryCluster,
    wanted: Callable[[Json], bool],
    path: str = "/admin/cluster",
    timeout_s: float = _TIMEOUT_S,
) -> Json:
    """Returns the first answer that is as wanted."""
    now: Json = {"nodes": []}
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            while True:
                with suppress(aiohttp.ClientError):
                    now = dict(await cluster.admin("GET", path))
                    if wanted(now):
                        return now
                await asyncio.sleep(0.25)
    rooms = [node["rooms"] for node in now["nodes"]]
    raise CommandError(f"The cluster had not recovered after {timeout_s} s. Its nodes had these rooms: {rooms}")


def signal_all(processes: Iterable[psutil.Process], how: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)
