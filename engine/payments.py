"""Payments between seats, in the one form that every summary and the web client use."""

from collections.abc import Iterable

from engine.game import Json


def payment(payer: int, payee: int, points: int, why: str) -> Json:
    """`why` is the id of the reason in the game's `words`."""
    return {"from": payer, "to": payee, "points": points, "why": why}


def scores_from(payments: Iterable[Json], seats: int) -> list[int]:
    """What each seat received, less what it paid."""
    scores = [0] * seats
    for paid in payments:
        scores[paid["from"]] -= paid["points"]
        scores[paid["to"]] += paid["points"]
    return scores
