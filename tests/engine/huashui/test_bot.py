"""The bot's judgement in positions with one sensible move."""

import pytest

from engine.huashui import GAME
from tests.engine.huashui.tables import IDLE, laid_out, move, play


def choice(hand, seat):
    return GAME.bot(hand.view(seat), hand.legal(seat))


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        ("345m222p555p222s66z", "win"),
        ("45m222p555p222s366z", "discard 3z"),
        ("356m222p555p222s66z", "discard 3m"),  # 56m has two waits, and 35m has one.
        ("2266m2255p22s3s133z", "discard 1z"),
        ("3333m25p258s12367z", "kong 3m"),
        ("233334m222p555p36z", "discard 6z"),  # A kong would break the run.
    ],
)
def test_in_its_turn(held, expected):
    assert choice(laid_out(held, *IDLE[1:]), 0) == move(expected)


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        ("45m222p555p222s66z", "win"),
        ("33m222p555p25s366z", "pung"),
        ("333m222p555p25s36z", "kong 3m"),
        ("2266m33m2255p22s3z", "pass"),
    ],
)
def test_on_a_discard(held, expected):
    assert choice(play(laid_out(IDLE[0] + "3m", held, *IDLE[2:]), "0 discard 3m"), 1) == move(expected)
