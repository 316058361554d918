"""How long `paizhuo up` takes beside a bare Ray with one actor, and what the cluster then uses while idle."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from deploy.drills.fixtures.temporary_cluster import TemporaryCluster
from deploy.drills.load.usage import read_cpu, read_memory_mb
from deploy.launch.environment import RAY_KEEPS_TO_ITSELF, prepare_ray_folder, ray_folder

_ROUNDS = 3
_SETTLE_S, _IDLE_S = 10, 30

_BARE_RAY = """
import sys, ray
ray.init(address="local", include_dashboard=False, object_store_memory=80 * 2**20,
         _node_ip_address="127.0.0.1", _temp_dir=sys.argv[1])
class Idle:
    def answer(self): pass
ray.get(ray.remote(Idle).remote().answer.remote())
print("ready", flush=True)
"""


def _bare_ray_s() -> float:
    with tempfile.TemporaryDirectory() as folder:
        prepare_ray_folder(Path(folder))
        environment = {**os.environ, **RAY_KEEPS_TO_ITSELF, "HOME": str(ray_folder(Path(folder)))}
        command, began_at = [sys.executable, "-c", _BARE_RAY, folder], time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as ray:
            if ray.stdout is None or b"ready\n" not in ray.stdout:
                sys.exit("The bare Ray did not start")
            return time.perf_counter() - began_at


async def _up_s(then_idle: bool) -> tuple[float, dict[str, float]]:
    began_at = time.perf_counter()
    async with TemporaryCluster() as cluster:
        took_s = time.perf_counter() - began_at
        if not then_idle:
            return took_s, {}
        await asyncio.sleep(_SETTLE_S)
        processes = cluster.processes()
        began = read_cpu(processes)
        await asyncio.sleep(_IDLE_S)
        cores = sum(read_cpu(processes).since(began).values()) / _IDLE_S
        return took_s, {"idle_cores": round(cores, 3), "idle_mb": round(sum(read_memory_mb(processes).values()))}


def main() -> None:
    bare_s, up_s = [], []
    for number in range(1, _ROUNDS + 1):
        bare_s.append(round(_bare_ray_s(), 2))
        took_s, idle = asyncio.run(_up_s(then_idle=number == _ROUNDS))
        up_s.append(round(took_s, 2))
    ratio = round(statistics.median(up_s) / statistics.median(bare_s), 2)
    print(json.dumps({"bare_ray_s": bare_s, "up_s": up_s, "ratio_of_medians": ratio, **idle}))


if __name__ == "__main__":
    main()
