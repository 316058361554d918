"""`paizhuo advise`. It reads its input as `judge` does, and the tests of that cover the forms of files."""

import json
from random import Random

import pytest
import typer
from typer.testing import CliRunner

from deploy.commands.advise import advise
from engine.judge import judge
from engine.registry import GAMES
from engine.search import review
from tests.engine.search.positions import play, positions

RECORD = positions("baifen")[40].record
FINISHED = play(GAMES["laomazi"], Random(2))[0]


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    monkeypatch.setattr(review, "_MOST_BUDGETS_A_DECISION", 0.1)


def run(*args, stdin=b""):
    app = typer.Typer()
    app.command()(advise)
    return CliRunner().invoke(app, [str(arg) for arg in args], input=stdin, catch_exceptions=False)


def answers(*records, args=()):
    outcome = run(*args, stdin="\n".join(map(json.dumps, records)).encode())
    assert outcome.exit_code == 0
    return [json.loads(line) for line in outcome.stdout_bytes.splitlines()]


@pytest.mark.parametrize("game_id", GAMES)
@pytest.mark.parametrize("level", ["normal", "strong"])
def test_its_move_is_one_that_the_judge_accepts(game_id, level):
    known, _, record = positions(game_id)[7]
    [answer] = answers(record, args=["--level", level])
    assert "legal" in judge({**record, "moves": [*record["moves"], {"seat": record["seat"], **answer["move"]}]})
    if level == "normal":
        assert answer == {"move": GAMES[game_id].bot(known.view, known.legal), "values": []}
    else:
        assert answer["values"][0]["move"] == answer["move"]
        assert len(answer["values"]) >= len(known.legal)
        assert all(each["error"] > 0 and each["play_outs"] > 0 for each in answer["values"])


def test_a_file_as_windows_saves_it_and_a_record_without_its_only_seat_get_the_same_answer(tmp_path):
    (file := tmp_path / "牌谱.json").write_bytes(json.dumps(RECORD, indent=2).replace("\n", "\r\n").encode("utf-16"))
    seatless = {key: value for key, value in RECORD.items() if key != "seat"}
    assert [json.loads(run(file).stdout)] == answers(RECORD) == answers(seatless)


@pytest.mark.parametrize(
    ("record", "code", "cause"),
    [
        *(({**RECORD, "seat": seat}, "bad_seat", "from 0 to 3") for seat in (4, -1, "1", True, None, 1.0)),
        ({**RECORD, "seat": (RECORD["seat"] + 1) % 4}, "not_your_turn", "has no move"),
        ({**FINISHED, "seat": 0}, "hand_over", "is over"),
        ({**RECORD, "game": "chess"}, "unknown_game", "is one of"),
        ({"hands": [RECORD]}, "bad_record", "whole match"),
        (7, "bad_record", "is an object"),
    ],
)
def test_a_bad_record_gets_its_cause_and_the_next_is_still_answered(record, code, cause):
    refused, next_one = answers(record, RECORD, args=["--level", "normal"])
    assert (refused["code"], "move" in next_one) == (code, True)
    assert refused["error"].startswith("line 1: ")
    assert cause in refused["error"]


def test_an_illegal_move_is_reported_as_the_judge_reports_it():
    record = {**RECORD, "moves": [{"seat": 0, "do": "dance"}]}
    assert answers(record) == [judge(record)]


def test_only_a_finished_hand_is_reviewed():
    reviewed, refused = answers({**FINISHED, "seat": 1, "auto": 7}, RECORD, args=["--review"])
    assert (reviewed["seat"], reviewed["score"]) == (1, FINISHED["result"]["scores"][1])
    assert reviewed["decisions"]
    assert refused["code"] == "hand_unfinished"
