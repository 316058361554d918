"""How many processes, gateways and rooms per actor a run needs."""

from math import ceil

import psutil

from cluster.placement import default_actor_limit
from cluster.runtime.open_files import open_file_limit
from cluster.settings import Settings
from deploy.drills.load.plan import LoadPlan
from deploy.errors import CommandError
from engine.game import Json

_OTHER_FILES = 512
_SOCKETS_A_DRIVER = 14_000
"""Half of Linux's usual source ports. Beyond that, each connect searches long for a free one."""
_GATEWAY_FILL = 0.95
"""The kernel spreads sockets over the gateways by a hash, so not quite evenly."""
_SPARE_ROOMS = 1.25


def driver_processes(plan: LoadPlan, given: int | None) -> int:
    needed = ceil(plan.sockets / _sockets_a_process())
    if given is not None and given < needed:
        raise _too_few(plan, "--processes", needed)
    return min(plan.rooms, given or max(needed, ceil(plan.sockets / _SOCKETS_A_DRIVER)))


def cluster_for(plan: LoadPlan, given: Json) -> Json:
    """The given settings of the driver's own cluster, with those raised that were left out and would not do."""
    gateways = ceil(plan.sockets / (_GATEWAY_FILL * _sockets_a_process()))
    if (given["gateways"] or gateways) < gateways:
        raise _too_few(plan, "--gateways", gateways)
    rooms_per_actor = given["rooms_per_actor"] or Settings.model_fields["rooms_per_actor"].default
    cores, memory_bytes = len(psutil.Process().cpu_affinity()), psutil.virtual_memory().total
    actors = given["actors_per_node"] or default_actor_limit(cores, memory_bytes, rooms_per_actor)
    if given["rooms_per_actor"] is None:
        rooms_per_actor = max(rooms_per_actor, ceil(_SPARE_ROOMS * plan.rooms / actors))
    check_room_capacity(plan, actors * rooms_per_actor, "--rooms-per-actor or --actors-per-node")
    return given | {"gateways": given["gateways"] or gateways, "rooms_per_actor": rooms_per_actor}


def check_room_capacity(plan: LoadPlan, free: int, remedy: str) -> None:
    if plan.rooms > free:
        raise CommandError(f"The cluster has space for {free:,} rooms, not {plan.rooms:,}: raise {remedy}")


def _sockets_a_process() -> int:
    return open_file_limit() - min(_OTHER_FILES, open_file_limit() // 4)


def _too_few(plan: LoadPlan, flag: str, needed: int) -> CommandError:
    return CommandError(
        f"{plan.sockets:,} sockets need {flag} {needed} or more, as a process may open {open_file_limit():,} files"
    )
