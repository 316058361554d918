"""A seat is told why a choice is missing or went away, and what a refused move lacks."""

import pytest

from engine.huashui import GAME
from engine.words import IllegalMove
from tests.engine.huashui.tables import IDLE, laid_out, play
from tests.engine.huashui.test_seen import PAIR_OF_3M, WAITS_3M_6M, contested


@pytest.mark.parametrize(
    ("answers", "told"),
    [(["1 win", "3 win"], [2]), (["2 pung", "1 pass", "3 win"], [2]), (["2 pass", "1 win", "3 pass"], [])],
)
def test_a_pung_that_loses_to_a_win_is_told_so_in_private(answers, told):
    hand = play(contested(), *answers)
    assert [(event["to"], event["tile"]) for event in hand.events if event["e"] == "outranked"] == [
        (seat, "3m") for seat in told
    ]
    loaded = GAME.load(hand.save())
    assert [seat for seat in range(4) if loaded.view(seat).get("prompts") == ["outranked"]] == told


def test_following_the_dealer_stays_in_the_view_of_a_loaded_hand():
    hand = play(laid_out(IDLE[0] + "3m", *IDLE[1:], first="333m"), *(f"{seat} discard 3m" for seat in range(3)))
    assert "followed" not in hand.public_view()
    saved = play(hand, "3 discard 3m").save()
    del saved["outranked"]  # As the first release saved it.
    assert hand.public_view()["followed"] is GAME.load(saved).public_view()["followed"] is True


def test_a_missed_win_is_marked_until_the_seat_draws():
    hand = play(laid_out(IDLE[0] + "3m", IDLE[1], WAITS_3M_6M, IDLE[3], first="3s6s"), "0 discard 3m", "2 pass")
    assert [hand.view(seat).get("missed_win") for seat in range(4)] == [None, None, True, None]
    assert "missed_win" not in play(hand, "1 discard 3s").view(2)


def test_an_empty_wall_explains_the_missing_kong():
    for hands, moves, seat in (
        (("3333m147p147s1234z", *IDLE[1:]), [], 0),
        ((IDLE[0] + "3m", "333m79p179s23457z", IDLE[3], IDLE[1]), ["0 discard 3m"], 1),
    ):
        hand = laid_out(*hands)
        assert "wall_empty" in play(GAME.load(hand.save() | {"wall": []}), *moves).view(seat)["prompts"]
        assert "wall_empty" not in play(hand, *moves).view(seat)["prompts"]


@pytest.mark.parametrize(
    ("before", "attempt", "zh", "en"),
    [
        ([], "0 discard 9m", "你手里没有九万", "you hold 0 × 9 of characters"),
        ([], "0 kong 1m", "你手里有1张一万", "you hold 1 × 1 of characters"),
        (["0 discard 3m"], "1 pung", "你手里没有三万", "you hold 0 × 3 of characters"),
        (["0 discard 3m"], "1 kong 2p", "别人打出的不是二筒", "the tile on offer is not the 2 of dots"),
        (["0 discard 3m"], "2 kong 3m", "你手里有2张三万", "you hold 2 × 3 of characters"),
        (["0 discard 3m", "1 pass", "2 pass", "3 pass"], "1 win", "至少还要换1张牌", "at least 1 of them must change"),
    ],
)
def test_a_refusal_says_what_is_missing(before, attempt, zh, en):
    hand = laid_out(IDLE[0] + "3m", WAITS_3M_6M, PAIR_OF_3M, "45m333p666p555s11z", first="9s")
    with pytest.raises(IllegalMove) as caught:
        play(hand, *before, attempt)
    assert (caught.value.text.zh.split("：")[1], caught.value.text.en.split(": ")[1]) == (zh, en)
