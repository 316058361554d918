"""Titles, multiples and payments (B22-B27)."""

from typing import NamedTuple

from engine.baifen.cards import SEATS
from engine.baifen.table import Table
from engine.game import Json

FULL_CONTRACT = 100


class Outcome(NamedTuple):
    title: str
    last_trick_kept: bool
    most_points: int | None
    """The most that the defenders may have caught. None stands for what the contract allows them."""
    declarer_wins: bool
    multiple: int
    multiple_at_full_contract: int


# The first row that fits applies.
OUTCOMES = (
    Outcome("baofan", True, 0, True, 2, 4),
    Outcome("baodi", True, None, True, 1, 4),
    Outcome("podi", True, 45, False, 1, 4),
    Outcome("fandi", True, 100, False, 2, 4),
    Outcome("koudi", False, 45, False, 3, 4),
    Outcome("dakou", False, 100, False, 5, 5),
)


def find_outcome(contract: int, points: int, last_trick_kept: bool) -> Outcome:
    allowed = FULL_CONTRACT - contract
    return next(
        row
        for row in OUTCOMES
        if row.last_trick_kept == last_trick_kept
        and points <= (allowed if row.most_points is None else row.most_points)
    )


def _outcome(table: Table) -> tuple[Outcome, int]:
    row = find_outcome(table.contract, table.defenders_points(), table.winners[-1] not in table.defenders())
    return row, row.multiple_at_full_contract if table.contract == FULL_CONTRACT else row.multiple


def payments(table: Table) -> list[Json]:
    """Each defender settles with one opponent: the first with the declarer, the second with any helper."""
    row, multiple = _outcome(table)
    opponents = [table.declarer] * (SEATS - 1) if table.helper is None else [table.declarer, table.helper]
    pairs = (table.defenders(), opponents) if row.declarer_wins else (opponents, table.defenders())
    return [
        {"from": payer, "to": payee, "points": multiple, "why": row.title} for payer, payee in zip(*pairs, strict=True)
    ]


def result(table: Table) -> Json:
    row, multiple = _outcome(table)
    scores = [0] * SEATS
    for payment in payments(table):
        scores[payment["from"]] -= payment["points"]
        scores[payment["to"]] += payment["points"]
    earned = {row.title: True, "baifenzhuang": table.contract == FULL_CONTRACT, "qiangzhuang": table.grabbed}
    return {
        "scores": scores,
        "next_dealer": (table.dealer + 1) % SEATS,
        "carry": {},
        "titles": [title for title, holds in earned.items() if holds],
        "declarer": table.declarer,
        "helper": table.helper,
        "contract": table.contract,
        "trump": table.trump,
        "points": table.defenders_points(),
        "last_trick": table.winners[-1],
        "multiple": multiple,
    }
