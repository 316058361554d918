"""What a club's hall and report and a host's list say at the end, against the matches that the players had."""

from collections.abc import Iterator

from deploy.drills.checks.ledger import Prices, price_of, was_charged
from deploy.drills.checks.matches import MatchIndex
from deploy.drills.checks.onlooker import hall_of
from deploy.drills.checks.recording import AccountSnapshot, ClubSnapshot
from deploy.drills.checks.violation import Violation
from engine.game import Json

_FOR_MANAGERS = {"cards", "held", "low", "low_cards", "applications"}


def hall_difference(hall: Json | None, club: Json | None) -> str | None:
    """`hall` is a player's copy, and `club` what `GET /clubs/{id}` gives that player if a member."""
    if hall is None or club is None:
        return None if hall is club else "a member has no hall" if club else "one who is no member still has the hall"
    due = {**hall_of(club, []), "online": hall["online"]}
    wrong = [key for key in {**due, **hall} if hall.get(key) != due.get(key)]
    return f"the hall and the store differ in {', '.join(wrong)}" if wrong else None


def check_hall_frames(index: MatchIndex) -> Iterator[Violation]:
    for player, frame in index.other_frames:
        facts = frame["club"] if frame["t"] == "hall" else frame.get("set")
        if player != index.club_owner and (leaked := _FOR_MANAGERS.intersection(facts or ())):
            yield Violation("secrecy", f"a member's hall has {', '.join(sorted(leaked))}", player=player)


def check_reports(player: str, account: AccountSnapshot, index: MatchIndex, prices: Prices) -> Iterator[Violation]:
    if (difference := hall_difference(account.hall, account.club.shown if account.club else None)) is not None:
        yield Violation("hall", difference, player=player)
    if account.club is not None:
        yield from _check_report(player, account.club, index, prices)
    due = {
        match.id: (match.history["totals"], price_of(match, prices) * was_charged(match))
        for match in index.matches.values()
        if match.for_others and match.owner == player and match.history is not None
    }
    if (listed := _listed(account.hosted)) != sorted(due.items()):
        yield Violation("report", f"opened {due} for others, and is shown {listed}", player=player)


def _check_report(player: str, club: ClubSnapshot, index: MatchIndex, prices: Prices) -> Iterator[Violation]:
    manages = player == index.club_owner
    matches: dict[str, tuple[list[int], int]] = {}
    standings: dict[str, list[int]] = {}
    for match in index.club_tables:
        if (history := match.history) is None or not history["hands"]:
            continue
        totals = history["totals"]
        for seat, total in zip(history["seats"], totals, strict=True):
            if manages or seat["player"] == player:
                matches[match.id] = (totals, price_of(match, prices))
                played, top, score = standings.get(seat["player"], (0, 0, 0))
                standings[seat["player"]] = [played + 1, top + (0 < total == max(totals)), score + total]
    report = club.report
    shown = {each["player"]: [each["matches"], each["top"], each["total"]] for each in report["members"]}
    cards = sum(price for _, price in matches.values()) if manages else None
    for name, given, due in (
        ("standings", shown, standings),
        ("matches and cards", [report["matches"], report["cards_used"]], [len(matches), cards]),
        ("list of matches", _listed(club.matches), sorted(matches.items())),
    ):
        if given != due:
            yield Violation("report", f"the club's {name} should be {due}, not {given}", player=player)


def _listed(matches: list[Json]) -> list[tuple[str, tuple[list[int], int]]]:
    return sorted((match["id"], (match["totals"], match["cards"])) for match in matches)
