"""Whole hands, move by move, against the brute-force reading of the rules."""

import random

import pytest

from engine.moves import move_key
from engine.paohuzi import GAME
from tests.engine.paohuzi.deals import random_options, shuffled, stacked
from tests.engine.paohuzi.naive import Naive


def compare(seed, dealing):
    rng = random.Random(seed)
    options, draws = random_options(rng), rng.choice([0, 1, 3])
    deal = dealing(options, rng)
    hand, naive = GAME.start(options, {"draws": draws}, deal), Naive(options, draws, deal)
    course, skill = naive.play(), rng.choice([0, 0.7, 1])
    expected = next(course)
    while hand.result is None:
        assert {seat: sorted(map(repr, map(move_key, hand.legal(seat)))) for seat in hand.waiting()} == {
            seat: sorted(map(repr, map(move_key, moves))) for seat, moves in expected.items()
        }, seed
        assert [set(hand.view(seat)["passed"]) for seat in range(naive.n)] == naive.passed, seed
        seat = rng.choice(hand.waiting())
        legal = hand.legal(seat)
        move = GAME.bot(hand.view(seat), legal) if rng.random() < skill else rng.choice(legal)
        hand.apply(seat, move)
        expected = course.send((seat, move))
    assert {**hand.result, "titles": sorted(hand.result["titles"])} == naive.result, seed
    return hand.result


@pytest.mark.parametrize(("dealing", "hands"), [(shuffled, 60), (stacked, 200)])
def test_engine_and_naive_reading_agree(dealing, hands):
    winners = {compare(seed, dealing)["winner"] for seed in range(hands)}
    assert winners == {None, 0, 1, 2}
