"""One Ray node, started through Ray's own `Node`: `ray start` cannot put two on a loopback, nor omit the dashboard."""

import socket
import time
from pathlib import Path
from typing import Any

from ray._common.utils import get_system_memory
from ray._private.node import Node
from ray._private.parameter import RayParams
from ray._private.utils import get_num_cpus

from actors.search.ray_pool import SEARCH_LABELS
from actors.supervisors.ray_supervisors import STANDBY_LABELS

_OBJECT_STORE_BYTES = 80 * 2**20


class RayNode(Node):
    def start_api_server(self, **_: Any) -> None:
        """Even with the dashboard off, Ray would start its process, for usage statistics alone."""

    def ended_processes(self) -> list[str]:
        return [name for name, infos in self.all_processes.items() if infos[0].process.poll() is not None]


def start_ray_node(*, address: str, head: str | None, port: int, sharing: int, logs: Path, sockets: Path) -> RayNode:
    """Joins `head`, or else is the head, on `port`. `sharing` nodes divide this machine between them."""
    parameters = RayParams(
        node_ip_address=address,
        gcs_address=head,
        gcs_server_port=None if head else port,
        num_cpus=max(1, int(get_num_cpus()) // sharing),
        num_gpus=0,
        labels=SEARCH_LABELS | (STANDBY_LABELS if head else {}),
        memory=get_system_memory() // sharing,
        object_store_memory=_OBJECT_STORE_BYTES,
        temp_dir=str(logs),
        raylet_socket_name=str(sockets / "raylet"),
        plasma_store_socket_name=str(sockets / "objects"),
        min_worker_port=0,
        max_worker_port=0,
        dashboard_agent_listen_port=0,
        include_dashboard=False,
        include_log_monitor=False,  # type: ignore[arg-type]
        no_monitor=True,
    )
    return RayNode(parameters, head=head is None, shutdown_at_exit=False)


def head_has_moved(host: str, joined_address: str) -> bool:
    """Whether the head's name now resolves to another address. Ray notices only a new head at the old address."""
    try:
        return joined_address not in {str(entry[4][0]) for entry in socket.getaddrinfo(host, None)}
    except OSError:
        return False


def wait_for_head(host: str, port: int) -> tuple[str, str]:
    """Waits until the head listens. Returns its address, and ours on that connection."""
    while True:
        try:
            with socket.create_connection((host, port), timeout=1) as connection:
                return connection.getpeername()[0], connection.getsockname()[0]
        except OSError:
            time.sleep(0.2)
