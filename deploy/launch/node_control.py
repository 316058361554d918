"""What a node's own process does over the bus: draining, rejoining, and on the head, minding the actors it starts."""

import asyncio
import logging
import time
from collections import deque
from contextlib import closing, suppress

from actors.search.ray_pool import RaySearchPool
from actors.supervisors.ray_supervisors import RaySupervisors
from cluster.bus import subjects
from cluster.bus.cluster_bus import ClusterBus
from cluster.bus.listening import ListeningSpan
from cluster.messages.base import Request
from cluster.messages.codec import decode, encode
from cluster.messages.heartbeats import CandidateHeartbeat, ClusterMap, SupervisorHeartbeat
from cluster.messages.nodes import REJOIN_EVERY_S, Rejoin
from cluster.messages.search import SearchHeartbeat
from cluster.messages.supervisors import Drain
from cluster.runtime.tasks import Tasks
from cluster.settings import Settings
from cluster.store.db.database import Database

log = logging.getLogger(__name__)

_SUPERVISOR_SILENCE_S = 10
_STANDBY_START_S = 45
_MIND_EVERY_S = 1
_SEARCH_STARTS_AFTER_S = 3
"""The first room actors start before it does."""
_REMEMBERED_NODES = 100
_BREAK_S = 3
_MAPS_BEFORE_REJOINING = 10
_MAPS_WITHOUT_NODE = 30
_UNLISTED_S = 15


async def _connect(settings: Settings, name: str) -> ClusterBus:
    return await ClusterBus.connect(settings, name, Database(settings.database_url))


async def mind_supervisors(settings: Settings, supervisors: RaySupervisors) -> None:
    """Ray restarts a supervisor that dies, but not one that is frozen or stuck. It is slow to miss a standby's node."""
    now, listening = asyncio.get_running_loop().time, ListeningSpan(_BREAK_S)
    own_heard_at: dict[str, float] = {}
    standby_due_at: dict[str, float] = {}
    failed_nodes: deque[str] = deque(maxlen=_REMEMBERED_NODES)
    search_pool = RaySearchPool(settings.search_workers)

    def hear(payload: bytes) -> None:
        listening.heard()
        if (beat := decode(CandidateHeartbeat, payload))["on_head"]:
            own_heard_at.update(dict.fromkeys(beat["names"], now()))
        elif beat["node"] in standby_due_at:
            standby_due_at[beat["node"]] = now() + _SUPERVISOR_SILENCE_S

    def mend() -> None:
        if listening.unbroken_s > _SUPERVISOR_SILENCE_S:
            for name in [name for name, at in list(own_heard_at.items()) if now() - at > _SUPERVISOR_SILENCE_S]:
                log.warning("The %s supervisor is silent; restarting it", name)
                del own_heard_at[name]
                supervisors.restart(name)
            for node_id in [node_id for node_id in supervisors.standby_nodes if now() > standby_due_at[node_id]]:
                log.warning("The standby supervisor is silent; replacing it", extra={"node": node_id})
                failed_nodes.append(node_id)
                supervisors.remove_standby(node_id)
                del standby_due_at[node_id]
        # The head's own start first, since players may be waiting for them.
        if own_heard_at:
            supervisors.add_standbys(failed_nodes)
        if listening.unbroken_s > _SEARCH_STARTS_AFTER_S:
            search_pool.mend(listening.unbroken_s > _SUPERVISOR_SILENCE_S)
        for node_id in standby_due_at.keys() - set(supervisors.standby_nodes):
            del standby_due_at[node_id]
        for node_id in supervisors.standby_nodes:
            standby_due_at.setdefault(node_id, now() + _STANDBY_START_S)

    bus = await _connect(settings, "head")
    bus.subscribe(subjects.CANDIDATES, hear)
    bus.subscribe(subjects.SEARCH_HEARTBEATS, lambda payload: search_pool.heard(decode(SearchHeartbeat, payload)["id"]))
    while True:
        await asyncio.sleep(_MIND_EVERY_S)
        await asyncio.to_thread(mend)


async def wait_for_turn_to_rejoin(settings: Settings, node_id: str) -> None:
    """Returns when the shard supervisor has drained the node, has tried to for `node_drain_s`, or has no use for it."""
    maps: asyncio.Queue[ClusterMap] = asyncio.Queue()

    def hear(payload: bytes) -> None:
        if (mapped := decode(SupervisorHeartbeat, payload)["map"]) is not None and mapped["nodes"]:
            maps.put_nowait(mapped)

    with closing(Database(settings.database_url)) as store:
        bus = await ClusterBus.connect(settings, f"node {node_id}", store)
        asking = Tasks()
        try:
            bus.subscribe(subjects.SUPERVISOR_HEARTBEATS, hear)
            request = encode(Request(Rejoin.kind, Rejoin(node_id)))
            asking.every(REJOIN_EVERY_S, lambda: bus.publish(subjects.SHARD_SUPERVISOR, request))
            await until_drained(maps, node_id, settings.node_drain_s)
        finally:
            asking.cancel()
            await bus.close()


async def until_drained(maps: asyncio.Queue[ClusterMap], node_id: str, drain_s: float) -> None:
    now, unlisted, give_up_at = asyncio.get_running_loop().time, 0, float("inf")
    # An older release's supervisor lists no stranded node, and fails its shards over.
    while unlisted < _MAPS_BEFORE_REJOINING and now() < give_up_at:
        own = next((node for node in (await maps.get())["nodes"] if node["id"] == node_id), None)
        unlisted = unlisted + 1 if own is None else 0
        if own is not None and own["draining"]:
            if own["empty"]:
                return
            give_up_at = min(give_up_at, now() + drain_s)


async def is_under_another_head(settings: Settings, node_id: str) -> bool:
    """Whether a node that has joined a head stays unknown to the shard supervisor of its own store."""
    listed: asyncio.Queue[bool] = asyncio.Queue()

    def hear(payload: bytes) -> None:
        mapped = decode(SupervisorHeartbeat, payload)["map"]
        if mapped is not None and mapped["nodes"] and not mapped.get("head_away"):
            listed.put_nowait(any(node["id"] == node_id and not node.get("stranded") for node in mapped["nodes"]))

    with closing(Database(settings.database_url)) as store:
        bus = await ClusterBus.connect(settings, f"node {node_id}", store)
        try:
            bus.subscribe(subjects.SUPERVISOR_HEARTBEATS, hear)
            maps, give_up_at = 0, time.monotonic() + _UNLISTED_S
            while not await listed.get():
                maps += 1
                if maps >= _MAPS_WITHOUT_NODE and time.monotonic() > give_up_at:
                    return True
            return False
        finally:
            await bus.close()


async def drain(settings: Settings, node_id: str) -> None:
    """Returns when the node serves no shard, when nobody could take its shards, or after `node_drain_s`."""
    log.info("Draining", extra={"node": node_id})
    reports: asyncio.Queue[ClusterMap] = asyncio.Queue()

    def hear(payload: bytes) -> None:
        if (mapped := decode(SupervisorHeartbeat, payload)["map"]) is not None:
            reports.put_nowait(mapped)

    with suppress(TimeoutError):
        async with asyncio.timeout(settings.node_drain_s):
            bus = await asyncio.wait_for(_connect(settings, f"node {node_id}"), _SUPERVISOR_SILENCE_S)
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
