"""Who sat where: nobody twice, at a club's table only those whom it allows, and at no more tables than needed.

A request takes effect between its asking and its answer. Only what is wrong for every such moment counts.
"""

from collections.abc import Iterator
from itertools import combinations, groupby
from math import inf
from typing import NamedTuple

from deploy.drills.checks.matches import MatchIndex, RecordedMatch
from deploy.drills.checks.requests import Exchange
from deploy.drills.checks.violation import Violation
from engine.game import Json
from engine.registry import GAMES


class _Span(NamedTuple):
    """A time throughout which a rule was certainly in force."""

    start: float
    end: float


class ClubRules:
    """What the club's manager was told it had done."""

    def __init__(self, index: MatchIndex) -> None:
        granted = sorted((each for each in index.exchanges if each.status == 200), key=lambda each: each.asked_at)
        self._granted, self._owners = granted, {each.player for each in granted if each.request.verb == "found"}
        ends = {each.request.target: each.asked_at for each in granted if each.request.verb == "allow_together"}
        self.groups = [
            (set(each.request.body["players"]), _Span(each.answered_at, ends.get(each.answer["id"], inf)))
            for each in granted
            if each.request.verb == "keep_apart"
        ]

    def was_out(self, player: str, start: float, end: float, *, or_suspended: bool = False) -> bool:
        """Whether the player was no member for all of this time."""
        out_since = None if player in self._owners else -inf
        for each in self._granted:
            verb, body = each.request.verb, each.request.body
            if each.request.target != player or each.asked_at > end or (verb == "suspend" and not or_suspended):
                continue
            is_put_out = body["suspended"] if verb == "suspend" else body["role"] is None
            out_since = (out_since or each.answered_at) if is_put_out else None
        return out_since is not None and out_since < start


def check_single_seats(index: MatchIndex) -> Iterator[Violation]:
    """Seats are fixed from the first deal, so no other room can come between two frames of a match in play."""
    for player, shown in index.open_rooms_shown.items():
        started: set[str] = set()
        for match_id, run in groupby(shown, key=lambda each: each[0]):
            if match_id in started:
                yield Violation("seating", "sat in another room while playing this match", match_id, player)
            if any(phase != "waiting" for _, phase in run):
                started.add(match_id)


def check_table(match: RecordedMatch, frames: list[Json], rules: ClubRules) -> Iterator[Violation]:
    """`frames` are those of its seats and its spectators."""
    for players in dict.fromkeys(tuple(seat["player"] for seat in frame["seats"] if seat) for frame in frames):
        if len(set(players)) < len(players):
            yield Violation("seating", f"one player has two of the seats of {players}")
        if match.preset is None:
            continue
        seatings = {player: [each for each in match.seatings if each.player == player] for player in players}
        for player in (player for player, own in seatings.items() if not own):
            yield Violation("seating", "is shown at a club's table, and was never given a seat there", player=player)
        for group, span in rules.groups:
            for pair in combinations([player for player in players if player in group], 2):
                if _met_during(span, *(seatings[player] for player in pair)):
                    yield Violation("seating", f"{' and '.join(pair)} were to be kept apart, and shared the table")
    for each in match.seatings if match.preset is not None else ():
        if rules.was_out(each.player, each.asked_at, each.answered_at, or_suspended=True):
            yield Violation("seating", "was seated while no member, or while suspended", player=each.player)


def _met_during(span: _Span, one: list[Exchange], other: list[Exchange]) -> bool:
    came_later = any(all(each.asked_at > span.start for each in own) for own in (one, other))
    return came_later and all(each.answered_at < span.end for each in one + other)


def check_filling(index: MatchIndex, rules: ClubRules) -> Iterator[Violation]:
    """Of two tables of one preset, the later needs a reason."""
    openers = [(match, opener) for match in index.club_tables if (opener := _opener(match)) is not None]
    for (one, first), (other, second) in combinations(openers, 2):
        if one.preset == other.preset and not (
            _may_follow(first, other, second, rules) or _may_follow(second, one, first, rules)
        ):
            yield Violation("seating", f"it and {other.id} were opened while either had a seat to give", one.id)


def _opener(match: RecordedMatch) -> Exchange | None:
    """The quick seat that opened the table. None for a rematch, or if its seat was given again."""
    firsts = [each for each in match.seatings if each.answer["seat"] == 0]
    return firsts[0] if len(firsts) == 1 and match.follows is None else None


def _may_follow(opener: Exchange, earlier: RecordedMatch, its_opener: Exchange, rules: ClubRules) -> bool:
    """Whether `opener` can rightly have opened a table after `earlier` was opened."""
    player, latest = opener.player, opener.answered_at
    if its_opener.asked_at > latest:
        return False
    assert earlier.setup is not None
    sitters = [each.player for each in earlier.seatings if each.asked_at <= latest]
    return (
        earlier.id in opener.request.body.get("skip", ())
        or len(sitters) >= GAMES[earlier.setup["game"]].seats(earlier.setup["options"])
        or _last_known_open(earlier) <= latest
        or player in earlier.kicked
        or any(player in group and group & set(sitters) - {player} for group, _ in rules.groups)
    )


def _last_known_open(match: RecordedMatch) -> float:
    commands = (command for each in match.participants.values() for command in each.commands)
    return max([*(each.asked_at for each in match.seatings), *(each.sent_at for each in commands if each.acknowledged)])
