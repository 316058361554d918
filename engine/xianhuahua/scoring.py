"""What each winner of a finished hand is worth, and who pays it."""

from typing import NamedTuple

from engine.game import Json
from engine.payments import payment, scores_from
from engine.xianhuahua.cards import CI, ENOUGH, SEATS
from engine.xianhuahua.grab import best_grab
from engine.xianhuahua.state import OTHERS, State
from engine.xianhuahua.titles import PATTERN_CHIPS, SPECIAL_CHIPS, pattern_titles, special_titles

ENOUGH_CHIPS = 2
LIFT_CHIPS = 4
_MOST_CI_COUNT = 28
_CI_COUNT_OVER_CHIPS = 7


class Line(NamedTuple):
    title: str
    kind: str
    chips: int


class Account(NamedTuple):
    """What one winner is worth: a seat that claimed enough cards, or the seat that grabbed."""

    seat: int
    value: int
    lines: list[Line]
    why: str
    """How it is paid: `goupai`, `ci`, `grab`, or `wiped` for not at all."""
    ci_count: int | None = None
    covered_by: int | None = None
    """The only seat that lifted this ci (掀赐包赐). It pays all but `basic` of the third seat's share."""
    basic: int | None = None


def accounts_of(state: State) -> list[Account]:
    grab = best_grab(state.masks[state.turn]) if state.end == "grab" else None
    if grab is not None:
        return [Account(state.turn, 2 * grab.chips, [Line(grab.title, "grab", grab.chips)], "grab")]
    return [_account(state, seat) for seat in range(SEATS) if state.claimed[seat] >= ENOUGH]


def payments(state: State) -> list[Json]:
    return _payments(state, accounts_of(state))


def _payments(state: State, accounts: list[Account]) -> list[Json]:
    return [
        payment(payer, account.seat, *_owed(account, payer))
        for account in accounts
        for payer in OTHERS[account.seat]
        if state.claimed[payer] < ENOUGH and account.value
    ]


def result(state: State) -> Json:
    accounts = accounts_of(state)
    return {
        "scores": scores_from(_payments(state, accounts), SEATS),
        "next_dealer": (state.dealer + 1) % SEATS,
        "carry": {},
        "end": state.end,
        "claimed": list(state.claimed),
        "winners": [
            {"seat": account.seat, "value": account.value, "titles": [line.title for line in account.lines]}
            for account in accounts
        ],
    }


def _account(state: State, seat: int) -> Account:
    lifters = [lift.seat for lift in state.lifts if lift.against == seat]
    failed = [lifter for lifter in lifters if state.claimed[lifter] < ENOUGH]
    if state.lift_wipes and failed != lifters:
        return Account(seat, 0, [], "wiped")

    patterns = [Line(title, "pattern", PATTERN_CHIPS[title]) for title in pattern_titles(state, seat)]
    lifts = [Line("beixian", "lift", LIFT_CHIPS)] * len(failed)
    specials = [Line(title, "special", SPECIAL_CHIPS[title]) for title in special_titles(state, seat)]
    lines = patterns + lifts + specials
    basic = ENOUGH_CHIPS + _chips(patterns + specials)
    if state.claimed[seat] < CI:
        return Account(seat, basic + _chips(lifts), [Line("goupai", "base", ENOUGH_CHIPS), *lines], "goupai")

    ci_count = min(state.claimed[seat] + _chips(patterns + lifts), _MOST_CI_COUNT)
    ci_chips = ci_count - _CI_COUNT_OVER_CHIPS
    value = 2 * ci_chips + _chips(specials)
    lines.insert(0, Line("ci", "base", ci_chips))
    if len(set(lifters)) != 1:
        return Account(seat, value, lines, "ci", ci_count)
    return Account(seat, value, [*lines, Line("bao_ci", "cover", 0)], "ci", ci_count, lifters[0], basic)


def _chips(lines: list[Line]) -> int:
    return sum(line.chips for line in lines)


def _owed(account: Account, payer: int) -> tuple[int, str]:
    if account.basic is None:
        return account.value, account.why
    if payer == account.covered_by:
        return 2 * account.value - account.basic, "bao_ci"
    return account.basic, "basic"
