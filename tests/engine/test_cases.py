import pytest

from engine.judge import judge
from engine.registry import GAMES
from tests.engine.answers import CASE_GAMES, differences, read_cases


@pytest.mark.parametrize("game_id", CASE_GAMES)
def test_every_case_gets_its_answer(game_id):
    cases = read_cases(game_id)
    assert cases
    failures = []
    for case in cases:
        try:
            wrong = differences(case["expect"], judge(case))
        except Exception as crash:
            wrong = [f"raised {crash!r}"]
        if wrong:
            failures.append(f"{case['name']} ({', '.join(case['rules'])}): {'; '.join(wrong)}")
    if failures:
        pytest.fail("\n".join([f"{len(failures)} of {len(cases)} cases fail:", *failures]), pytrace=False)


def test_every_game_has_cases():
    assert sorted(GAMES) == CASE_GAMES
