"""Keeps a set of parts running until a signal comes, and leaves none of their processes behind."""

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

from deploy.launch.data_folder import DataFolder
from deploy.launch.linux import adopt_orphans
from deploy.launch.parts import Part, python_module

log = logging.getLogger(__name__)

STOP_PATIENCE_S = 8
_ECHO_S = 0.5


class Launcher:
    def __init__(self, folder: DataFolder, say: Callable[[str], None], url: str | None = None) -> None:
        self._folder = folder
        self._say = say
        self._url = url
        self._ready = False
        self._signalled_at = 0.0
        self._parts: list[Part] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._ended: asyncio.Future[signal.Signals] = asyncio.get_running_loop().create_future()
        self._hurried: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.scratch = Path(tempfile.mkdtemp(prefix="paizhuo-", dir=_short_temporary_folder()))
        """Private, removed at the end, and with a path short enough for a socket."""
        self._reaper = self._start_reaper()
        self.spawn(self._look_after_itself())
        adopt_orphans()
        asyncio.get_running_loop().add_signal_handler(signal.SIGCHLD, _bury_orphans)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # nohup means that a closed terminal ends nothing.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, self._signalled, number)

    @property
    def sessions(self) -> set[int]:
        return {part.pid for part in self._parts if part.pid is not None}

    @property
    def all_started(self) -> bool:
        return all(part.announcement is not None for part in self._parts if part.announces)

    def start(self, part: Part) -> None:
        self._parts.append(part)
        self.spawn(part.keep_running(self._record, self.report))

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Work whose failure ends the launcher."""
        task = asyncio.create_task(work)
        task.add_done_callback(self._check)
        self._tasks.append(task)

    def report(self, trouble: str) -> None:
        log.warning("%s", trouble)
        self._say(trouble)

    def mark_ready(self) -> None:
        self._ready = True
        self._record()

    async def until_signal(self) -> signal.Signals:
        return await self._ended

    async def stop(self, *roles: str, how: signal.Signals = signal.SIGINT, patience_s: float = STOP_PATIENCE_S) -> None:
        """A second SIGINT ends the wait."""
        self._ready = False
        self._record()
        stops = [part.stop(how, patience_s) for part in self._parts if part.role in roles]
        stopped = asyncio.gather(*stops, return_exceptions=True)
        waits: list[asyncio.Future[Any]] = [stopped, self._hurried]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.to_thread(self._reaper.communicate)
        _bury_orphans()
        self._folder.forget_run()

    def _signalled(self, number: signal.Signals) -> None:
        if not self._ended.done():
            self._ended.set_result(number)
            self._signalled_at = time.monotonic()
        # A wrapper may pass on the very Ctrl-C that we have just had.
        elif number == signal.SIGINT and time.monotonic() - self._signalled_at > _ECHO_S:
            self._hurried.cancel()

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

    async def _look_after_itself(self) -> None:
        while True:
            await asyncio.sleep(1)
            self._folder.show_life()
            if self._reaper.poll() is not None:
                self._reaper = self._start_reaper()
                self._record()

    def _record(self) -> None:
        with suppress(BrokenPipeError):
            if self._reaper.stdin is not None:
                self._reaper.stdin.write(f"{' '.join(map(str, self.sessions))}\n".encode())
        self._folder.record_run(self._url, self._ready, self._parts)


def _bury_orphans() -> None:
    for child in psutil.Process().children():
        # Those that we started lead their sessions, and are waited for elsewhere.
        with suppress(OSError):
            if os.getsid(child.pid) != child.pid:
                os.waitpid(child.pid, os.WNOHANG)


def _short_temporary_folder() -> str:
    """A socket's path may have 107 bytes."""
    return tempfile.gettempdir() if len(tempfile.gettempdir().encode()) < 60 else "/tmp"
