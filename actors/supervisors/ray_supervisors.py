"""The three supervisors as named, detached Ray actors."""

import asyncio
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from actors.fleet.ray_shells import NAMESPACE, run_and_exit, wire

SUPERVISORS = ("shards", "votes", "presence")


class SupervisorShell:
    def run(self, name: str) -> None:
        run_and_exit(_supervise(name))


async def _supervise(name: str) -> None:
    if name == "shards":
        from actors.fleet.ray_fleet import RayFleet
        from actors.supervisors.shards import ShardSupervisor

        shards = ShardSupervisor(await wire("shard supervisor"), RayFleet())
        shards.start()
    elif name == "votes":
        from actors.supervisors.votes import VoteSupervisor

        votes = VoteSupervisor(await wire("vote supervisor"))
        votes.start()
    else:
        from actors.supervisors.presence import PresenceSupervisor

        presence = PresenceSupervisor(await wire("presence supervisor"))
        presence.start()
    await asyncio.Event().wait()


class RaySupervisors:
    """They stay on the head. Ray takes many seconds to miss any other node, and would restart them only then."""

    def __init__(self, ray_node_id: str) -> None:
        remote: Any = ray.remote(SupervisorShell)
        self._actors = {
            name: remote.options(
                name=f"{name}-supervisor",
                namespace=NAMESPACE,
                lifetime="detached",
                num_cpus=0,
                max_restarts=-1,
                # Ray repeats the call to `run` on each restarted actor.
                max_task_retries=-1,
                scheduling_strategy=NodeAffinitySchedulingStrategy(ray_node_id, soft=False),
            ).remote()
            for name in SUPERVISORS
        }
        self._runs = [actor.run.remote(name) for name, actor in self._actors.items()]

    def restart(self, name: str) -> None:
        ray.kill(self._actors[name], no_restart=False)

    def stop(self) -> None:
        for actor in self._actors.values():
            ray.kill(actor)
