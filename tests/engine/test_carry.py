"""Every game accepts the carries that its hands produce, and refuses any other with `bad_carry`."""

import pytest

from engine.judge import judge
from engine.registry import GAMES
from engine.words import BadSetup
from tests.engine.answers import read_cases
from tests.engine.skeleton_games import SKELETON_GAMES
from tests.engine.test_chinese_messages import english_words

NOT_OBJECTS = [None, False, 0, "", "draws", [], [["draws", 1]]]
WRONG_IN_ANY_KEY = [1.5, -(10**30), "??", {"??": 1}, [["??"]]]
WRONG_VALUES = {
    "paohuzi": [{"draws": draws} for draws in (-1, True, "1", 1.0, None, 2**31)],
    "huashui": [
        *({"big": big} for big in (0, 1, "true", None)),
        *({"stacks": stacks} for stacks in (None, [200, 200], [100, 100, 100, 99], [0, 200, 100, 100], [100.0] * 4)),
    ],
}


def bad_carries(game):
    first = game.read_carry({})
    yield from NOT_OBJECTS
    yield {"nonsense": 1}
    yield {**first, "nonsense": None}
    yield from ({**first, key: value} for key in first for value in WRONG_IN_ANY_KEY)
    yield from WRONG_VALUES.get(game.id, [])


@pytest.mark.parametrize("game_id", SKELETON_GAMES)
def test_a_bad_carry_is_refused_by_the_game_and_by_the_judge(game_id):
    game, record = GAMES[game_id], read_cases(game_id)[0]
    for carry in bad_carries(game):
        with pytest.raises(BadSetup) as refusal:
            game.read_carry(carry)
        assert refusal.value.code == "bad_carry", carry
        assert english_words(refusal.value.text.zh) == [], carry
        assert judge({**record, "carry": carry}) == {"error": refusal.value.text.en, "code": "bad_carry"}


@pytest.mark.parametrize("game_id", SKELETON_GAMES)
def test_the_carry_that_a_hand_passes_on_is_accepted_unchanged(game_id):
    game = GAMES[game_id]
    results = [judge(case).get("result") for case in read_cases(game_id)]
    carries = [result["carry"] for result in results if result and not result.get("match_over")]
    assert carries
    for carry in [game.read_carry({}), *carries]:
        assert game.read_carry(carry) == carry
