"""Clustered NATS servers for a test or a drill, which are gone afterwards."""

import json
import secrets
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from cluster.settings import load_settings
from deploy.launch.linux import end_with_parent
from deploy.launch.nats_server import find_nats_server
from deploy.launch.ports import LOOPBACK, free_port


class NatsCluster:
    """`with NatsCluster(3) as nats:` then pass `**nats.settings` to a cluster, whose clients wait for the servers."""

    def __init__(self, size: int) -> None:
        self._program = find_nats_server(load_settings().nats_server)
        self._folder = tempfile.TemporaryDirectory(prefix="paizhuo-nats-")
        self._servers: dict[int, subprocess.Popen[bytes]] = {}
        ports: set[int] = set()
        while len(ports) < 2 * size:
            ports.add(free_port())
        self._client_ports, self._route_ports = sorted(ports)[:size], sorted(ports)[size:]
        self.size = size
        self.settings: dict[str, Any] = {
            "nats_urls": [f"nats://{LOOPBACK}:{port}" for port in self._client_ports],
            "nats_user": "paizhuo",
            "nats_password": secrets.token_hex(16),
        }

    def __enter__(self) -> Self:
        for index in range(self.size):
            self.start(index)
        return self

    def __exit__(self, *_: object) -> None:
        for index in list(self._servers):
            self.kill(index)
        self._folder.cleanup()

    @property
    def pids(self) -> list[int]:
        return [server.pid for server in self._servers.values()]

    def start(self, index: int) -> None:
        user, password = self.settings["nats_user"], self.settings["nats_password"]
        authorization = {"user": user, "password": password, "timeout": 10}
        config: dict[str, object] = {
            "listen": f"{LOOPBACK}:{self._client_ports[index]}",
            "authorization": authorization,
        }
        if self.size > 1:
            config["cluster"] = {
                "name": "paizhuo",
                "listen": f"{LOOPBACK}:{self._route_ports[index]}",
                "authorization": authorization,
                "routes": [f"nats://{user}:{password}@{LOOPBACK}:{port}" for port in self._route_ports],
            }
        path = Path(self._folder.name) / f"{index}.conf"
        path.write_text(json.dumps(config, indent=2))
        self._servers[index] = subprocess.Popen(
            [self._program, "--config", str(path)], stderr=subprocess.DEVNULL, preexec_fn=end_with_parent
        )

    def kill(self, index: int) -> None:
        server = self._servers.pop(index)
        server.kill()
        server.wait()
