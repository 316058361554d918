import json

import pytest

from deploy.benchmarks.clubs.__main__ import main


def test_it_counts_what_it_set_up_and_no_move_reaches_the_hall(capsys):
    main(
        [
            "--members",
            "12",
            "--tables",
            "3",
            "--matches",
            "50",
            "--seconds",
            "1",
            "--rounds",
            "1",
            "--every",
            "0.2",
            "--warm-up=0",
            "--json",
        ]
    )
    report = json.loads(capsys.readouterr().out)
    [club], [outside] = report["club"], report["outside"]
    assert (club["online"], club["tables"], club["matches"]) == (12, 3, 50)
    assert club["hall_messages"] < club["moves"]
    assert report["p99_ratio"] == club["p99_ms"] / outside["p99_ms"]


@pytest.mark.parametrize(
    ("arguments", "why"), [(["--members", "600"], "600 who sit"), (["--rounds", "0"], "1 or more")]
)
def test_it_refuses_a_plan_that_cannot_run(capsys, arguments, why):
    with pytest.raises(SystemExit):
        main(arguments)
    assert why in capsys.readouterr().err
