"""The CPU that one answer to `waits` (听牌提示) takes, for every seat after every move of hands between bots."""

import argparse
import json
import statistics
from collections.abc import Iterator
from itertools import islice
from random import Random
from time import process_time

from rich.console import Console
from rich.table import Table

from deploy.drills.random_play import first_hands
from engine.game import Game, Json
from engine.options import read_options
from engine.registry import GAMES

_SEED = 1


def _answers(game: Game, hands: int) -> Iterator[tuple[bool, float]]:
    """Whether each answer lists anything, and its CPU seconds."""
    options = read_options(game.options, {})
    for hand in islice(first_hands(Random(_SEED), game, options), hands):
        while hand.result is None:
            for seat in range(game.seats(options)):
                view = hand.view(seat)
                started_s = process_time()
                ready = game.waits(view, seat, options)
                yield bool(ready), process_time() - started_s
            mover = hand.waiting()[0]
            hand.apply(mover, game.bot(hand.view(mover), hand.legal(mover)))


def measure(game: Game, hands: int) -> Json:
    answers = list(_answers(game, hands))
    times_ms = sorted(1000 * cpu_s for _, cpu_s in answers)
    return {
        "answers": len(answers),
        "ready": sum(ready for ready, _ in answers),
        "mean_cpu_ms": round(statistics.fmean(times_ms), 3),
        "p99_cpu_ms": round(times_ms[int(0.99 * len(times_ms))], 3),
        "most_cpu_ms": round(times_ms[-1], 3),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.waits", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")
    parser.add_argument("--hands", type=int, default=300, help="hands of each game (300)")
    chosen = parser.parse_args(arguments)
    if chosen.hands < 1:
        parser.error("--hands must be 1 or more")
    report = {name: measure(game, chosen.hands) for name, game in GAMES.items() if type(game).waits is not Game.waits}
    if chosen.json:
        print(json.dumps(report))
        return
    table = Table("game", "answers", "ready", "mean\nCPU ms", "p99\nCPU ms", "most\nCPU ms", box=None)
    for name, row in report.items():
        table.add_row(name, *map(str, row.values()))
    Console().print(table)


if __name__ == "__main__":
    main()
