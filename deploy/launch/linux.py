"""Two things that only Linux lets a process ask for. Elsewhere they do nothing."""

import ctypes
import signal

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36

_prctl = getattr(ctypes.CDLL(None), "prctl", lambda *_: None)


def end_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def adopt_orphans() -> None:
    """Descendants whose parent dies become our children, because a container's first process may never reap them."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
