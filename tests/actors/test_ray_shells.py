import signal
import subprocess
import sys

STOPPED_WHILE_STARTING = """
import asyncio, signal, sys
from actors.fleet.ray_shells import run_and_exit

async def start():
    signal.raise_signal(signal.SIGTERM)
    await asyncio.Event().wait()

# As Ray's worker does.
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
run_and_exit(start())
"""


def test_an_actor_that_is_stopped_while_it_starts_logs_no_failure():
    ended = subprocess.run([sys.executable, "-c", STOPPED_WHILE_STARTING], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (-signal.SIGTERM, "")
