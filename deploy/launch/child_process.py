"""One child process that is started again whenever it dies."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from subprocess import PIPE

from deploy.errors import CommandError
from deploy.launch.reaper import kill_sessions

log = logging.getLogger(__name__)

_STABLE_AFTER_S = 10
_BACKOFF_S = (0, 0.1, 0.5, 1, 2, 5)
"""The pause before each restart of a process that keeps dying soon after its start."""
_MOST_FAILED_STARTS = 3


def python_module(name: str, *arguments: str) -> list[str]:
    # Without -P, a folder called `cluster` or `engine` in the current one would hide ours.
    return [sys.executable, "-P", "-m", name, *arguments]


@dataclass
class ChildProcess:
    role: str
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(repr=False)
    announces: bool = True
    """It prints one line when it has started."""
    may_work: asyncio.Event | None = None
    """It gets a line on its input once this is set."""
    announcement: str | None = None
    _process: asyncio.subprocess.Process | None = None
    _stopping: bool = False
    _has_worked: bool = False
    _last_error_line: str = ""

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    async def keep_running(self, on_change: Callable[[], None], report: Callable[[str], None]) -> None:
        """Returns after `stop`. Raises if the process has never worked, and fails again and again."""
        loop = asyncio.get_running_loop()
        failures = 0
        while not self._stopping:
            started_at = loop.time()
            status = await self._run_once(on_change)
            if self._stopping:
                return
            if loop.time() - started_at > _STABLE_AFTER_S:
                failures = 0
                self._has_worked |= not self.announces
            # Death by a signal does not point to a wrong setting, so it is never fatal.
            is_fatal = status == os.EX_CONFIG or (status > 0 and failures + 1 >= _MOST_FAILED_STARTS)
            if is_fatal and not self._has_worked:
                raise CommandError(f"Cannot start {self.name}: {self._last_error_line or f'it exits with {status}'}")
            ending = f"was ended by signal {-status}" if status < 0 else f"exited with {status}"
            report(f"{self.name} {ending}; starting it again")
            await asyncio.sleep(_BACKOFF_S[min(failures, len(_BACKOFF_S) - 1)])
            failures += 1

    async def stop(self, how: signal.Signals, timeout_s: float) -> None:
        self._stopping = True
        if (process := self._process) is None:
            return
        with suppress(ProcessLookupError, TimeoutError):
            process.send_signal(how)
            process.send_signal(signal.SIGCONT)
            await asyncio.wait_for(_exit_of(process), timeout_s)
        await asyncio.to_thread(kill_sessions, {process.pid})

    async def _run_once(self, on_change: Callable[[], None]) -> int:
        try:
            process = await asyncio.create_subprocess_exec(
                *self.command, env=self.environment, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
            )
        except OSError as error:
            raise CommandError(f"Cannot run {self.command[0]}: {error.strerror}") from None
        self._process = process
        helpers = [
            asyncio.create_task(self._allow_work(process)),
            asyncio.create_task(self._read_announcement(process, on_change)),
            stderr_logger := asyncio.create_task(self._log_stderr(process)),
        ]
        try:
            on_change()
            if not self._stopping:
                await _exit_of(process)
        finally:
            await asyncio.to_thread(kill_sessions, {process.pid})
            await asyncio.wait([stderr_logger], timeout=1)
            for helper in helpers:
                helper.cancel()
            self._process = self.announcement = None
            on_change()
        return await process.wait()

    async def _allow_work(self, process: asyncio.subprocess.Process) -> None:
        if self.may_work is not None and process.stdin is not None:
            await self.may_work.wait()
            process.stdin.write(b"\n")

    async def _read_announcement(self, process: asyncio.subprocess.Process, on_change: Callable[[], None]) -> None:
        while process.stdout is not None and (line := await process.stdout.readline()):
            if line.startswith(_ANNOUNCEMENT):
                self.announcement = line.removeprefix(_ANNOUNCEMENT).decode().strip()
                self._has_worked = True
                on_change()

    async def _log_stderr(self, process: asyncio.subprocess.Process) -> None:
        while process.stderr is not None and not process.stderr.at_eof():
            # A line that is longer than the reader's limit is dropped.
            with suppress(ValueError):
                if line := (await process.stderr.readline()).decode(errors="replace").rstrip():
                    self._last_error_line = line
                    log.info("%s", line, extra={"role": self.name, "pid": process.pid})


_ANNOUNCEMENT = b"started "


def announce(detail: str = "") -> None:
    """For the child: tell the launcher that it has started."""
    print(_ANNOUNCEMENT.decode() + detail, flush=True)


async def _exit_of(process: asyncio.subprocess.Process) -> None:
    """`wait` alone would also wait for descendants that hold the process's pipes."""
    waiting = asyncio.create_task(process.wait())
    try:
        while process.returncode is None:
            await asyncio.wait([waiting], timeout=0.25)
    finally:
        waiting.cancel()
