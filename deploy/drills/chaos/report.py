"""What a drill did and found."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from deploy.drills.checks.verdict import CHECKED
from engine.game import Json


@dataclass
class Fault:
    kind: str
    target: str
    at: float
    """In Unix seconds, as in the logs and the records."""
    second: float
    held_s: float
    alone: bool = True
    pause_s: float = 0
    """The longest that any player then waited for an answer or a socket."""

    def __str__(self) -> str:
        held = f" for {self.held_s:.1f} s" if self.held_s else ""
        what = f"{'  ' if self.alone else '+ '}{self.kind}{held} ({self.target})"
        return f"{self.second:6.1f} s {what:<76} pause {self.pause_s:5.2f} s"


@dataclass
class Report:
    seed: int
    database: str
    players: int
    faults: list[Fault]
    violations: list[str]
    counts: Counter[str]
    evidence: Path | None = None

    def json(self) -> Json:
        pauses = [fault.pause_s for fault in self.faults] or [0]
        faults = [asdict(fault) for fault in self.faults]
        return {
            "seed": self.seed,
            "database": self.database,
            "players": self.players,
            "violations": self.violations,
            "evidence": self.evidence and str(self.evidence),
            "checked": {name: self.counts[name] for name in CHECKED},
            "pause_median_s": round(median(pauses), 3),
            "pause_longest_s": round(max(pauses), 3),
            "faults": [{key: round(to, 3) if type(to) is float else to for key, to in f.items()} for f in faults],
        }

    def lines(self) -> list[str]:
        figures = self.json()
        checked = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in figures["checked"].items())
        return [
            f"Seed {self.seed} on {self.database}: {len(self.faults)} faults. "
            f"Median pause {figures['pause_median_s']:.2f} s, longest {figures['pause_longest_s']:.2f} s.",
            f"Checked {checked}.",
            f"Violations: {len(self.violations)}. The evidence is in {self.evidence}"
            if self.violations
            else "No violations.",
        ]
