"""What each winner of a finished hand is worth, and who pays it."""

from typing import NamedTuple

from engine.game import Json
from engine.xianhuahua.cards import CI, ENOUGH, SEATS
from engine.xianhuahua.grab import best_grab
from engine.xianhuahua.table import OTHERS, Table
from engine.xianhuahua.titles import PATTERN_CHIPS, SPECIAL_CHIPS, pattern_titles, special_titles

_ENOUGH_CHIPS = 2
_LIFT_CHIPS = 4
_MOST_CI_COUNT = 28
_CI_COUNT_OVER_CHIPS = 7


class Line(NamedTuple):
    title: str
    kind: str
    chips: int


class Account(NamedTuple):
    """The reckoning of a seat with enough, or of the grabber."""

    seat: int
    value: int
    lines: list[Line]
    why: str
    """How it is paid: `goupai`, `ci`, `grab`, or `wiped` for not at all."""
    ci_count: int | None = None
    covered_by: int | None = None
    """The only seat that lifted this ci (掀赐包赐). It pays all but `basic` of the third seat's share."""
    basic: int | None = None


def accounts_of(table: Table) -> list[Account]:
    grab = best_grab(table.masks[table.turn]) if table.end == "grab" else None
    if grab is not None:
        return [Account(table.turn, 2 * grab.chips, [Line(grab.title, "grab", grab.chips)], "grab")]
    return [_account(table, seat) for seat in range(SEATS) if table.claimed[seat] >= ENOUGH]


def payments_of(table: Table, accounts: list[Account]) -> list[Json]:
    payments = []
    for account in accounts:
        for payer in OTHERS[account.seat]:
            if table.claimed[payer] < ENOUGH and account.value:
                points, why = _owed(account, payer)
                payments.append({"from": payer, "to": account.seat, "points": points, "why": why})
    return payments


def result_of(table: Table) -> Json:
    accounts = accounts_of(table)
    scores = [0] * SEATS
    for payment in payments_of(table, accounts):
        scores[payment["from"]] -= payment["points"]
        scores[payment["to"]] += payment["points"]
    return {
        "scores": scores,
        "next_dealer": (table.dealer + 1) % SEATS,
        "carry": {},
        "end": table.end,
        "claimed": list(table.claimed),
        "winners": [
            {"seat": account.seat, "value": account.value, "titles": [line.title for line in account.lines]}
            for account in accounts
        ],
    }


def _account(table: Table, seat: int) -> Account:
    lifters = [lift.seat for lift in table.lifts if lift.against == seat]
    failed = [lifter for lifter in lifters if table.claimed[lifter] < ENOUGH]
    if table.lift_wipes and failed != lifters:
        return Account(seat, 0, [], "wiped")

    patterns = [Line(title, "pattern", PATTERN_CHIPS[title]) for title in pattern_titles(table, seat)]
    lifts = [Line("beixian", "lift", _LIFT_CHIPS)] * len(failed)
    specials = [Line(title, "special", SPECIAL_CHIPS[title]) for title in special_titles(table, seat)]
    lines = patterns + lifts + specials
    basic = _ENOUGH_CHIPS + _chips(patterns + specials)
    if table.claimed[seat] < CI:
        return Account(seat, basic + _chips(lifts), [Line("goupai", "base", _ENOUGH_CHIPS), *lines], "goupai")

    ci_count = min(table.claimed[seat] + _chips(patterns + lifts), _MOST_CI_COUNT)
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
