"""The words for what each choice does."""

import re

import pytest

from engine.coaching import unexplained
from engine.registry import GAMES
from tests.engine.search.positions import SEARCHED, positions, sampler_of


def said(game_id, known, move):
    return GAMES[game_id].explain(known.view, known.seat, known.options, move).json()


def all_said(game_id, verb=None):
    for known, saved, _ in positions(game_id):
        for move in known.legal:
            if "choose" not in move and verb in (None, move["do"]):
                yield known, GAMES[game_id].load(saved), move, said(game_id, known, move)["does"]["en"].lower()


@pytest.mark.parametrize("game_id", SEARCHED)
def test_every_choice_has_a_name_of_its_own_and_words_in_both_languages(game_id):
    for known, _, _ in positions(game_id)[::4]:
        words = [said(game_id, known, choice.move) for choice in sampler_of(game_id, known).choices()]
        assert len({each["label"]["zh"] for each in words}) == len(words)
        for each in words:
            assert re.search("[一-鿿]", each["does"]["zh"])
            assert not re.search("[a-z]{2}", each["label"]["zh"] + each["does"]["zh"])
            assert each["does"]["en"].isascii()


def test_a_play_of_laomazi_that_nobody_can_beat_keeps_the_lead():
    met = 0
    for known, hand, move, words in all_said("laomazi", "play"):
        hand.apply(known.seat, move)
        assert ("wins the hand" in words) == (hand.result is not None)
        if "nobody can beat it" in words:
            met += 1
            assert (list(hand.waiting()), hand.public_view()["table"]) == ([known.seat], None)
    assert met > 20


def test_the_last_card_of_a_trick_of_baifen_wins_when_the_coach_says_so():
    wins = []
    for known, hand, move, words in all_said("baifen", "play"):
        if len(known.view["trick"]) == 3:
            hand.apply(known.seat, move)
            wins.append("wins the trick" in words)
            assert wins[-1] == (hand.state.winners[-1] == known.seat)
    assert {*wins} == {True, False}


def test_a_play_of_xianhuahua_that_nobody_can_beat_is_claimed():
    met = 0
    for known, hand, move, words in all_said("xianhuahua", "play"):
        if "nobody can beat it" in words:
            met += 1
            hand.apply(known.seat, move)
            assert f"brings you to {hand.state.claimed[known.seat]} card" in words
    assert met > 20


@pytest.mark.parametrize("game_id", ["huashui", "paohuzi"])
def test_a_discard_is_said_to_leave_a_hand_ready_exactly_when_it_has_waits(game_id):
    ready = []
    for known, _, move, words in all_said(game_id, "discard"):
        waits = GAMES[game_id].waits(known.view, known.seat, known.options)
        ready.append(move["cards"][0] in [each["discard"] for each in waits])
        assert ready[-1] == ("waiting for" in words)
    assert {*ready} == {True, False}


def test_a_game_without_words_still_names_its_moves():
    assert unexplained({"do": "play", "cards": ["AS"]}).json()["label"]["en"] == "play AS"
