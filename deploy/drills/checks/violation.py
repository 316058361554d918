"""What a check reports when one of the promises in docs/guarantees.md is broken."""

from typing import Literal, NamedTuple

Promise = Literal[
    "kept", "one_past", "refused", "score", "ledger", "secrecy", "progress",
    "fund", "seating", "hall", "report", "auto_play",
]  # fmt: skip


class Violation(NamedTuple):
    promise: Promise
    detail: str
    match: str | None = None
    player: str | None = None

    def __str__(self) -> str:
        where = "".join(f", {name} {value}" for name in ("match", "player") if (value := getattr(self, name)))
        return f"{self.promise}{where}: {self.detail}"
