"""A small process that outlives a killed launcher just long enough to end all that the launcher started.

Each line of its input lists the sessions that the launcher now has. Its argument is a folder to remove at the end.
"""

import os
import shutil
import sys
import time
from collections.abc import Collection
from contextlib import suppress

import psutil

_TIMEOUT_S = 5


def members_of(sessions: Collection[int]) -> list[psutil.Process]:
    """A session holds a child of the launcher and all its descendants, even those whose parent has died."""
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) in sessions and _is_running(process := psutil.Process(pid)):
                members.append(process)
    return members


def kill_sessions(sessions: Collection[int]) -> None:
    deadline = time.monotonic() + _TIMEOUT_S
    while (members := members_of(sessions)) and time.monotonic() < deadline:
        for process in members:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)


def _is_running(process: psutil.Process) -> bool:
    # A process shows as a zombie once its first thread has ended, while the others still hold its ports and locks.
    return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1


def main() -> None:
    last_line = ""
    for line in sys.stdin:
        last_line = line
    kill_sessions({int(word) for word in last_line.split()})
    shutil.rmtree(sys.argv[1], ignore_errors=True)


if __name__ == "__main__":
    main()
