"""The search workers as Ray actors, which Ray restarts when they die."""

import asyncio
import os
import secrets
import time
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from actors.fleet.ray_shells import NAMESPACE, live_nodes, own_node_id, run_and_exit, wire

SEARCH_LABELS = {"paizhuo/search": "1"}
"""On a node whose release can run a search worker."""

_SILENT_S = 60
"""Long, because a worker on a fully busy machine hardly runs."""


class SearchShell:
    def run(self, worker_id: str) -> None:
        run_and_exit(_search(worker_id, own_node_id()))


async def _search(worker_id: str, node_id: str) -> None:
    from actors.search.worker import SearchWorker

    worker = SearchWorker(await wire("search worker"), worker_id, node_id)
    # This thread now runs only while a core has nothing else to do. Ray's own threads keep their priority.
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    worker.start()
    await asyncio.Event().wait()


class RaySearchPool:
    """The head's process keeps so many workers on each node. `mend` blocks."""

    def __init__(self, workers_per_node: int) -> None:
        self._remote: Any = ray.remote(SearchShell)
        self._workers_per_node = workers_per_node
        self._workers: dict[str, tuple[str, Any, Any]] = {}
        """By id: its node, its actor, and the call that Ray repeats on each restart."""
        self._heard_at: dict[str, float] = {}

    def heard(self, worker_id: str) -> None:
        if worker_id in self._workers:
            self._heard_at[worker_id] = time.monotonic()

    def mend(self, bus_is_heard: bool) -> None:
        nodes = live_nodes(SEARCH_LABELS)
        for worker_id, (node, actor, _) in list(self._workers.items()):
            if node not in nodes or (bus_is_heard and time.monotonic() - self._heard_at[worker_id] > _SILENT_S):
                del self._workers[worker_id], self._heard_at[worker_id]
                ray.kill(actor)
        for node in nodes:
            for _ in range(self._workers_per_node - sum(each == node for each, _, _ in self._workers.values())):
                self._start(node)

    def _start(self, ray_node_id: str) -> None:
        worker_id = f"search-{secrets.token_hex(6)}"
        actor = self._remote.options(
            name=worker_id,
            namespace=NAMESPACE,
            num_cpus=0,
            max_restarts=-1,
            max_task_retries=-1,
            scheduling_strategy=NodeAffinitySchedulingStrategy(ray_node_id, soft=False),
        ).remote()
        self._heard_at[worker_id] = time.monotonic()
        self._workers[worker_id] = ray_node_id, actor, actor.run.remote(worker_id)
