"""The simulator itself."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from actors.supervisors.presence import PresenceSupervisor
from tests.simulation.__main__ import main
from tests.simulation.processes import Process
from tests.simulation.run import run_seed


def test_a_seed_fixes_a_run_in_any_process_and_after_any_other_run():
    command = [sys.executable, "-m", "tests.simulation", "--seeds", "0:4", "--digests"]
    digests = {seed: run_seed(seed).digest for seed in reversed(range(4))}
    assert len(set(digests.values())) == 4
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        ran = subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)
        assert ran.stdout.splitlines()[:4] == [f"Seed {seed}: {digests[seed]}" for seed in range(4)], ran.stderr


def test_a_failure_prints_its_seed_and_the_command_that_repeats_it(monkeypatch, capsys):
    monkeypatch.setattr(PresenceSupervisor, "_end_graces", lambda _: 1 / 0)
    assert main(["--seeds", "7"]) == 1
    printed = capsys.readouterr().out
    assert "Seed 7 failed" in printed
    assert "python -m tests.simulation --seeds 7 --trace" in printed


def test_a_frozen_process_runs_late_and_a_crashed_one_never():
    ran = []

    async def work(name):
        loop = asyncio.get_running_loop()
        loop.call_later(1, lambda: ran.append((name, "timer", loop.time())))
        try:
            await asyncio.sleep(1)
        finally:
            ran.append((name, "task", loop.time()))

    async def script(_):
        frozen, crashed = Process("frozen"), Process("crashed")
        frozen.spawn(work("frozen"))
        doomed = crashed.spawn(work("crashed"))
        await asyncio.sleep(0.5)
        frozen.freeze()
        crashed.crash()
        doomed.cancel()
        await asyncio.sleep(2.5)
        frozen.thaw()
        crashed.thaw()
        await asyncio.sleep(5)
        assert ran == [("frozen", "timer", 3), ("frozen", "task", 3)]

    assert run_seed(0, script=script).violations == []
