"""One chaos drill: it injects rounds of faults, plays every room to its end, and runs every check."""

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
from deploy.drills.chaos.evidence import save_evidence
from deploy.drills.chaos.players import PlayerPool, playing
from deploy.drills.chaos.report import Fault, Report
from deploy.drills.chaos.schedule import PlannedFault, rounds
from deploy.drills.chaos.testbed import Testbed, start_testbed
from deploy.drills.checks.recording import Outage, Recording
from deploy.drills.checks.verdict import Verdict, check
from deploy.drills.checks.violation import Violation
from deploy.errors import CommandError

_OUTAGES = ("freeze NATS", "kill NATS")
"""While one of these lasts, no player reaches any room."""
_SETTLE_S = 1
_TIMEOUT_S = 120
"""What has not recovered after this long is reported as a violation."""


@dataclass(frozen=True)
class ChaosPlan:
    seed: int
    seconds: float
    players: int
    on_postgres: bool
    kinds: list[faults.FaultKind]
    burst: int | None
    evidence: Path
    """The folder for the evidence, which is created only after a violation."""
    faults: int | None = None
    """The drill goes on until this many have struck, whatever `seconds` says."""


@dataclass
class ChaosDrill:
    plan: ChaosPlan
    show: Callable[[str], None]
    """Is called with a line of progress."""
    on_fault: Callable[[Fault], None]
    _faults: list[Fault] = field(default_factory=list)
    _found: list[Violation] = field(default_factory=list)
    _began_at: float = 0

    async def run(self) -> Report:
        plan = self.plan
        self.show("Starting a cluster of two nodes and two gateways")
        async with start_testbed(plan.on_postgres) as testbed:
            token, rng = testbed.cluster.admin_token, Random(f"players {plan.seed}")
            async with playing(testbed.url, token, rng, plan.players) as pool:
                await self._inject_faults(testbed, pool)
                await self._wind_down(testbed, pool)
            self.show("Checking what the players saw")
            verdict = await asyncio.to_thread(_check, pool.records)
            audited = await asyncio.to_thread(_audit, testbed.database_url)
            violations = [str(each) for each in (*self._found, *pool.violations, *verdict.violations)] + audited
            database = "PostgreSQL" if plan.on_postgres else "SQLite"
            report = Report(plan.seed, database, plan.players, self._faults, violations, verdict.counts)
            if violations:
                report.evidence = await asyncio.to_thread(save_evidence, plan.evidence, testbed, pool.records, report)
            return report

    async def _inject_faults(self, testbed: Testbed, pool: PlayerPool) -> None:
        async def show_progress() -> None:
            while True:
                of_seconds = "" if self.plan.faults else f" of {self.plan.seconds:g}"
                of_faults = f" of {self.plan.faults}" if self.plan.faults else ""
                done = f"{time.time() - self._began_at:.0f}{of_seconds} s: {len(self._faults)}{of_faults} faults"
                self.show(f"{done}, {pool.moves:,} moves acknowledged")
                await asyncio.sleep(0.5)

        self._began_at = time.time()
        async with asyncio.TaskGroup() as group:
            helpers = [group.create_task(testbed.keep_refreshing()), group.create_task(show_progress())]
            await _until(lambda: pool.moves > 0, _TIMEOUT_S)
            self._began_at = time.time()
            for planned in rounds(Random(self.plan.seed), self.plan.kinds, self.plan.burst):
                if not await self._round(testbed, pool, planned) or self._has_done_enough():
                    break
            for helper in helpers:
                helper.cancel()

    def _has_done_enough(self) -> bool:
        if self.plan.faults is not None:
            return len(self._faults) >= self.plan.faults
        return time.time() - self._began_at > self.plan.seconds

    async def _round(self, testbed: Testbed, pool: PlayerPool, planned: list[PlannedFault]) -> bool:
        """False if something has not recovered. A further fault might cure it by chance, and so hide it."""
        async with asyncio.TaskGroup() as group:
            injections = [group.create_task(self._inject(testbed, pool, each)) for each in planned]
        await asyncio.sleep(_SETTLE_S)
        await _undrain(testbed)
        is_healthy = await testbed.is_healthy(_TIMEOUT_S)
        healthy_at = time.time()
        if not is_healthy:
            self._found.append(Violation("progress", f"the cluster was not whole {_TIMEOUT_S} s after a fault"))
        elif not await _until(lambda: not pool.is_waiting_since(healthy_at), _TIMEOUT_S):
            self._found.append(Violation("progress", f"a player waited for {_TIMEOUT_S} s on a whole cluster"))
        injected = [fault for inject in injections if (fault := inject.result()) is not None]
        for fault in sorted(injected, key=lambda fault: fault.at):
            fault.alone, fault.pause_s = len(injected) == 1, pool.longest_wait_s(fault.at, healthy_at)
            self._faults.append(fault)
            self.on_fault(fault)
        return not self._found

    async def _inject(self, testbed: Testbed, pool: PlayerPool, planned: PlannedFault) -> Fault | None:
        await asyncio.sleep(planned.after_s)
        with suppress(faults.NoTarget):
            async with planned.kind.inject(testbed, Random(planned.seed)) as target:
                now = time.time()
                fault = Fault(planned.kind.name, target, now, now - self._began_at, planned.hold_s)
                await asyncio.sleep(planned.hold_s)
                for record in pool.records if planned.kind.name in _OUTAGES else ():
                    record.outages.append(Outage(now, time.time()))
            return fault
        return None

    async def _wind_down(self, testbed: Testbed, pool: PlayerPool) -> None:
        self.show("Playing every room to its end")
        await _undrain(testbed)
        pool.wind_down()
        if not await _until(lambda: pool.done, _TIMEOUT_S):
            stuck = ", ".join(each.player.record.player for each in pool.drivers if not each.player.done)
            self._found.append(Violation("progress", f"after {_TIMEOUT_S} s these still waited: {stuck}"))
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                await pool.read_accounts()
        except (CommandError, TimeoutError) as error:
            self._found.append(Violation("progress", f"reading the accounts failed: {error!r}"))


async def _undrain(testbed: Testbed) -> None:
    """A drain fault may have failed to undrain its node, if another fault was under way at the time."""
    await testbed.refresh_status()
    for node in testbed.status["nodes"]:
        # A stranded node is drained so that it can rejoin.
        if node["draining"] and not node.get("stranded"):
            await faults.send_node_action(testbed, node["id"], "undrain")


async def _until(condition: Callable[[], bool], timeout_s: float) -> bool:
    deadline = time.monotonic() + timeout_s
    while not condition() and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    return condition()


def _check(records: list[Recording]) -> Verdict:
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
