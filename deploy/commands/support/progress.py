"""How a long command says where it is."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner

_LINE_EVERY_S = 5


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """On stderr: one line that changes on a terminal; elsewhere, a line now and then."""
    console, shown_at = Console(stderr=True, highlight=False), -float("inf")

    def now_and_then(line: str) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= _LINE_EVERY_S:
            shown_at = time.monotonic()
            console.print(line)

    if console.is_terminal:
        spinner = Spinner("dots")
        with Live(spinner, console=console, refresh_per_second=2, transient=True, redirect_stdout=sys.stdout.isatty()):
            yield lambda line: spinner.update(text=line)
    else:
        yield now_and_then
