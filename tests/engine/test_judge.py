from copy import deepcopy

import pytest

from engine.judge import judge, read_seat_move, start_record
from engine.words import BadSetup
from tests.engine.answers import CASE_GAMES, differences, read_cases


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


JUNK = [None, True, -1, 1.0, float("nan"), 10**400, "", "\0", "\ud800", "牌" * 99, [], [[]], [{}], {}, {"\0": []}]
JUNK.append(nested(5000))


def longest_case(game_id):
    finished = [case for case in read_cases(game_id) if case["expect"].get("result")]
    return max(finished, key=lambda case: (len(case["carry"]), len(case["moves"])))


def replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new) if path[1:] else new
    return copy


@pytest.fixture
def record():
    return longest_case("laomazi")


@pytest.mark.parametrize("game_id", CASE_GAMES)
def test_junk_in_the_setup_is_an_error(game_id):
    case = longest_case(game_id)
    paths = [(), ("game",), ("deal",), ("deal", "dealer"), ("deal", "hands"), ("deal", "hands", 0)]
    paths += [("deal", "hands", 0, 0), ("options", "nonsense"), ("deal", "nonsense")]
    for path in paths:
        for index, junk in enumerate(JUNK):
            assert "error" in judge(replaced(case, path, junk)), (path, index)


@pytest.mark.parametrize("game_id", CASE_GAMES)
def test_junk_anywhere_else_gets_an_answer(game_id):
    case = longest_case(game_id)
    paths = [("options",), ("carry",), ("carry", "nonsense"), ("moves",), ("deal", "wall"), ("deal", "cut")]
    paths += [("options", option.key) for option in start_record(case)[0].options]
    paths += [("carry", key) for key in case["expect"]["result"]["carry"]]
    first_of_each_verb = {move["do"]: index for index, move in reversed(list(enumerate(case["moves"])))}
    for index in first_of_each_verb.values():
        paths += [("moves", index, key) for key in ("seat", "do", "cards", "groups", "value", "choose")]
    for path in paths:
        for junk in JUNK:
            answer = judge(replaced(case, path, junk))
            if len(path) == 3 and not (path[2] in case["moves"][path[1]] and junk == case["moves"][path[1]][path[2]]):
                assert answer.get("illegal") == path[1], path
            else:
                assert {"error", "illegal", "legal"} & answer.keys(), path


@pytest.mark.parametrize("game_id", CASE_GAMES)
def test_the_judge_changes_nothing_and_shares_nothing(game_id):
    case = longest_case(game_id)
    case["moves"] = case["moves"][:-1]
    before, answer = deepcopy(case), judge(case)
    kept = deepcopy(answer)
    for move in answer["legal"]:
        move.get("cards", []).clear()
    assert judge(case) == kept
    assert case == before


@pytest.mark.parametrize("seat", [True, False, 0.0, "0", -1, 3, None])
def test_a_bad_seat_is_illegal(record, seat):
    answer = judge(replaced(record, ("moves", 1, "seat"), seat))
    assert (answer["illegal"], answer["code"]) == (1, "bad_seat")


@pytest.mark.parametrize("move", [None, "pass", [], {"seat": 0}, {"seat": 0, "do": "pass", "why": 1}])
def test_a_malformed_move_is_illegal(record, move):
    answer = judge(replaced(record, ("moves", 2), move))
    assert (answer["illegal"], answer["code"]) == (2, "bad_move")


def test_a_move_after_the_end_is_illegal(record):
    answer = judge({**record, "moves": [*record["moves"], {"seat": 0, "do": "pass"}]})
    assert (answer["illegal"], answer["code"]) == (len(record["moves"]), "hand_over")


@pytest.mark.parametrize("moves", [None, "", {}, 3])
def test_moves_must_be_a_list(record, moves):
    assert "`moves`" in judge({**record, "moves": moves})["error"]


@pytest.mark.parametrize("carry", [None, [], "", {"draws": 1}])
def test_a_carry_must_be_an_object_that_the_game_accepts(record, carry):
    assert judge({**record, "carry": carry})["code"] == "bad_carry"


def test_a_wrong_deck_names_the_cards(record):
    lost = record["deal"]["hands"][1][0]
    error = judge(replaced(record, ("deal", "hands", 1, 0), "AS"))["error"]
    assert f"missing ['{lost}'], extra ['AS']" in error


def test_uneven_hands_are_refused(record):
    hands = record["deal"]["hands"]
    hands[0].append(hands[1].pop())
    with pytest.raises(BadSetup, match="Seat 0 must be dealt 16 cards, not 17"):
        start_record(record)


def test_a_finished_hand_from_the_server_is_a_record(record):
    served = {**record, "result": {}, "seed": "0" * 64, "commitment": "f" * 64, "entropy": [None] * 3}
    assert judge(replaced(served, ("deal", "cut"), ["K", "4", "J"])) == judge(record)


def test_only_the_game_and_the_deal_are_needed(record):
    answer = judge({"game": "laomazi", "deal": record["deal"]})
    assert {move["seat"] for move in answer["legal"]} == {record["moves"][0]["seat"]}


def test_a_seat_is_read_apart_from_its_move():
    assert read_seat_move({"seat": 2, "do": "play", "cards": ["3"]}, 3) == (2, {"do": "play", "cards": ["3"]})


def test_the_comparison_ignores_only_the_orders_that_never_matter():
    chi, flipped = {"do": "chi", "groups": [["a", "b"], ["c"]]}, {"groups": [["c"], ["b", "a"]], "do": "chi"}
    assert not differences({"legal": [chi, {"do": "pass"}]}, {"legal": [{"do": "pass"}, flipped], "result": None})
    result = {"scores": [1, -1], "winners": [{"titles": ["x", "y"]}]}
    assert not differences({"result": result}, {"result": {**result, "winners": [{"titles": ["y", "x"]}], "more": 1}})
    assert differences({"result": result}, {"result": {**result, "scores": [-1, 1]}})
    assert differences({"result": result}, {"result": {**result, "scores": [True, -1]}})
    assert differences({"result": result}, {"result": None})
    assert differences({"legal": [chi]}, {"legal": [chi, chi]})
    assert differences({"illegal": 0}, {"error": "no"})
