"""A Chinese refusal never holds the English name of a field."""

import re
from importlib import import_module

import pytest

from engine.judge import judge, start_record
from engine.words import BadSetup
from tests.engine.answers import read_cases
from tests.engine.skeleton_games import SKELETON_GAMES

RECORD = read_cases("laomazi")[0]


def english_words(text):
    """Cards are written with capitals and digits, and fields in lower case."""
    return re.findall("[a-z_]{2,}", text)


@pytest.mark.parametrize("game_id", SKELETON_GAMES)
def test_a_games_refusals(game_id):
    refusals = import_module(f"engine.{game_id}.refusals").REFUSALS
    assert [text.zh for text in refusals.values() if english_words(text.zh)] == []


@pytest.mark.parametrize(
    "change", [{"do": 1}, {"cards": 1}, {"groups": 1}, {"value": []}, {"why": 1}, {"seat": 9}], ids=str
)
def test_a_malformed_move(change):
    answer = judge({**RECORD, "moves": [{"seat": 0, "do": "play", **change}]})
    assert answer["code"] in ("bad_move", "bad_seat")
    assert english_words(answer["reason_zh"]) == []


@pytest.mark.parametrize("key", [None, "dealer", "hands", "wall", "cut", "nonsense"])
def test_a_malformed_deal(key):
    with pytest.raises(BadSetup) as refusal:
        start_record({**RECORD, "deal": key and {**RECORD["deal"], key: "?"}})
    assert english_words(refusal.value.text.zh) == []
