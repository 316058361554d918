"""Every game has the same files, and the same names in them."""

import inspect
from importlib import import_module

import pytest

from engine.registry import GAMES
from engine.skeleton import BaseState
from engine.words import IllegalMove, Text
from tests.engine.skeleton_games import SKELETON_GAMES, first_hand

FUNCTIONS = {
    "rules": ["start(options, carry, deal)", "waiting(state)", "legal(state, seat)", "apply(state, seat, move)"],
    "scoring": ["payments(state)", "result(state)"],
    "view": ["public_view(state)", "private_view(state, seat)", "summary(state)"],
    "refusals": ["refusal(code)"],
    "bot": ["choose_move(view, legal)"],
}


def part(game_id, name):
    return import_module(f"engine.{game_id}.{name}")


def required_parameters(function):
    return [name for name, each in inspect.signature(function).parameters.items() if each.default is each.empty]


def test_the_five_games_are_built_on_the_skeleton():
    assert {"paohuzi", "xianhuahua", "baifen", "huashui", "laomazi"} <= set(SKELETON_GAMES)


@pytest.mark.parametrize("game_id", SKELETON_GAMES)
def test_the_classes_have_the_same_names_and_places(game_id):
    game, name = GAMES[game_id], game_id.title().replace("_", "")
    hand = first_hand(game)
    places = [f"{type(each).__module__}.{type(each).__name__}" for each in (game, hand, hand.state)]
    assert places == [f"engine.{game_id}.{place}" for place in (f"game.{name}", f"hand.{name}Hand", "state.State")]
    assert isinstance(hand.state, BaseState)
    assert [hand._rules, hand._scoring, hand._view] == [part(game_id, each) for each in ("rules", "scoring", "view")]


@pytest.mark.parametrize("game_id", SKELETON_GAMES)
def test_each_module_defines_its_functions(game_id):
    for name, wanted in FUNCTIONS.items():
        module = part(game_id, name)
        defined = {
            f"{function.__name__}({', '.join(required_parameters(function))})"
            for _, function in inspect.getmembers(module, inspect.isfunction)
            if function.__module__ == module.__name__
        }
        assert set(wanted) - defined == set(), module.__name__


@pytest.mark.parametrize("game_id", SKELETON_GAMES)
def test_the_texts_are_in_words_and_refusals(game_id):
    game, words, refusals = GAMES[game_id], part(game_id, "words"), part(game_id, "refusals")
    assert game.words is words.WORDS
    assert game.calls is words.CALLS
    assert refusals.REFUSALS
    for code, text in refusals.REFUSALS.items():
        refusal = refusals.refusal(code)
        assert (type(refusal), type(text), refusal.code, refusal.text) == (IllegalMove, Text, code, text)


@pytest.mark.parametrize("game_id", SKELETON_GAMES)
def test_a_hand_in_play_has_no_summary(game_id):
    with pytest.raises(ValueError, match="until it is over"):
        first_hand(GAMES[game_id]).summary()
