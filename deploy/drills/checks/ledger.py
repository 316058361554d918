"""What each player owes, worked out from the rooms that they asked for, against their statement."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from deploy.drills.checks.matches import MatchIndex, RecordedMatch
from deploy.drills.checks.recording import AccountSnapshot, Recording
from deploy.drills.checks.violation import Violation
from engine.registry import GAMES

_HANDS_IN_A_POT = 8


@dataclass(frozen=True)
class Prices:
    cards_per_seat: int = 1
    hands_per_card: int = 8


def price_of(match: RecordedMatch, prices: Prices) -> int:
    if match.setup is None:
        return 0
    game = GAMES[match.setup["game"]]
    blocks = ceil((_HANDS_IN_A_POT if game.plays_pot else match.setup["hands"]) / prices.hands_per_card)
    return prices.cards_per_seat * blocks * game.seats(match.setup["options"])


def share_of(match: RecordedMatch, player: str, prices: Prices) -> int:
    """What is held while the player sits there, or hosts it."""
    if match.setup is not None and match.setup["pay"] == "split":
        return price_of(match, prices) // GAMES[match.setup["game"]].seats(match.setup["options"])
    return price_of(match, prices) if player == match.owner else 0


def was_charged(match: RecordedMatch) -> bool:
    """A room costs its price once it has closed with a hand settled."""
    history = match.history
    return history is not None and history["closed_at"] is not None and bool(history["hands"])


def owed(match: RecordedMatch, player: str, prices: Prices) -> int:
    """Only its host and those who played can owe anything."""
    if match.history is None or not was_charged(match):
        return 0
    pays = player == match.owner or any(seat["player"] == player for seat in match.history["seats"])
    return share_of(match, player, prices) if pays else 0


def check_ledger(record: Recording, account: AccountSnapshot, index: MatchIndex, prices: Prices) -> Iterator[Violation]:
    player, me = record.player, account.me

    def amounts(kind: str, match_id: str | None) -> list[int]:
        return [entry["amount"] for entry in account.statement if (entry["kind"], entry["match"]) == (kind, match_id)]

    entered = {
        key: match
        for key, match in index.matches.items()
        if player == match.owner or (player in match.participants and match.participants[player].admissions)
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
            not bool(share) <= len(holds) <= (1 if player == match.owner else match.participants[player].admissions)
            or any(amount != share for amount in holds + releases)
            or open_holds not in (0, me["room"] is not None)
        ):
            yield Violation("ledger", f"a share of {share} has holds {holds} and releases {releases}", key, player)
    for entry in account.statement:
        if entry["kind"] not in ("grant", "give") and entry["match"] not in entered:
            yield Violation("ledger", f"a {entry['kind']} for no room that the player entered", entry["match"], player)
    if sorted(amounts("grant", None)) != sorted(filter(None, record.granted)):
        yield Violation("ledger", f"was given {record.granted}, but got {amounts('grant', None)}", player=player)
    given = [each.request.body["amount"] for each in index.deposits if each.player == player]
    if sorted(amounts("give", None)) != sorted(given):
        yield Violation("fund", f"was told of depositing {given}, but gave {amounts('give', None)}", player=player)
    cards = sum(record.granted) - sum(given) - sum(owed(match, player, prices) for match in entered.values())
    if (me["cards"], me["held"]) != (cards, still_held) or cards < 0:
        detail = f"should own {cards} cards with {still_held} held, not {me['cards']} with {me['held']}"
        yield Violation("ledger", detail, player=player)
