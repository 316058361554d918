"""`paizhuo chaos` itself, each time on a real cluster of its own."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.real_cluster import PAIZHUO, environment_with, eventually, refusal_of, still_running

WITH_A_THIEF = """
import sqlite3
from contextlib import asynccontextmanager, closing

from deploy.drills.chaos.faults import FaultKind
from deploy.cli import main
from deploy.commands import chaos

@asynccontextmanager
async def steal(testbed, rng):
    with closing(sqlite3.connect(testbed.cluster.data / "paizhuo.db", timeout=60)) as db, db:
        db.execute("UPDATE accounts SET cards = cards - 1 WHERE cards = (SELECT max(cards) FROM accounts)")
    yield "the richest"

chaos.kinds = lambda _: [FaultKind("steal a card", steal, lasts=False)]
main()
"""


def drill(folder, *arguments, program=PAIZHUO, **settings):
    ended = subprocess.run(
        [*program, "chaos", "--json", "--players=12", *arguments],
        cwd=folder,
        env=environment_with(**settings),
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in ended.stderr, ended.stderr
    return ended, json.loads(ended.stdout.splitlines()[-1])


def test_a_short_drill_finds_nothing_and_touches_no_other_store(tmp_path):
    ended, figures = drill(tmp_path, "--seed=238235", "--faults=4", database=f"sqlite:///{tmp_path}/real.db")
    assert (ended.returncode, figures["violations"]) == (0, [])
    assert all(figures["checked"][name] for name in ("rooms", "moves", "frames"))
    assert len(figures["faults"]) >= 4
    assert ended.stdout.count(" pause ") == len(figures["faults"]) + 1
    assert list(tmp_path.iterdir()) == []


def test_a_violation_fails_the_drill_and_leaves_its_evidence(tmp_path):
    ended, figures = drill(tmp_path, "--seconds=1", program=[sys.executable, "-P", "-c", WITH_A_THIEF])
    assert ended.returncode == 1
    assert "VIOLATION ledger, player" in ended.stdout
    assert "VIOLATION audit:" in ended.stdout
    [folder] = tmp_path.iterdir()
    assert figures["evidence"] == str(folder)
    assert json.loads((folder / "report.json").read_text())["violations"] == figures["violations"]
    assert (folder / "paizhuo.log").read_text()
    with closing(sqlite3.connect(folder / "paizhuo.db")) as db:
        players = {player for (player,) in db.execute("SELECT id FROM players")}
    assert {path.stem for path in (folder / "players").iterdir()} == players


async def test_ctrl_c_during_a_freeze_leaves_no_process_and_no_file():
    with tempfile.TemporaryDirectory(prefix="pz") as scratch:
        process = psutil.Popen(
            [*PAIZHUO, "chaos", "--players=8", "--only=freeze node", "--only=freeze NATS"],
            env=environment_with() | {"TMPDIR": scratch},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

        def once_one_is_frozen():
            with suppress(psutil.Error):
                started = process.children(recursive=True)
                return any(each.status() == psutil.STATUS_STOPPED for each in started) and started

        try:
            started = await eventually(once_one_is_frozen, 200)
        finally:
            os.killpg(process.pid, signal.SIGINT)
            output, _ = process.communicate()
        assert process.returncode == 130, output
        assert "Traceback" not in output
        await eventually(lambda: not still_running(started), 30)
        assert os.listdir(scratch) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--only", "meteor"], "kill actor"),
        (["--only", "kill actor", "--skip", "actor"], "leaves no fault"),
        (["--evidence", Path("/no/such/folder")], "--evidence"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_starts(arguments, words):
    assert words in refusal_of("chaos", *arguments)
