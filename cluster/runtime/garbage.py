"""The garbage collector of a process that serves. Every table waits while it runs."""

import asyncio
import gc
import sys

_YOUNG_OBJECTS = 20_000
_NEVER = 2**30
_YOUNG_EVERY_S = 0.5
_YOUNG_A_LOOK_AT_MEMORY = 20
_GROWTH = 1.5


def tune_garbage_collector() -> None:
    """Call it once everything is imported."""
    # What exists now lives for ever, so no collection need walk it.
    gc.freeze()
    # A batch of moves makes thousands of objects that counting frees a moment later. The default of 700 would
    # promote them, and bring on full collections that stop every table.
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.enable()


def pace_garbage_collector() -> None:
    """Tunes it, and has the running loop collect the young often and the old only when memory has grown.

    Python's own triggers misjudge steady play, in which new objects replace old ones. They let the young pile up
    until they take long to walk, and take each that survives for growth.
    """
    tune_garbage_collector()
    gc.set_threshold(_YOUNG_OBJECTS, 1, _NEVER)
    _collect(1, sys.getallocatedblocks())


def _collect(number: int, least_blocks: int) -> None:
    gc.collect(1)
    if number % _YOUNG_A_LOOK_AT_MEMORY == 0:
        least_blocks = min(least_blocks, blocks := sys.getallocatedblocks())
        if blocks > _GROWTH * least_blocks:
            gc.collect()
            least_blocks = sys.getallocatedblocks()
    asyncio.get_running_loop().call_later(_YOUNG_EVERY_S, _collect, number + 1, least_blocks)
