"""The data folder: its lock, the admin token, and run.json, which names the processes now running on it."""

import fcntl
import json
import logging
import os
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from deploy.errors import CommandError
from deploy.launch.child_process import ChildProcess

log = logging.getLogger(__name__)

_LOCK_TIMEOUT_S = 2


class RunningNode(TypedDict):
    id: str | None
    """As in /admin/cluster; None until the node has joined."""
    pid: int | None


class Run(TypedDict):
    """A pid is None while that process is being restarted. Each one leads a session that holds its descendants."""

    url: str | None
    ready: bool
    """The cluster has become ready and is not stopping. /readyz says whether it is ready now."""
    launcher: int
    nats: int | None
    head: int | None
    nodes: list[RunningNode]
    """The head comes first."""
    gateways: list[int | None]


def admin_token_path(data: Path) -> Path:
    return data / "admin-token"


def read_admin_token(data: Path) -> str | None:
    path = admin_token_path(data)
    try:
        return path.read_text(encoding="utf-8-sig").strip() or None
    except FileNotFoundError:
        return None
    except (OSError, UnicodeDecodeError) as error:
        raise CommandError(f"Cannot read {path}: {getattr(error, 'strerror', 'it is not UTF-8')}") from None


def read_run(data: Path) -> Run | None:
    """None if no launcher has written one. A killed launcher leaves its last one behind."""
    try:
        run: Run = json.loads((data / "run.json").read_bytes())
    except (OSError, ValueError):
        return None
    return run


class DataFolder:
    """Held by one launcher at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        try:
            # The store holds every hidden card.
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.lock = os.open(self.path / "lock", os.O_RDWR | os.O_CREAT, 0o600)
            self._take_lock()
            self._write("run.json", "null")
            self.remove_run()
        except OSError as error:
            reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise CommandError(f"Cannot write to the data folder {self.path}: {reason}") from None

    def admin_token(self) -> str:
        token = read_admin_token(self.path)
        if token is None:
            token = secrets.token_hex(24)
            self._write(admin_token_path(self.path).name, f"{token}\n")
        return token

    def record_run(self, url: str | None, ready: bool, children: Sequence[ChildProcess]) -> None:
        pids = {child.role: child.pid for child in children}
        run = Run(
            url=url,
            ready=ready,
            launcher=os.getpid(),
            nats=pids.get("nats"),
            head=pids.get("head"),
            nodes=[
                RunningNode(id=child.announcement, pid=child.pid)
                for child in children
                if child.role in ("head", "node")
            ],
            gateways=[child.pid for child in children if child.role == "gateway"],
        )
        try:
            self._write("run.json", json.dumps(run, indent=2) + "\n")
        except OSError as error:
            log.warning("Cannot write run.json: %s", error)

    def touch_run(self) -> None:
        """Liveness probes check the file's modification time."""
        with suppress(OSError):
            os.utime(self.path / "run.json")

    def remove_run(self) -> None:
        (self.path / "run.json").unlink(missing_ok=True)

    def _take_lock(self) -> None:
        # The processes of a launcher that was just killed take a moment to go.
        deadline = time.monotonic() + _LOCK_TIMEOUT_S
        while True:
            try:
                fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            except BlockingIOError:
                if time.monotonic() > deadline:
                    run = read_run(self.path)
                    user = f"process {run['launcher']}" if run else "another process"
                    raise CommandError(
                        f"The data folder {self.path} is already in use by {user}: stop it, or choose another --data"
                    ) from None
                time.sleep(0.05)

    def _write(self, name: str, text: str) -> None:
        draft = self.path / f"{name}.new"
        with open(draft, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(text)
        draft.replace(self.path / name)
