"""Every field of every request model: its Chinese message shows no English name, and its English one names it."""

import re
from typing import Annotated

import pytest

from engine.registry import GAMES, find_game
from engine.room.terms import Setup
from engine.words import Refusal
from gateway.http.api import ROUTES
from gateway.http.models.common import PostHeaders
from gateway.http.models.inputs import Input, line
from gateway.http.models.rooms import NewRoom

CHINESE = re.compile("[\u4e00-\u9fff]")
# Capitals on their own are Chinese usage: AA支付, 见K必出A.
ENGLISH = re.compile("[a-z_]")


def models_under(base):
    for model in base.__subclasses__():
        if model.__module__.startswith("gateway."):
            yield model
            yield from models_under(model)


MODELS = list(dict.fromkeys(models_under(Input)))


def refusal_of(call, *arguments):
    with pytest.raises(Refusal) as refused:
        call(*arguments)
    return refused.value


def test_the_walk_reaches_every_routes_models():
    assert {PostHeaders, *(model for route in ROUTES for model in route.models.values())} <= set(MODELS)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)
def test_each_field_is_called_by_its_label_in_chinese_and_by_its_name_in_english(model):
    for name, rule in model.rules().items():
        assert CHINESE.search(rule.label) and not re.search("[A-Za-z]", rule.label), name
        if rule.code is not None:
            text = rule.refusal(name).text
            assert text.zh.startswith(rule.label) and not ENGLISH.search(text.zh), name
            assert f"`{name}`" in text.en and not CHINESE.search(text.en), name


def test_a_field_without_a_label_cannot_be_declared():
    with pytest.raises(TypeError, match=r"NewClub\.motto needs a Rule"):

        class NewClub(Input):
            name: Annotated[str, line("名称", 10)]
            motto: str


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_bad_option_is_explained_with_the_labels_that_the_form_shows(game):
    def explained(options):
        refusal = refusal_of(NewRoom.parse, {"game": game.id, "options": options})
        assert refusal.code == "bad_options" and not ENGLISH.search(refusal.text.zh)
        return refusal.text

    for option in game.options:
        text = explained({option.key: "nonsense"})
        assert all(label.zh in text.zh for label in (option.label, *dict(option.choices).values()))
        assert option.key in text.en
    text = explained({"jokers": True})
    assert all(option.label.zh in text.zh for option in game.options) and "jokers" in text.en
    assert explained([]).zh == "玩法选项必须是一个对象"


def test_an_unknown_game_is_explained_with_the_games_chinese_names():
    for refusal in (refusal_of(NewRoom.parse, {"game": "chess"}), refusal_of(find_game, "chess")):
        assert refusal.code == "unknown_game" and not ENGLISH.search(refusal.text.zh)
        assert all(game.name.zh in refusal.text.zh and game.id in refusal.text.en for game in GAMES.values())


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_new_room_gets_its_defaults(game):
    defaults = {option.key: option.default for option in game.options}
    expected = Setup(game.id, defaults, None if game.plays_pot else 8, "owner", hints=True)
    for left_out in ({}, {"options": None, "hands": None, "pay": None, "hints": None}, {"options": {}, "unknown": 1}):
        assert NewRoom.parse({"game": game.id, **left_out}).setup() == expected


def test_a_new_room_keeps_what_was_chosen():
    setup = NewRoom.parse(
        {"game": "paohuzi", "options": {"base_tun": 1, "bury": True}, "hands": 32, "pay": "split", "hints": False}
    ).setup()
    assert (setup.hands, setup.pay, setup.hints) == (32, "split", False)
    assert repr([setup.options["base_tun"], setup.options["bury"]]) == "[1, True]"
