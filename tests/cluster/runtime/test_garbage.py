import subprocess
import sys

# The collector is the whole process's, so this runs in one of its own.
_SERVING = """
import asyncio, gc, sys, weakref
from cluster.runtime import garbage

class Cycle:
    def __init__(self):
        self.me = self

async def young_collections(count):
    wanted = gc.get_stats()[1]["collections"] + count
    while gc.get_stats()[1]["collections"] < wanted:
        await asyncio.sleep(0)

async def serve():
    garbage._YOUNG_EVERY_S = 0
    garbage.pace_garbage_collector()
    held = Cycle()
    old = weakref.ref(held)
    await young_collections(1)
    held, young = None, weakref.ref(Cycle())
    await young_collections(100)
    print("steady", young() is None, old() is None)
    held = [[] for _ in range(sys.getallocatedblocks())]
    await young_collections(100)
    print("grown", old() is None)

asyncio.run(serve())
"""


def test_young_garbage_goes_on_a_timer_and_old_garbage_once_memory_has_grown():
    ran = subprocess.run([sys.executable, "-c", _SERVING], capture_output=True, text=True, check=True, timeout=120)
    assert ran.stdout.splitlines() == ["steady True False", "grown True"]
