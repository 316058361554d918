"""One drill: rounds of faults, each healed, then play to the end of every room, and then every check."""

import asyncio
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from cluster.audit import audit
from cluster.store.db.database import Database, StoreUnavailable
from deploy.drills.chaos import faults
from deploy.drills.chaos.crowd import Crowd, playing
from deploy.drills.chaos.keeping import keep_evidence
from deploy.drills.chaos.report import Fault, Report
from deploy.drills.chaos.schedule import Planned, rounds
from deploy.drills.chaos.stage import Stage, staged
from deploy.drills.checks.evidence import Violation
from deploy.drills.checks.record import Record
from deploy.drills.checks.verdict import Verdict, check
from deploy.errors import CommandError

_CALM_S = 1
_PATIENCE_S = 120
"""Whatever has not recovered by then never will."""


@dataclass(frozen=True)
class Plan:
    seed: int
    seconds: float
    players: int
    on_postgres: bool
    kinds: list[faults.Kind]
    burst: int | None
    evidence: Path
    """Made only after a violation."""


@dataclass
class Drill:
    plan: Plan
    show: Callable[[str], None]
    """Takes the line that says how far it is."""
    tell: Callable[[Fault], None]
    _faults: list[Fault] = field(default_factory=list)
    _found: list[Violation] = field(default_factory=list)
    _began_at: float = 0

    async def run(self) -> Report:
        plan = self.plan
        self.show("Starting a cluster of two nodes and two gateways")
        async with staged(plan.on_postgres) as stage:
            token, rng = stage.cluster.admin_token, Random(f"players {plan.seed}")
            async with playing(stage.url, token, rng, plan.players) as crowd:
                await self._harm(stage, crowd)
                await self._wind_down(stage, crowd)
            self.show("Checking what the players saw")
            verdict = await asyncio.to_thread(_check, crowd.records)
            audited = await asyncio.to_thread(_audit, stage.database_url)
            violations = [str(each) for each in (*self._found, *crowd.violations, *verdict.violations)] + audited
            database = "PostgreSQL" if plan.on_postgres else "SQLite"
            report = Report(plan.seed, database, plan.players, self._faults, violations, verdict.counts)
            if violations:
                report.evidence = await asyncio.to_thread(keep_evidence, plan.evidence, stage, crowd.records, report)
            return report

    async def _harm(self, stage: Stage, crowd: Crowd) -> None:
        async def show_progress() -> None:
            while True:
                done = f"{time.time() - self._began_at:.0f} of {self.plan.seconds:g} s"
                self.show(f"{done}: {len(self._faults)} faults, {crowd.moves:,} moves acknowledged")
                await asyncio.sleep(0.5)

        self._began_at = time.time()
        async with asyncio.TaskGroup() as group:
            helpers = [group.create_task(stage.keep_looking()), group.create_task(show_progress())]
            await _until(lambda: crowd.moves > 0, _PATIENCE_S)
            self._began_at = time.time()
            for planned in rounds(Random(self.plan.seed), self.plan.kinds, self.plan.burst):
                if not await self._round(stage, crowd, planned) or time.time() - self._began_at > self.plan.seconds:
                    break
            for helper in helpers:
                helper.cancel()

    async def _round(self, stage: Stage, crowd: Crowd, planned: list[Planned]) -> bool:
        """False if something has not recovered. A further fault might cure it by chance, and so hide it."""
        async with asyncio.TaskGroup() as group:
            strikes = [group.create_task(self._strike(stage, each)) for each in planned]
        await asyncio.sleep(_CALM_S)
        await _undrain(stage)
        is_whole = await stage.is_whole(_PATIENCE_S)
        whole_at = time.time()
        if not is_whole:
            self._found.append(Violation("progress", f"the cluster was not whole {_PATIENCE_S} s after a fault"))
        elif not await _until(lambda: not crowd.is_waiting_since(whole_at), _PATIENCE_S):
            self._found.append(Violation("progress", f"a player waited for {_PATIENCE_S} s on a whole cluster"))
        struck = [fault for strike in strikes if (fault := strike.result()) is not None]
        for fault in sorted(struck, key=lambda fault: fault.at):
            fault.alone, fault.pause_s = len(struck) == 1, crowd.longest_wait_s(fault.at, whole_at)
            self._faults.append(fault)
            self.tell(fault)
        return not self._found

    async def _strike(self, stage: Stage, planned: Planned) -> Fault | None:
        await asyncio.sleep(planned.after_s)
        with suppress(faults.NoTarget):
            async with planned.kind.strike(stage, Random(planned.seed)) as target:
                now = time.time()
                fault = Fault(planned.kind.name, target, now, now - self._began_at, planned.hold_s)
                await asyncio.sleep(planned.hold_s)
            return fault
        return None

    async def _wind_down(self, stage: Stage, crowd: Crowd) -> None:
        self.show("Playing every room to its end")
        await _undrain(stage)
        crowd.wind_down()
        if not await _until(lambda: crowd.done, _PATIENCE_S):
            stuck = ", ".join(each.player.record.player for each in crowd.visitors if not each.player.done)
            self._found.append(Violation("progress", f"after {_PATIENCE_S} s these still waited: {stuck}"))
        try:
            async with asyncio.timeout(_PATIENCE_S):
                await crowd.read_accounts()
        except (CommandError, TimeoutError) as error:
            self._found.append(Violation("progress", f"reading the accounts failed: {error!r}"))


async def _undrain(stage: Stage) -> None:
    """For a drain whose own undoing fell into another fault."""
    await stage.look()
    for node in stage.map["nodes"]:
        if node["draining"]:
            await faults.tell_node(stage, node["id"], "undrain")


async def _until(condition: Callable[[], bool], patience_s: float) -> bool:
    deadline = time.monotonic() + patience_s
    while not condition() and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    return condition()


def _check(records: list[Record]) -> Verdict:
    try:
        return check(records)
    except (LookupError, TypeError, ValueError):
        # A frame or history too malformed to check must not cost the evidence.
        return Verdict([Violation("one_past", f"the records make no sense: {traceback.format_exc(-2)}")], Counter())


def _audit(url: str) -> list[str]:
    try:
        with closing(Database(url)) as database, database.reading() as db:
            return [f"audit: {fault}" for fault in audit(db)]
    except StoreUnavailable as error:
        return [f"audit: the store cannot be read: {error}"]
