"""Keeps a set of child processes running until a signal comes, and leaves none of their processes behind."""

import asyncio
import logging
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from deploy.launch.child_process import ChildProcess, python_module
from deploy.launch.data_folder import DataFolder
from deploy.launch.linux import adopt_orphans

log = logging.getLogger(__name__)

STOP_TIMEOUT_S = 8
_DUPLICATE_SIGNAL_S = 0.5


class Launcher:
    def __init__(self, folder: DataFolder, print_line: Callable[[str], None], url: str | None = None) -> None:
        self._folder = folder
        self._print_line = print_line
        self._url = url
        self._ready = False
        self._signalled_at = 0.0
        self._children: list[ChildProcess] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._ended: asyncio.Future[signal.Signals] = asyncio.get_running_loop().create_future()
        self._skip_wait: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.scratch = Path(tempfile.mkdtemp(prefix="paizhuo-", dir=_short_temporary_folder()))
        """Private, removed at the end, and with a path short enough for a socket."""
        self._reaper = self._start_reaper()
        self.spawn(self._watch_reaper())
        adopt_orphans()
        asyncio.get_running_loop().add_signal_handler(signal.SIGCHLD, _reap_orphans)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Under nohup, SIGHUP stays ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, self._signalled, number)

    @property
    def sessions(self) -> set[int]:
        return {child.pid for child in self._children if child.pid is not None}

    @property
    def all_started(self) -> bool:
        return all(child.announcement is not None for child in self._children if child.announces)

    def start(self, child: ChildProcess) -> None:
        self._children.append(child)
        self.spawn(child.keep_running(self._record, self.report))

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs a task whose failure ends the launcher."""
        task = asyncio.create_task(work)
        task.add_done_callback(self._check)
        self._tasks.append(task)

    def report(self, problem: str) -> None:
        log.warning("%s", problem)
        self._print_line(problem)

    def mark_ready(self) -> None:
        self._ready = True
        self._record()

    async def until_signal(self) -> signal.Signals:
        return await self._ended

    async def stop(self, *roles: str, how: signal.Signals = signal.SIGINT, timeout_s: float = STOP_TIMEOUT_S) -> None:
        """Stops the children with these roles. A second SIGINT ends the wait for them."""
        self._ready = False
        self._record()
        stops = [child.stop(how, timeout_s) for child in self._children if child.role in roles]
        stopped = asyncio.gather(*stops, return_exceptions=True)
        waits: list[asyncio.Future[Any]] = [stopped, self._skip_wait]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.to_thread(self._reaper.communicate)
        _reap_orphans()
        self._folder.remove_run()

    def _signalled(self, number: signal.Signals) -> None:
        if not self._ended.done():
            self._ended.set_result(number)
            self._signalled_at = time.monotonic()
        # A wrapper may forward the Ctrl-C that we have just received, which must not count as a second one.
        elif number == signal.SIGINT and time.monotonic() - self._signalled_at > _DUPLICATE_SIGNAL_S:
            self._skip_wait.cancel()

    def _check(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()) is not None and not self._ended.done():
            self._ended.set_exception(error)

    def _start_reaper(self) -> "subprocess.Popen[bytes]":
        # It holds the folder's lock too, so the next launcher starts only when this one's processes are gone.
        return subprocess.Popen(
            python_module("deploy.launch.reaper", str(self.scratch)),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[self._folder.lock],
            start_new_session=True,
        )

    async def _watch_reaper(self) -> None:
        while True:
            await asyncio.sleep(1)
            self._folder.touch_run()
            if self._reaper.poll() is not None:
                self._reaper = self._start_reaper()
                self._record()

    def _record(self) -> None:
        with suppress(BrokenPipeError):
            if self._reaper.stdin is not None:
                self._reaper.stdin.write(f"{' '.join(map(str, self.sessions))}\n".encode())
        self._folder.record_run(self._url, self._ready, self._children)


def _reap_orphans() -> None:
    for child in psutil.Process().children():
        # Our own children are session leaders, and asyncio waits for those.
        with suppress(OSError):
            if os.getsid(child.pid) != child.pid:
                os.waitpid(child.pid, os.WNOHANG)


def _short_temporary_folder() -> str:
    """A socket's path may have 107 bytes."""
    return tempfile.gettempdir() if len(tempfile.gettempdir().encode()) < 60 else "/tmp"
