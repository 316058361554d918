"""How fast each game's rules run and how well its bot plays, beside RLCard's rules where that is installed."""

import argparse
import json
import math
import os
import platform
import statistics
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from random import Random
from time import process_time

from rich.console import Console
from rich.table import Table

from deploy.drills.random_play import bot_scores, first_hands, play_out
from engine.game import Game, Json
from engine.moves import Move
from engine.options import read_options
from engine.registry import GAMES

PlayHand = Callable[[], int]
"""Deals and plays one hand at random, and returns its number of decisions."""

PEER_GAMES = ("doudizhu", "mahjong")
_SEED = 1
_ROUNDS = 10
_WARM_UP_HANDS = 3


def own_player(game: Game) -> PlayHand:
    rng = Random(_SEED)
    hands = first_hands(rng, game, read_options(game.options, {}))
    return lambda: play_out(rng, next(hands), {})


def rlcard_player(name: str) -> PlayHand:
    """RLCard at its fastest: the rules object alone, which builds no observation tensors."""
    # Idle BLAS threads would be charged to this process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    rng, rules = Random(_SEED), import_module("rlcard").make(name, config={"seed": _SEED}).game

    def play_hand() -> int:
        decisions, (state, _) = 0, rules.init_game()
        while not rules.is_over():
            legal = rules.get_legal_actions(state) if name == "mahjong" else state["actions"]
            state, _ = rules.step(rng.choice(legal))
            decisions += 1
        return decisions

    return play_hand


def decisions_per_cpu_s(players: Mapping[str, PlayHand], cpu_s: float) -> dict[str, float]:
    """The players take short turns, so that a busy spell on the machine slows them all alike."""
    decisions, spent_s = dict.fromkeys(players, 0), dict.fromkeys(players, 0.0)
    for play_hand in players.values():
        for _ in range(_WARM_UP_HANDS):
            play_hand()
    for _ in range(_ROUNDS):
        for name, play_hand in players.items():
            started_s, turn_s = process_time(), 0.0
            while turn_s < cpu_s / _ROUNDS:
                decisions[name] += play_hand()
                turn_s = process_time() - started_s
            spent_s[name] += turn_s
    return {name: decisions[name] / spent_s[name] for name in players}


def measure_bot(game: Game, hands: int) -> Json:
    times_s = []

    def timed_bot(view: Json, legal: list[Move]) -> Move:
        started_s = process_time()
        move = game.bot(view, legal)
        times_s.append(process_time() - started_s)
        return move

    scores = bot_scores(Random(_SEED), game, read_options(game.options, {}), timed_bot, hands)
    return {
        "bot_p99_cpu_ms": round(1000 * sorted(times_s)[math.ceil(0.99 * len(times_s)) - 1], 3),
        "bot_mean_score": round(statistics.fmean(scores), 2),
        "bot_standard_error": round(statistics.stdev(scores) / math.sqrt(hands), 2),
    }


def measure(cpu_s: float, bot_hands: int) -> Json:
    peers = {name: rlcard_player(name) for name in PEER_GAMES} if find_spec("rlcard") else {}
    rates = decisions_per_cpu_s({**{name: own_player(game) for name, game in GAMES.items()}, **peers}, cpu_s)
    games = {
        name: {
            "decisions_per_cpu_s": round(rates[name]),
            "times_rlcard": {peer: round(rates[name] / rates[peer], 2) for peer in peers},
            **measure_bot(game, bot_hands),
        }
        for name, game in GAMES.items()
    }
    rlcard = None
    if peers:
        rlcard = {"version": version("rlcard"), "decisions_per_cpu_s": {peer: round(rates[peer]) for peer in peers}}
    return {"python": platform.python_version(), "bot_hands": bot_hands, "games": games, "rlcard": rlcard}


def show(report: Json) -> None:
    peers = report["rlcard"]["decisions_per_cpu_s"] if report["rlcard"] else {}
    ratios = [f"times\n{peer}" for peer in peers]
    table = Table("game", "decisions\n/ CPU s", *ratios, "bot p99\nCPU ms", "bot mean\nscore", box=None)
    for name, row in report["games"].items():
        table.add_row(
            name,
            f"{row['decisions_per_cpu_s']:,}",
            *(f"{row['times_rlcard'][peer]:.1f}" for peer in peers),
            f"{row['bot_p99_cpu_ms']:.3f}",
            f"{row['bot_mean_score']:+.2f} ± {row['bot_standard_error']:.2f}",
        )
    for peer, rate in peers.items():
        table.add_row(f"RLCard {peer}", f"{rate:,}")
    if not peers:
        table.caption = "Install rlcard to compare with it in the same run."
    Console().print(table)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.engines", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")
    parser.add_argument("--cpu-s", type=float, default=3, help="CPU seconds of random play for each game (3)")
    parser.add_argument("--bot-hands", type=int, default=1000, help="hands that each bot plays (1000)")
    chosen = parser.parse_args(arguments)
    if not 0 < chosen.cpu_s < math.inf:
        parser.error("--cpu-s must be a number above 0")
    if chosen.bot_hands < 10:
        parser.error("--bot-hands must be 10 or more")
    report = measure(chosen.cpu_s, chosen.bot_hands)
    if chosen.json:
        print(json.dumps(report))
    else:
        show(report)


if __name__ == "__main__":
    main()
