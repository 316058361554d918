"""A process that is frozen in an SQLite transaction keeps every other from writing, so the launcher kills it."""

import asyncio
import fcntl
import os
from contextlib import suppress
from pathlib import Path

import psutil

from deploy.launch.launcher import Launcher

_POLL_S = 0.5


async def kill_frozen_writers(lock: Path, launcher: Launcher) -> None:
    suspect: psutil.Process | None = None
    reported: psutil.Process | None = None
    while True:
        await asyncio.sleep(_POLL_S)
        previous, suspect = suspect, frozen_holder(lock)
        if suspect is None or suspect != previous or suspect == reported:
            continue
        reported = suspect
        with suppress(OSError, psutil.Error):
            if os.getsid(suspect.pid) in launcher.sessions:
                suspect.kill()
                launcher.report(f"Killed process {suspect.pid}, which was frozen while writing to the store")
            else:
                launcher.report(f"Play waits for process {suspect.pid}, which is frozen while writing to the store")


def frozen_holder(lock: Path) -> psutil.Process | None:
    with suppress(OSError, psutil.Error), lock.open("rb") as file:
        # Reading /proc/locks is slow, and mostly nobody holds the lock.
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return None
        inode = os.fstat(file.fileno()).st_ino
        for line in Path("/proc/locks").read_text().splitlines():
            # "1: FLOCK ADVISORY WRITE 4321 08:01:1234 0 EOF". A waiter's line has "->" before FLOCK.
            fields = line.split()
            if fields[1] == "FLOCK" and fields[5].endswith(f":{inode}") and int(fields[4]) > 0:
                holder = psutil.Process(int(fields[4]))
                if holder.status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP) and _has_open(holder, lock):
                    return holder
    return None


def _has_open(process: psutil.Process, path: Path) -> bool:
    """Files on different devices can have the same inode number."""
    return any(file.path == str(path.resolve()) for file in process.open_files())
