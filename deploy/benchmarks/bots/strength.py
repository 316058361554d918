"""The strong bot's gain over a normal one on duplicate deals: each seat of each deal is played once by either."""

import argparse
import json
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from io import BytesIO
from math import sqrt
from random import Random
from statistics import fmean, stdev
from time import process_time

from deploy.drills.random_play import Bot, random_deal
from engine.game import Deal, Game, Json
from engine.options import read_options
from engine.registry import GAMES
from engine.search.advice import finish, strong_move
from engine.search.knowledge import Observer
from engine.search.sampler import is_forced


@dataclass
class Duplicates:
    game: Game
    normal: Bot
    effort: float
    decisions_s: list[float] = field(default_factory=list)
    """The CPU time of each decision that had a choice."""

    def gains(self, seed: int, deals: int) -> Iterator[float]:
        """One for each deal, the mean over its seats, since those are not independent."""
        rng = Random(seed)
        for _ in range(deals):
            deal = random_deal(rng, self.game, read_options(self.game.options, {}))
            yield fmean(self._scores(deal, seat)[seat] - usual for seat, usual in enumerate(self._scores(deal, None)))

    def _scores(self, deal: Deal, strong_seat: int | None) -> list[int]:
        game, options = self.game, read_options(self.game.options, {})
        observer = Observer(hand := game.start(options, game.read_carry({}), deal), options)
        while hand.result is None:
            seat = hand.waiting()[0]
            if is_forced(legal := hand.legal(seat)):
                move = legal[0]
            elif seat == strong_seat:
                began_s = process_time()
                move = finish(strong_move(game, observer.knowledge(seat), self.effort))
                self.decisions_s.append(process_time() - began_s)
            else:
                move = self.normal(hand.view(seat), legal)
            observer.apply(seat, move)
        scores: list[int] = hand.result["scores"]
        return scores


def bots_of(commit: str) -> Mapping[str, Bot]:
    """That commit's engine, imported beside today's. Needs a git checkout."""
    archive = subprocess.run(["git", "archive", commit, "engine"], capture_output=True, check=False)
    if archive.returncode:
        sys.exit(f"Cannot read commit {commit}: {archive.stderr.decode().strip()}")
    ours = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "engine"}
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder)
        sys.path.insert(0, folder)
        try:
            return {name: game.bot for name, game in import_module("engine.registry").GAMES.items()}
        finally:
            sys.path.remove(folder)
            sys.modules.update(ours)


def measure(game: Game, normal: Bot, effort: float, seed: int, deals: int) -> Json:
    assert game.sampler is not None
    duplicates = Duplicates(game, normal, effort)
    gains, times_s = list(duplicates.gains(seed, deals)), sorted(duplicates.decisions_s)
    return {
        "game": game.id,
        "play_outs": round(effort * game.sampler.play_outs),
        "hands": deals * game.seats(read_options(game.options, {})),
        "gain": round(fmean(gains), 3),
        "error": round(stdev(gains) / sqrt(deals), 3),
        "mean_cpu_ms": round(1000 * fmean(times_s), 1),
        "longest_cpu_ms": round(1000 * times_s[-1], 1),
    }


def main(arguments: list[str] | None = None) -> None:
    searched = [name for name, game in GAMES.items() if game.sampler is not None]
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.bots.strength", description=__doc__)
    parser.add_argument("--game", nargs="+", choices=searched, default=searched)
    parser.add_argument("--deals", type=int, default=100, help="for each game and effort (100)")
    parser.add_argument("--effort", nargs="+", type=float, default=[1], help="shares of the budget of play-outs (1)")
    parser.add_argument("--against", metavar="COMMIT", help="play the normal bots of this commit, not today's")
    parser.add_argument("--seed", type=int, default=1)
    chosen = parser.parse_args(arguments)
    if chosen.deals < 2:
        parser.error("--deals must be 2 or more")
    bots = bots_of(chosen.against) if chosen.against else {name: game.bot for name, game in GAMES.items()}
    for name in chosen.game:
        for effort in chosen.effort:
            print(json.dumps(measure(GAMES[name], bots[name], effort, chosen.seed, chosen.deals)), flush=True)


if __name__ == "__main__":
    main()
