"""All that happens in a run, as a digest and on request as text, with counts of what it reached."""

import asyncio
import logging
from collections import Counter
from hashlib import sha256

from deploy.drills.checks.violation import Violation
from tests.simulation.processes import CURRENT


class Trace(logging.Handler):
    def __init__(self, show=None):
        super().__init__(logging.INFO if show else logging.ERROR)
        self._show, self._clock = show, asyncio.get_running_loop().time
        self._hash = sha256()
        self.counts, self.violations = Counter(), []

    @property
    def digest(self):
        return self._hash.hexdigest()[:16]

    def note(self, what, data=b""):
        line = f"{self._clock():.6f} {what} "
        self._hash.update(line.encode() + data)
        if self._show:
            self._show(line + data.decode().replace("\n", " "))

    def count(self, name, detail=""):
        self.counts[name] += 1
        self.note(f"* {name} {detail}")

    def violate(self, promise, detail):
        self.violations.append(Violation(promise, f"at {self._clock():.3f} s, {detail}"))

    def emit(self, record):
        process = CURRENT.get()
        if record.levelno >= logging.ERROR and (process is None or process.alive):
            self.violate("errors", f"{process} logged: {self.format(record)}")
        if self._show:
            self._show(f"{self._clock():.6f} {process} logs: {record.getMessage()}")
