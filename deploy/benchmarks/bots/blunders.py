"""Plants one known blunder in each hand of strong play, and counts what the review marks.

A blunder is defined by the game's rules, and not by the search. Every other move of the seat counts as sound.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from random import Random
from statistics import fmean
from time import process_time

from deploy.drills.random_play import random_deal
from engine.baifen.cards import POINTS, SEATS, beats, winning_place
from engine.game import Game, Json
from engine.moves import Move
from engine.options import read_options
from engine.registry import GAMES
from engine.search.advice import finish, strong_move
from engine.search.knowledge import Knowledge, Observer
from engine.search.review import review
from engine.xianhuahua.cards import CAP, ENOUGH

Blunders = Callable[[Game, Knowledge], Iterator[tuple[str, Move]]]
"""The blunders that a position offers, each with the name of its kind."""


def _laomazi(_: Game, known: Knowledge) -> Iterator[tuple[str, Move]]:
    held = Counter(card[:-1] for card in known.view["hand"])
    can_go_out = any(len(move.get("cards", ())) == held.total() for move in known.legal)
    for move in known.legal:
        if can_go_out and move["do"] == "pass":
            yield "passes when it can go out", move
        elif len(cards := move.get("cards", ())) == 1 and held[cards[0]] == 4:
            yield "plays one card of a bomb", move


def _baifen(_: Game, known: Knowledge) -> Iterator[tuple[str, Move]]:
    view, trump = known.view, known.view["trump"]
    if view["step"] == "bid" and not {"BJ", "LJ"} & {*view["hand"]} and known.seat == view["dealer"]:
        yield from (("bids 100 without a joker", move) for move in known.legal if move.get("value") == 100)
    if view["step"] == "play" and len(view["trick"]) == SEATS - 1 and "defenders" in view:
        top = view["trick"][winning_place([play["card"] for play in view["trick"]], trump)]
        losing = [move for move in known.legal if not beats(move["cards"][0], top["card"], trump)]
        is_foe = (top["seat"] in view["defenders"]) != (known.seat in view["defenders"])
        if is_foe and not all(POINTS[move["cards"][0]] for move in losing):
            yield from (("gives the other side 10 points", move) for move in losing if POINTS[move["cards"][0]] == 10)


def _xianhuahua(_: Game, known: Knowledge) -> Iterator[tuple[str, Move]]:
    view = known.view
    for move in known.legal:
        is_hopeless = view["claimed"][known.seat] + CAP - view["total"] < ENOUGH
        if move["do"] == "lift" and is_hopeless and view["claimed"][view["folded"][0]] >= ENOUGH:
            yield "lifts when it cannot reach enough", move
        is_single_lead = view["phase"] == "lead" and len(move.get("cards", ())) == 1
        if is_single_lead and view["hand"].count(move["cards"][0]) == 4 and CAP - view["total"] >= 4:
            yield "leads one card of a quad", move


def _rummy(game: Game, known: Knowledge) -> Iterator[tuple[str, Move]]:
    if known.legal[0]["do"] in ("hu", "win"):
        yield "gives up a win", known.legal[-1]
    elif known.legal[0]["do"] == "discard":
        ready = game.waits(known.view, known.seat, known.options)
        if any(sum(wait["unseen"] for wait in each["waits"]) >= 4 for each in ready):
            keeping = [each["discard"] for each in ready]
            yield from (("breaks a ready hand", move) for move in known.legal if move["cards"][0] not in keeping)


BLUNDERS: Mapping[str, Blunders] = {
    "paohuzi": _rummy,
    "xianhuahua": _xianhuahua,
    "baifen": _baifen,
    "huashui": _rummy,
    "laomazi": _laomazi,
}
_PLANTED_SHARE = 0.5
"""So that the first chance of a hand is not always the one that is taken."""


def planted_hand(game: Game, rng: Random, seat: int, effort: float) -> tuple[Json, int, str] | None:
    """A finished record, with the place and the kind of its blunder. None if the hand offered none."""
    options, carry = read_options(game.options, {}), game.read_carry({})
    deal = random_deal(rng, game, options)
    observer, planted = Observer(hand := game.start(options, carry, deal), options), None
    moves: list[Move] = []
    while hand.result is None:
        known = observer.knowledge(hand.waiting()[0])
        offered = list(BLUNDERS[game.id](game, known)) if known.seat == seat and planted is None else []
        if offered and len(known.legal) > 1 and rng.random() < _PLANTED_SHARE:
            kind, move = rng.choice(offered)
            planted = len(moves), kind
        elif known.seat == seat and effort:
            move = finish(strong_move(game, known, effort))
        else:
            move = game.bot(known.view, known.legal)
        moves.append({"seat": known.seat, **move})
        observer.apply(known.seat, move)
    record = {"game": game.id, "options": options, "deal": deal.json(), "moves": moves, "result": hand.result}
    return planted and (record, *planted)


def measure(game: Game, hands: int) -> Json:
    planted, found, sound = Counter[str](), Counter[str](), Counter[bool]()
    times_s: list[float] = []
    seed, seats = 0, game.seats(read_options(game.options, {}))
    while len(times_s) < hands:
        seed += 1
        # The normal bot finds out cheaply whether the deal is likely to offer a blunder.
        if not (planted_hand(game, Random(seed), seed % seats, 0)):
            continue
        if (hand := planted_hand(game, Random(seed), seed % seats, 1)) is not None:
            record, step, kind = hand
            began_s, decisions = process_time(), finish(review(record, seed % seats))["decisions"]
            times_s.append(process_time() - began_s)
            planted[kind] += 1
            found[kind] += any(each["mistake"] for each in decisions if each["step"] == step)
            sound.update(each["mistake"] for each in decisions if each["step"] != step)
    return {
        "game": game.id,
        "blunders": {kind: {"planted": count, "found": found[kind]} for kind, count in planted.items()},
        "sound_moves": sound.total(),
        "sound_moves_marked": sound[True],
        "mean_review_cpu_s": round(fmean(times_s), 1),
        "longest_review_cpu_s": round(max(times_s), 1),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.bots.blunders", description=__doc__)
    parser.add_argument("--game", nargs="+", choices=list(BLUNDERS), default=list(BLUNDERS))
    parser.add_argument("--hands", type=int, default=20, help="with a blunder, for each game (20)")
    chosen = parser.parse_args(arguments)
    if chosen.hands < 1:
        parser.error("--hands must be 1 or more")
    for name in chosen.game:
        print(json.dumps(measure(GAMES[name], chosen.hands)), flush=True)


if __name__ == "__main__":
    main()
