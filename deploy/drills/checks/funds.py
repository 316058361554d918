"""A club's fund, against what its depositor was told and the tables that members were given."""

from collections.abc import Iterator

from deploy.drills.checks.ledger import Prices, price_of, was_charged
from deploy.drills.checks.matches import MatchIndex
from deploy.drills.checks.recording import ClubSnapshot
from deploy.drills.checks.violation import Violation
from engine.game import Json

_FREES = {"deposit": 1, "hold": -1, "release": 1, "charge": 0}


def check_fund(club: ClubSnapshot, index: MatchIndex, prices: Prices) -> Iterator[Violation]:
    """`club` is as its manager read it, once every table had closed."""
    entries = sorted(club.statement, key=lambda entry: entry["id"])
    yield from _check_repeats(index)
    told = [each.request.body["amount"] for each in index.deposits]
    if (got := [entry["amount"] for entry in entries if entry["kind"] == "deposit"]) != told:
        yield Violation("fund", f"its manager was told of the deposits {told}, and it got {got}")
    free = 0
    for entry in entries:
        if (free := free + _FREES.get(entry["kind"], 0) * entry["amount"]) < 0:
            yield Violation("fund", f"was overdrawn by {-free} cards", entry["match"])
            break
    by_match: dict[str, list[tuple[str, int]]] = {match.id: [] for match in index.club_tables}
    for entry in entries:
        if entry["kind"] != "deposit":
            by_match.setdefault(entry["match"], []).append((entry["kind"], entry["amount"]))
    cards = sum(told)
    for match in index.club_tables:
        price, charged = price_of(match, prices), was_charged(match)
        cards -= price * charged
        if (paid := by_match.pop(match.id)) != (due := [("hold", price), ("charge" if charged else "release", price)]):
            yield Violation("fund", f"should have {due} for the table, and has {paid}", match.id)
    for match_id, paid in by_match.items():
        yield Violation("fund", f"has {paid} for a table at which no member was given a seat", match_id)
    if (club.shown["cards"], club.shown["held"]) != (cards, 0):
        yield Violation("fund", f"should own {cards} cards, not {club.shown['cards']} with {club.shown['held']} held")


def _check_repeats(index: MatchIndex) -> Iterator[Violation]:
    first: dict[str, Json] = {}
    for each in index.exchanges:
        if each.request.verb == "deposit" and first.setdefault(each.request.key, each.answer) != each.answer:
            yield Violation("fund", f"one deposit was answered {first[each.request.key]}, and then {each.answer}")
