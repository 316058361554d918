"""A real `paizhuo up` for a test or a drill, which is gone afterwards."""

import asyncio
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import aiohttp
import psutil

from deploy.errors import CommandError
from deploy.launch.data_folder import Run, read_admin_token, read_run
from deploy.launch.linux import end_with_parent
from deploy.launch.parts import python_module
from deploy.launch.ports import LOOPBACK, free_port
from deploy.launch.reaper import kill_sessions, members_of

NO_LIMITS: dict[str, Any] = dict.fromkeys(
    ("commands_per_s", "requests_per_s", "sockets_per_address", "signups_per_hour"), 10**6
)
"""Settings for a driver whose many fast players all come from one address."""

_STOP_PATIENCE_S = 40


class Throwaway:
    """`async with Throwaway(nodes=2, vote_timeout_s=5) as cluster` is ready to play on.

    Without `data` it uses a temporary folder. `program` must become the `paizhuo` command. The caller's own
    `PAIZHUO_` variables are left out, so that a drill never lands on a real database.
    """

    def __init__(self, data: Path | None = None, *, program: Sequence[str] | None = None, **settings: object) -> None:
        self._is_temporary = data is None
        self.data = (data or Path(tempfile.mkdtemp(prefix="paizhuo-throwaway-"))).resolve()
        self.settings = {"host": LOOPBACK, "port": free_port(), **settings, "data": self.data}
        """Read at each `start`."""
        self.url = f"http://{LOOPBACK}:{self.settings['port']}"
        self._program = program or python_module("deploy")
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._launcher: subprocess.Popen[bytes] | None = None

    async def __aenter__(self) -> Self:
        try:
            await self.start()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self.stop()
        finally:
            self._output.close()
            if self._is_temporary:
                shutil.rmtree(self.data, ignore_errors=True)

    @property
    def admin_token(self) -> str:
        return str(self.settings.get("admin_token") or read_admin_token(self.data))

    @property
    def run(self) -> Run:
        """The launcher's run.json: the pids of nats, head, nodes and gateways."""
        if (run := read_run(self.data)) is None:
            raise CommandError(f"No cluster runs on {self.data}")
        return run

    @property
    def output(self) -> str:
        """All that the launcher has printed."""
        return os.pread(self._output.fileno(), 2**20, 0).decode(errors="replace")

    async def start(self, *, wait: bool = True) -> None:
        """Also after `stop` or `kill_all`, on the same folder and port."""
        if self._launcher is not None:
            (self.data / "run.json").unlink(missing_ok=True)
        self._launcher = self._spawn()
        if wait:
            await self.wait_ready()

    async def wait_ready(self, timeout_s: float = 120) -> None:
        """Until a room can be created, and every node, gateway and supervisor is running and reporting."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while not await self._is_whole():
                    if self._launcher is None or self._launcher.poll() is not None:
                        raise CommandError(f"The cluster has ended: {self.output.strip().rpartition(chr(10))[2]}")
                    await asyncio.sleep(0.1)
                return
        raise CommandError(f"The cluster on {self.data} was not ready after {timeout_s:g} s")

    async def admin(self, method: str, path: str, json: object = None) -> Any:
        """The answer of a route under /api/v1, called with the admin token. A refusal raises."""
        headers = {"Authorization": f"Bearer {self.admin_token}"}
        async with (
            aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(10), raise_for_status=True) as session,
            session.request(method, f"{self.url}/api/v1{path}", json=json) as response,
        ):
            return await response.json(content_type=None)

    async def cluster(self) -> Any:
        """GET /admin/cluster."""
        return await self.admin("GET", "/admin/cluster")

    def processes(self) -> dict[str, list[psutil.Process]]:
        """Every process, under `launcher`, `nats`, `gateway`, `actor`, `supervisor` or `ray` (the nodes' own)."""
        run = self.run
        roles: dict[str, list[psutil.Process]] = {"launcher": [], "actor": [], "supervisor": [], "ray": []}
        roles["nats"] = members_of({run["nats"] or -1})
        roles["gateway"] = members_of({pid for pid in run["gateways"] if pid})
        for process in members_of({node["pid"] for node in run["nodes"] if node["pid"]}):
            with suppress(psutil.Error):
                title = "".join(process.cmdline()[:1])
                role = "actor" if "RoomShell" in title else "supervisor" if "SupervisorShell" in title else "ray"
                roles[role].append(process)
        with suppress(psutil.Error):
            launcher = psutil.Process(run["launcher"])
            others = {process for processes in roles.values() for process in processes}
            roles["launcher"] = [launcher, *(child for child in launcher.children() if child not in others)]
        return roles

    def node_processes(self, node_id: str) -> list[psutil.Process]:
        """A node of /admin/cluster: Ray's processes there, and its actors."""
        return members_of({node["pid"] for node in self.run["nodes"] if node["id"] == node_id and node["pid"]})

    async def kill_all(self) -> None:
        """kill -9 of every process at once, like a power cut."""
        if self._launcher is None or self._launcher.poll() is not None:
            return
        sessions = set()
        with suppress(psutil.Error):
            launcher = psutil.Process(self._launcher.pid)
            launcher.suspend()
            for process in launcher.children(recursive=True):
                with suppress(OSError):
                    sessions.add(os.getsid(process.pid))
        self._launcher.kill()
        # A child that has only just been forked is still in our own session.
        await asyncio.to_thread(kill_sessions, sessions - {os.getsid(0)})
        await asyncio.to_thread(self._launcher.wait)

    async def stop(self, how: signal.Signals = signal.SIGTERM) -> int | None:
        """Signal the launcher, and return its exit status."""
        if self._launcher is None:
            return None
        if self._launcher.poll() is None:
            self._launcher.send_signal(how)
            try:
                await asyncio.to_thread(self._launcher.wait, _STOP_PATIENCE_S)
            except subprocess.TimeoutExpired:
                await self.kill_all()
        return self._launcher.returncode

    def _spawn(self) -> "subprocess.Popen[bytes]":
        environment = {
            key: value
            for key, value in os.environ.items()
            if not key.upper().startswith("PAIZHUO_") or key == "PAIZHUO_NATS_SERVER"
        }
        for name, value in self.settings.items():
            if value is not None:
                environment[f"PAIZHUO_{name.upper()}"] = ",".join(value) if isinstance(value, list) else str(value)
        return subprocess.Popen(
            [*self._program, "up"],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            # A test run or a drill that is killed takes its cluster with it.
            preexec_fn=end_with_parent,
        )

    async def _is_whole(self) -> bool:
        run = read_run(self.data)
        if run is None or not run["ready"]:
            return False
        try:
            async with aiohttp.request("GET", f"{self.url}/readyz", raise_for_status=True):
                cluster = await self.cluster()
        except (aiohttp.ClientError, TimeoutError):
            return False
        pids = [part["pid"] for kind in ("supervisors", "gateways", "shards") for part in cluster[kind]]
        return (
            {node["id"] for node in run["nodes"]} <= {node["id"] for node in cluster["nodes"]}
            and set(run["gateways"]) <= {gateway["pid"] for gateway in cluster["gateways"]}
            and len(cluster["supervisors"]) == 3
            and all(psutil.pid_exists(pid) for pid in pids if pid)
        )
