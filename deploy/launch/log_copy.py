"""Copies a node's log to stderr, where a container's log is expected. Ray does not pass on its actors' stderr."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path

_COPY_EVERY_S = 0.25


class LogCopy:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("rb")
        self._file.seek(0, os.SEEK_END)

    async def follow(self) -> None:
        while True:
            self.catch_up()
            await asyncio.sleep(_COPY_EVERY_S)

    def catch_up(self) -> None:
        with suppress(OSError):
            self._copy()
            if self._path.stat().st_ino != os.fstat(self._file.fileno()).st_ino:
                full, self._file = self._file, self._path.open("rb")
                full.close()
                self._copy()

    def _copy(self) -> None:
        sys.stderr.buffer.write(self._file.read())
        sys.stderr.buffer.flush()
