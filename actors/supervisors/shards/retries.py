"""The limit on repeating work that keeps failing."""

from dataclasses import dataclass

MOST_FAILURES = 8
_SECOND_PAUSE_S = 0.5


@dataclass
class Retries:
    """Failures in a row. The first retry comes at once, and each later one waits twice as long as the one before.

    After the last, the cluster map lists the work as given up, which alerts the operator. It is tried again when a node
    joins, or when an operator asks for a move or a rebalance.
    """

    failures: int = 0
    not_before: float = float("-inf")

    @property
    def exhausted(self) -> bool:
        return self.failures >= MOST_FAILURES

    def allows(self, now: float) -> bool:
        return not self.exhausted and now >= self.not_before

    def failed(self, now: float) -> None:
        self.failures += 1
        if self.failures > 1:
            self.not_before = now + _SECOND_PAUSE_S * 2 ** (min(self.failures, MOST_FAILURES) - 2)

    def reset(self) -> None:
        self.failures, self.not_before = 0, float("-inf")
