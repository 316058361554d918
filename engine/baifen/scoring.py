"""Titles, multiples and payments."""

from typing import NamedTuple

from engine.baifen.cards import SEATS
from engine.baifen.state import State
from engine.game import Json
from engine.payments import payment, scores_from

FULL_CONTRACT = 100


class Outcome(NamedTuple):
    title: str
    last_trick_kept: bool
    most_points: int | None
    """The most that the defenders may have caught. None stands for what the contract allows them."""
    declarer_wins: bool
    multiple: int
    multiple_at_full_contract: int


# The first row that fits applies. `words.WORDS` gives each title's characters and meaning.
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


def _outcome(state: State) -> tuple[Outcome, int]:
    row = find_outcome(state.contract, state.defenders_points(), state.winners[-1] not in state.defenders())
    return row, row.multiple_at_full_contract if state.contract == FULL_CONTRACT else row.multiple


def outcome_title(state: State) -> str:
    return _outcome(state)[0].title


def payments(state: State) -> list[Json]:
    """Each defender settles with one opponent: the first with the declarer, the second with any helper."""
    row, multiple = _outcome(state)
    opponents = [state.declarer] * (SEATS - 1) if state.helper is None else [state.declarer, state.helper]
    pairs = (state.defenders(), opponents) if row.declarer_wins else (opponents, state.defenders())
    return [payment(payer, payee, multiple, row.title) for payer, payee in zip(*pairs, strict=True)]


def result(state: State) -> Json:
    row, multiple = _outcome(state)
    earned = {row.title: True, "baifenzhuang": state.contract == FULL_CONTRACT, "qiangzhuang": state.grabbed}
    return {
        "scores": scores_from(payments(state), SEATS),
        "next_dealer": (state.dealer + 1) % SEATS,
        "carry": {},
        "titles": [title for title, holds in earned.items() if holds],
        "declarer": state.declarer,
        "helper": state.helper,
        "contract": state.contract,
        "trump": state.trump,
        "points": state.defenders_points(),
        "last_trick": state.winners[-1],
        "multiple": multiple,
    }
