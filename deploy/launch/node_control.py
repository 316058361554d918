"""What a node's own process does over the bus: draining, and on the head, minding the supervisors."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from actors.supervisors.ray_supervisors import SUPERVISORS
from cluster.bus import subjects
from cluster.bus.listening import ListeningSpan
from cluster.bus.nats_bus import NatsBus
from cluster.messages.base import Request
from cluster.messages.codec import decode, encode
from cluster.messages.heartbeats import ClusterMap, SupervisorHeartbeat
from cluster.messages.supervisors import Drain
from cluster.settings import Settings

log = logging.getLogger(__name__)

_SUPERVISOR_SILENCE_S = 10
_BREAK_S = 3


async def restart_silent_supervisors(settings: Settings, restart: Callable[[str], None]) -> None:
    """Ray restarts a supervisor that dies, but not one that is frozen or stuck."""
    loop = asyncio.get_running_loop()
    listening = ListeningSpan(_BREAK_S)
    last_heard: dict[str, float] = {}

    def hear(payload: bytes) -> None:
        listening.heard()
        last_heard[decode(SupervisorHeartbeat, payload)["name"]] = loop.time()

    bus = await NatsBus.connect(settings, "head")
    bus.subscribe(subjects.SUPERVISOR_HEARTBEATS, hear)
    while True:
        await asyncio.sleep(1)
        for name in SUPERVISORS:
            if name in last_heard and min(loop.time() - last_heard[name], listening.unbroken_s) > _SUPERVISOR_SILENCE_S:
                log.warning("The %s supervisor is silent; restarting it", name)
                del last_heard[name]
                await asyncio.to_thread(restart, name)


async def drain(settings: Settings, node_id: str) -> None:
    """Returns when the node serves no shard, when nobody could take its shards, or after `node_drain_s`."""
    log.info("Draining", extra={"node": node_id})
    reports: asyncio.Queue[ClusterMap] = asyncio.Queue()

    def hear(payload: bytes) -> None:
        if (mapped := decode(SupervisorHeartbeat, payload)["map"]) is not None:
            reports.put_nowait(mapped)

    with suppress(TimeoutError):
        async with asyncio.timeout(settings.node_drain_s):
            bus = await asyncio.wait_for(NatsBus.connect(settings, f"node {node_id}"), _SUPERVISOR_SILENCE_S)
            bus.subscribe(subjects.SUPERVISOR_HEARTBEATS, hear)
            while True:
                # Asked again and again, since the message may be lost and the supervisor may restart.
                bus.publish(subjects.SHARD_SUPERVISOR, encode(Request(Drain.kind, Drain(node_id))))
                report = await asyncio.wait_for(reports.get(), _SUPERVISOR_SILENCE_S)
                if any(node["id"] == node_id and node["draining"] and node["empty"] for node in report["nodes"]):
                    log.info("Drained", extra={"node": node_id})
                    return
                if all(node["draining"] for node in report["nodes"]):
                    break
    log.warning("Stopping before the drain is done; any rooms here resume on another node", extra={"node": node_id})
