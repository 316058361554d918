"""Counts that a process keeps and sends whole in each heartbeat, so that a lost one loses nothing."""

from bisect import bisect_left

from typing_extensions import TypedDict

BUCKETS_S = (0.0005, 0.001, 0.002, 0.004, 0.008, 0.015, 0.03, 0.06, 0.12, 0.25, 0.5, 1.0, 2.5, 5.0)


class Durations(TypedDict):
    counts: list[int]
    """How many fell in each bucket since the process began. The last is for all above `BUCKETS_S`."""
    sum_s: float


class Counts(TypedDict):
    """Of all actors and gateways together."""

    moves: int
    commits: Durations
    commands: Durations
    cpu_s: dict[str, float]
    """By role."""


def no_durations() -> Durations:
    return {"counts": [0] * (len(BUCKETS_S) + 1), "sum_s": 0.0}


def observe(durations: Durations, duration_s: float) -> None:
    durations["counts"][bisect_left(BUCKETS_S, duration_s)] += 1
    durations["sum_s"] += duration_s
