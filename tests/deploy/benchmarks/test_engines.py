"""The engine benchmark runs and reports on every game. Its figures are not judged here."""

import json

import pytest

from deploy.benchmarks import engines
from engine.registry import GAMES


def test_the_report_covers_every_game(capsys):
    engines.main(["--json", "--cpu-s", "0.001", "--bot-hands", "10"])
    report = json.loads(capsys.readouterr().out)
    assert list(report["games"]) == list(GAMES)
    assert all(row["decisions_per_cpu_s"] > 0 for row in report["games"].values())
    engines.show(report)
    table = capsys.readouterr().out
    assert all(game_id in table for game_id in GAMES)


@pytest.mark.parametrize("arguments", [["--cpu-s", "0"], ["--cpu-s", "nan"], ["--bot-hands", "1"]])
def test_a_senseless_setting_is_named(capsys, arguments):
    with pytest.raises(SystemExit):
        engines.main(arguments)
    assert f"{arguments[0]} must be" in capsys.readouterr().err
