"""Seeded decisions of any game, each with the real hand that it was met in."""

from functools import cache
from random import Random
from typing import NamedTuple

from deploy.drills.random_play import random_deal, random_move, random_options
from engine.registry import GAMES
from engine.search.knowledge import Knowledge, Observer
from engine.search.sampler import is_forced

SEARCHED = [game_id for game_id, game in GAMES.items() if game.sampler is not None]


class Position(NamedTuple):
    known: Knowledge
    saved: dict
    record: dict
    """Up to this decision."""


def play(game, rng, bot_share=0.8, options=None):
    """A finished hand's record, and its decisions that had a choice."""
    options = options or random_options(rng, game)
    deal, carry = random_deal(rng, game, options), game.read_carry({})
    observer = Observer(hand := game.start(options, carry, deal), options)
    record, met = {"game": game.id, "options": options, "carry": carry, "deal": deal.json(), "moves": []}, []
    while hand.result is None:
        seat = rng.choice(hand.waiting())
        known = observer.knowledge(seat)
        if not is_forced(known.legal):
            met.append(Position(known, hand.save(), {**record, "moves": list(record["moves"]), "seat": seat}))
        by_bot = rng.random() < bot_share
        move = game.bot(known.view, known.legal) if by_bot else random_move(rng, known.legal, known.view)
        record["moves"].append({"seat": seat, **(move := hand.spell_out(seat, move) if by_bot else move)})
        observer.apply(seat, move)
    return {**record, "result": hand.result}, met


@cache
def positions(game_id, hands=24):
    rng = Random(3)
    return [each for number in range(hands) for each in play(GAMES[game_id], rng, (0.3, 0.8, 1)[number % 3])[1]]


def sampler_of(game_id, known):
    return GAMES[game_id].sampler(GAMES[game_id], known)
