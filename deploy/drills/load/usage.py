"""CPU and memory of a cluster on this machine, by role."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

Roles = Callable[[], dict[str, list[psutil.Process]]]


@dataclass(frozen=True)
class CpuReading:
    at: float
    by_process: dict[tuple[str, int], float]
    driver_s: float
    machine_s: float

    def since(self, earlier: "CpuReading") -> dict[str, float]:
        """CPU seconds by role. A process that ended meanwhile is not counted."""
        by_role: dict[str, float] = {}
        for (role, pid), used_s in self.by_process.items():
            by_role[role] = by_role.get(role, 0) + used_s - earlier.by_process.get((role, pid), 0)
        return by_role


def read_cpu(processes: dict[str, list[psutil.Process]]) -> CpuReading:
    by_process = {}
    for role, members in processes.items():
        for process in members:
            with suppress(psutil.Error):
                times = process.cpu_times()
                by_process[role, process.pid] = times.user + times.system
    machine = psutil.cpu_times()
    busy_s = machine.user + machine.nice + machine.system + machine.irq + machine.softirq
    return CpuReading(time.perf_counter(), by_process, time.process_time(), busy_s)


def read_memory_mb(processes: dict[str, list[psutil.Process]]) -> dict[str, float]:
    """Proportional set size, which counts a page that processes share once."""
    by_role = dict.fromkeys(processes, 0.0)
    for role, members in processes.items():
        for process in members:
            with suppress(psutil.Error):
                by_role[role] += process.memory_full_info().pss / 2**20
    return by_role


def count_descriptors(processes: dict[str, list[psutil.Process]]) -> int:
    count = 0
    for process in (process for members in processes.values() for process in members):
        with suppress(psutil.Error):
            count += process.num_fds()
    return count
