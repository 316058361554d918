"""Each Ray actor is a thin shell that gives a plain asyncio class its bus and store, and runs it.

A shell's one method never returns. It keeps the main thread, where Ray would otherwise wake a hundred times a second
to look for signals, and whoever calls it hears of the actor's death at once, because the call fails.
"""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import ray
import uvloop
from ray._private.worker import global_worker

# The head's process imports this module only to name the shells, so each imports its own part when it runs.
if TYPE_CHECKING:
    from cluster.settings import Settings
    from cluster.wiring import Wiring

log = logging.getLogger(__name__)

NAMESPACE = "paizhuo"

_THREAD_TURN_S = 0.0002
"""While the rooms compute, a commit's thread waits this long for the GIL after each call into the driver."""


def short_node_id(ray_node_id: str) -> str:
    """Ray's own has 56 digits, and operators type these."""
    return ray_node_id[:8]


def own_node_id() -> str:
    return short_node_id(ray.get_runtime_context().get_node_id())


def live_nodes(labels: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Those with these labels, by Ray's own id. `ray.nodes()` would abort the process when a new head answers."""
    listed = global_worker.gcs_client.get_all_node_info().values()  # type: ignore[attr-defined]
    wanted = (labels or {}).items()
    return {
        node.node_id.hex(): node for node in listed if node.state == node.ALIVE and wanted <= dict(node.labels).items()
    }


class RoomShell:
    def run(self, actor_id: str) -> None:
        run_and_exit(_serve_rooms(actor_id, own_node_id()))


async def _serve_rooms(actor_id: str, node_id: str) -> None:
    from actors.fleet.actor_process import ActorProcess
    from cluster.runtime.tasks import Tasks

    wiring = await wire(actor_id, writes_in_place=True)
    sys.setswitchinterval(_THREAD_TURN_S)
    process = ActorProcess(wiring, actor_id, node_id, lambda guest_id: _connect(wiring.settings, guest_id, True))
    tasks = Tasks()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, lambda: tasks.spawn(process.release()))
    process.start()
    await process.finished.wait()


async def wire(role: str, writes_in_place: bool = False) -> "Wiring":
    """Settings come from the node's environment, so that no secret passes through Ray."""
    from cluster.runtime.garbage import pace_garbage_collector
    from cluster.runtime.logs import start_logging
    from cluster.settings import load_settings

    settings = load_settings()
    start_logging(role, settings.data)
    wiring, _ = await _connect(settings, role, writes_in_place)
    pace_garbage_collector()
    return wiring


async def _connect(
    settings: "Settings", name: str, writes_in_place: bool
) -> "tuple[Wiring, Callable[[], Awaitable[None]]]":
    from cluster.bus.cluster_bus import ClusterBus
    from cluster.store.db.database import Database
    from cluster.wiring import Wiring

    store = Database(settings.database_url, writes_in_place)
    bus = await ClusterBus.connect(settings, name, store)

    async def close() -> None:
        await bus.close()
        store.close()

    return Wiring(settings, bus, store), close


def run_and_exit(work: Coroutine[Any, Any, None]) -> NoReturn:
    # Imports make no garbage worth the time that looking for it takes.
    gc.disable()
    # Until an actor sets a handler of its own, it has nothing to hand over. Ray's would log a stop as a crash.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        uvloop.new_event_loop().run_until_complete(work)
    except BaseException:
        log.exception("The actor failed")
        os._exit(1)
    os._exit(0)
