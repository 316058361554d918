"""The supervisors as named, detached Ray actors: one for each on the head, and standbys for all three elsewhere."""

import asyncio
import secrets
from collections.abc import Collection
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from actors.fleet.ray_shells import NAMESPACE, live_nodes, own_node_id, run_and_exit, short_node_id, wire

SUPERVISORS = ("shards", "votes", "presence")
STANDBY = "standby"
STANDBY_LABELS = {"paizhuo/standby": "1"}
"""On a node whose release can run a standby."""

_MOST_STANDBYS = 2
_ROLES = {"shards": "shard", "votes": "vote"}


class SupervisorShell:
    def run(self, name: str) -> None:
        run_and_exit(_supervise(name, own_node_id()))


async def _supervise(name: str, node_id: str) -> None:
    from actors.fleet.ray_fleet import RayFleet
    from actors.supervisors.candidate import Candidate
    from actors.supervisors.programs import programs

    wiring = await wire(f"{_ROLES.get(name, name)} supervisor")
    names = SUPERVISORS if name == STANDBY else [name]
    candidate = Candidate(wiring, programs(RayFleet(wiring), names), node_id, on_head=name != STANDBY)
    candidate.start()
    await asyncio.Event().wait()


class RaySupervisors:
    """The head's process starts them all, since nothing can be started without a head. Its methods block."""

    def __init__(self, ray_node_id: str) -> None:
        self._remote: Any = ray.remote(SupervisorShell)
        self._runs: dict[str, Any] = {}
        self._own = {name: self._start(name, name, ray_node_id) for name in SUPERVISORS}
        self._standbys: dict[str, Any] = {}

    @property
    def standby_nodes(self) -> list[str]:
        return list(self._standbys)

    def restart(self, name: str) -> None:
        ray.kill(self._own[name], no_restart=False)

    def add_standbys(self, last_resorts: Collection[str]) -> None:
        nodes = {short_node_id(ray_id): ray_id for ray_id in live_nodes(STANDBY_LABELS)}
        for node_id in self._standbys.keys() - nodes.keys():
            self.remove_standby(node_id)
        for node_id in sorted(nodes.keys() - self._standbys.keys(), key=last_resorts.__contains__):
            if len(self._standbys) < _MOST_STANDBYS:
                # A killed one keeps its name for as long as its node is out of reach.
                self._standbys[node_id] = self._start(STANDBY, f"{STANDBY}-{secrets.token_hex(4)}", nodes[node_id])

    def remove_standby(self, node_id: str) -> None:
        ray.kill(self._standbys.pop(node_id))

    def stop(self, *, standbys_too: bool) -> None:
        for actor in [*(self._standbys.values() if standbys_too else ()), *self._own.values()]:
            ray.kill(actor)

    def _start(self, role: str, name: str, ray_node_id: str) -> Any:
        actor = self._remote.options(
            name=f"{name}-supervisor",
            namespace=NAMESPACE,
            lifetime="detached",
            num_cpus=0,
            max_restarts=-1,
            # Ray repeats the call to `run` on each restarted actor.
            max_task_retries=-1,
            scheduling_strategy=NodeAffinitySchedulingStrategy(ray_node_id, soft=False),
        ).remote()
        self._runs[f"{role} {ray_node_id}"] = actor.run.remote(role)
        return actor
