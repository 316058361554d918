"""The garbage collector's settings for a process that serves."""

import gc

_YOUNG_OBJECTS = 20_000


def tune_garbage_collector() -> None:
    """Call it once everything is imported."""
    # What exists now lives for ever, so no collection need walk it.
    gc.freeze()
    # A batch of moves makes thousands of objects that counting frees a moment later. The default of 700 would
    # promote them, and bring on full collections that stop every table.
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.enable()
