"""An event loop whose clock jumps to the next timer. Nothing on it may use threads or sockets."""

import asyncio
import functools
import selectors


class _Jumping(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task waits, and no timer is set"
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._jumping = _Jumping()
        super().__init__(self._jumping)

    def time(self):
        return self._jumping.now

    def stall(self, duration_s):
        """Time passes and nothing runs, as on a machine that was suspended."""
        self._jumping.now += duration_s


def run_virtually(work):
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(work)


def on_virtual_time(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        run_virtually(test(*args, **kwargs))

    return run
