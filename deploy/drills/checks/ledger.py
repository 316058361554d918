"""What each player owes, worked out from the rooms that they asked for, against their statement."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil

from deploy.drills.checks.matches import RecordedMatch
from deploy.drills.checks.recording import AccountSnapshot, Recording
from deploy.drills.checks.violation import Violation
from engine.registry import GAMES

_HANDS_IN_A_POT = 8


@dataclass(frozen=True)
class Prices:
    cards_per_seat: int = 1
    hands_per_card: int = 8


def share_of(match: RecordedMatch, player: str, prices: Prices) -> int:
    """What is held while the player sits there."""
    if match.setup is None:
        return 0
    game = GAMES[match.setup["game"]]
    seat = prices.cards_per_seat * ceil(
        (_HANDS_IN_A_POT if game.plays_pot else match.setup["hands"]) / prices.hands_per_card
    )
    if match.setup["pay"] == "split":
        return seat
    return seat * game.seats(match.setup["options"]) if player == match.owner else 0


def owed(match: RecordedMatch, player: str, prices: Prices) -> int:
    """A room costs its price once it has closed with a hand settled, and only to those who played."""
    history = match.history
    if history is None or history["closed_at"] is None or not history["hands"]:
        return 0
    return share_of(match, player, prices) if any(seat["player"] == player for seat in history["seats"]) else 0


def check_ledger(
    record: Recording, account: AccountSnapshot, matches: Mapping[str, RecordedMatch], prices: Prices
) -> Iterator[Violation]:
    player, me = record.player, account.me

    def amounts(kind: str, match_id: str | None) -> list[int]:
        return [entry["amount"] for entry in account.statement if (entry["kind"], entry["match"]) == (kind, match_id)]

    entered = {
        key: match
        for key, match in matches.items()
        if player in match.participants and match.participants[player].admissions
    }
    still_held = 0
    for key, match in entered.items():
        share, due = share_of(match, player, prices), owed(match, player, prices)
        holds, releases, charges = (amounts(kind, key) for kind in ("hold", "release", "charge"))
        open_holds = len(holds) - len(releases) - len(charges)
        still_held += share * open_holds
        if charges != ([due] if due else []):
            yield Violation("ledger", f"owes {due}, and was charged {charges}", key, player)
        elif (
            not bool(share) <= len(holds) <= match.participants[player].admissions
            or any(amount != share for amount in holds + releases)
            or open_holds not in (0, me["room"] is not None)
        ):
            yield Violation("ledger", f"a share of {share} has holds {holds} and releases {releases}", key, player)
    for entry in account.statement:
        if entry["kind"] != "grant" and entry["match"] not in entered:
            yield Violation("ledger", f"a {entry['kind']} for no room that the player entered", entry["match"], player)
    if sorted(amounts("grant", None)) != sorted(filter(None, record.granted)):
        yield Violation("ledger", f"was given {record.granted}, but got {amounts('grant', None)}", player=player)
    cards = sum(record.granted) - sum(owed(match, player, prices) for match in entered.values())
    if (me["cards"], me["held"]) != (cards, still_held) or cards < 0:
        detail = f"should own {cards} cards with {still_held} held, not {me['cards']} with {me['held']}"
        yield Violation("ledger", detail, player=player)
