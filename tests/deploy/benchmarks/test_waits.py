import json

import pytest

from deploy.benchmarks import waits


def test_it_times_ready_and_unready_hands_of_the_games_that_have_waits(capsys):
    waits.main(["--json", "--hands", "5"])
    report = json.loads(capsys.readouterr().out)
    assert "paohuzi" in report
    assert "laomazi" not in report
    for row in report.values():
        assert 0 < row["ready"] < row["answers"]
        assert 0 < row["mean_cpu_ms"] <= row["most_cpu_ms"]


def test_it_refuses_no_hands(capsys):
    with pytest.raises(SystemExit):
        waits.main(["--hands", "0"])
    assert "--hands must be 1 or more" in capsys.readouterr().err
