"""Turns a seed into rounds of faults. The cluster gets time to recover between rounds."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from deploy.drills.chaos.faults import FaultKind


class PlannedFault(NamedTuple):
    kind: FaultKind
    after_s: float
    """From the start of its round."""
    hold_s: float
    seed: float
    """Seeds the choice of a target."""


def rounds(rng: Random, kinds: Sequence[FaultKind], burst: int | None = None) -> Iterator[list[PlannedFault]]:
    """Each round has `burst` faults, or else one to three. Every kind comes once before any comes again."""
    deck: list[FaultKind] = []

    def plan(after_s: float) -> PlannedFault:
        if not deck:
            deck.extend(rng.sample(kinds, len(kinds)))
        kind = deck.pop()
        # Shorter than the 2 s after which an actor counts as dead, longer, or longer than the 10 s timeouts too.
        [span] = rng.choices([(0.5, 1.5), (2.5, 5), (11, 12)], [3, 6, 1])
        return PlannedFault(kind, after_s, rng.uniform(*span) if kind.lasts else 0, rng.random())

    while True:
        planned = [plan(0)]
        for _ in range((burst or rng.choices([1, 2, 3], [6, 3, 1])[0]) - 1):
            # At once, or when the recovery from the last is under way.
            planned.append(plan(planned[-1].after_s + rng.choice([rng.uniform(0, 0.2), rng.uniform(0.5, 3)])))
        yield planned
