"""The benchmarks of the search run and report. Their figures are not judged here."""

import json
import subprocess
import sys
from random import Random

import pytest

from deploy.benchmarks.bots import blunders
from engine.judge import judge
from engine.registry import GAMES
from engine.search import review
from tests.support.real_cluster import CHECKOUT
from tests.support.released import RELEASE


def test_the_strong_bots_are_measured_against_those_of_a_release():
    command = [sys.executable, "-m", "deploy.benchmarks.bots.strength", "--deals", "2", "--effort", "0"]
    lines = subprocess.run([*command, "--against", RELEASE], cwd=CHECKOUT, capture_output=True, check=True).stdout
    assert [json.loads(line)["game"] for line in lines.splitlines()] == list(GAMES)


@pytest.mark.parametrize("game_id", blunders.BLUNDERS)
def test_a_planted_blunder_is_a_legal_move_of_its_seat(game_id):
    hands = (blunders.planted_hand(GAMES[game_id], Random(seed), 1, 0) for seed in range(200))
    record, step, _ = next(filter(None, hands))
    assert (judge(record)["result"], record["moves"][step]["seat"]) == (record["result"], 1)


def test_blunders_and_sound_moves_are_counted_apart(monkeypatch, capsys):
    monkeypatch.setattr(review, "_BUDGETS_A_HAND", 1)
    blunders.main(["--game", "laomazi", "--hands", "1"])
    report = json.loads(capsys.readouterr().out)
    assert [each["planted"] for each in report["blunders"].values()] == [1]
