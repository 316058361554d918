"""What the seats are shown during a hand and after it."""

from engine.game import Json
from engine.xianhuahua.cards import CAP, CI, ENOUGH, SEATS
from engine.xianhuahua.patterns import MIXED_XI
from engine.xianhuahua.scoring import accounts_of, payments_of, result_of
from engine.xianhuahua.sorting import arrange
from engine.xianhuahua.table import Table

MARKS = [None] * ENOUGH + ["goupai"] * (CI - ENOUGH) + ["ci"] * (CAP + 1 - CI)
"""The badge for each number of claimed cards."""

_OPEN_TURNS = ("lead", "follow", "offer")


def public_view(table: Table) -> Json:
    hands, claimed = table.hands, table.claimed
    view = {
        "phase": table.phase,
        "dealer": table.dealer,
        "turn": table.turn if table.phase in _OPEN_TURNS else None,
        "counts": [len(hands[0]), len(hands[1]), len(hands[2])],
        "trick": table.steps,
        "claimed_plays": table.claimed_plays,
        "claimed": claimed,
        "marks": [MARKS[claimed[0]], MARKS[claimed[1]], MARKS[claimed[2]]],
        "total": CAP - table.room,
        "beaten": table.beaten,
    }
    if table.cut is not None:
        view["cut"] = table.cut
    if table.folded:
        view["folded"] = table.folded
    if table.lifts:
        view["lifts"] = [{"seat": seat, "against": against} for seat, against in table.lifts]
    if table.squeezes:
        view["squeezes"] = table.squeezes
    if table.phase == "squeeze":
        view["to_discard"] = table.to_discard
    return view


def layout(table: Table, seat: int) -> Json:
    """The part of a seat's view that changes only when cards leave its hand."""
    groups = arrange(table.hands[seat])
    return {"hand": [card for group in groups for card in group], "groups": groups, "discards": table.discards[seat]}


def prompts(table: Table, seat: int) -> list[str] | None:
    if seat in table.skipped:
        return ["cannot_beat"]
    if table.to_discard[seat]:
        return [f"discard_{table.to_discard[seat]}"]
    if table.phase == "lead" and seat == table.turn and table.masks[seat] & MIXED_XI == MIXED_XI:
        return ["late_xi"]
    return None


def summary(table: Table) -> Json:
    accounts = accounts_of(table)
    return {
        "scores": result_of(table)["scores"],
        "end": table.end,
        "hands": [layout(table, seat)["hand"] for seat in range(SEATS)],
        "discards": table.discards,
        "claimed": table.claimed,
        "claimed_plays": table.claimed_plays,
        "titles": [line.title for account in accounts for line in account.lines] if accounts else ["draw"],
        "winners": [{**account._asdict(), "lines": [line._asdict() for line in account.lines]} for account in accounts],
        "payments": payments_of(table, accounts),
    }
