"""Every check, over the recordings of a run whose players have all finished."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import orjson

from deploy.drills.checks import consistency, reports, seating
from deploy.drills.checks.auto_play import check_takeovers
from deploy.drills.checks.commands import check_commands
from deploy.drills.checks.frame_keys import unknown_keys
from deploy.drills.checks.funds import check_fund
from deploy.drills.checks.history import check_history
from deploy.drills.checks.ledger import Prices, check_ledger, owed
from deploy.drills.checks.matches import MatchIndex, Participant, RecordedMatch
from deploy.drills.checks.observations import SeatTrace, add_spectator, add_traces
from deploy.drills.checks.recording import Outage, Recording
from deploy.drills.checks.spectators import check_spectator
from deploy.drills.checks.violation import Violation
from engine.game import Json

CHECKED = (
    *("rooms", "hands", "voided_hands", "moves", "frames", "refusals", "charges"),
    *("club_tables", "deposits", "rooms_for_others", "spectators_frames", "auto_moves"),
)

_FATAL_CODES = ("room_fault", "replaced", "unauthorized")
"""A recording player reads only its newest socket, so nothing can have replaced that."""


@dataclass
class Verdict:
    violations: list[Violation]
    counts: Counter[str]
    """How much was checked, under the names in `CHECKED`."""


@dataclass
class _Context:
    prices: Prices
    rules: seating.ClubRules
    club_owner: str | None
    outages: Mapping[str, list[Outage]]
    clock_error_s: float


def check(records: Sequence[Recording], prices: Prices | None = None, clock_error_s: float = 0) -> Verdict:
    """It needs the recording of every player who entered any of the rooms, each with its `account`.

    `clock_error_s` is the most by which the cluster's clocks were off the players'.
    """
    index, prices, counts = MatchIndex(records), prices or Prices(), Counter[str]()
    found = list(index.violations)
    for player, frame in index.other_frames:
        if unknown := unknown_keys(frame):
            found.append(Violation("secrecy", f"a {frame['t']} frame has {', '.join(unknown)}", player=player))
        elif frame.get("code") in _FATAL_CODES:
            found.append(Violation("progress", f"was told {frame['code']}, and so could not go on", player=player))
        counts["refusals"] += frame["t"] == "error"
    if unread := [record.player for record in records if record.account is None]:
        # With part of the history missing, the other checks would report false violations.
        return Verdict([*found, Violation("progress", f"no account could be read of {', '.join(unread)}")], counts)
    rules, outages = seating.ClubRules(index), {record.player: record.outages for record in records}
    context = _Context(prices, rules, index.club_owner, outages, clock_error_s)
    for match in index.matches.values():
        found += (each._replace(match=match.id) for each in _check_match(match, context, counts))
    found += (*seating.check_single_seats(index), *seating.check_filling(index, rules))
    found += reports.check_hall_frames(index)
    counts.update(club_tables=len(index.club_tables), deposits=len(index.deposits))
    for record in records:
        account = record.account
        assert account is not None
        if account.me["room"] is not None:
            found.append(Violation("progress", f"still sits in room {account.me['room']}", player=record.player))
        found += check_ledger(record, account, index, prices)
        found += reports.check_reports(record.player, account, index, prices)
        if record.player == index.club_owner and account.club is not None:
            found += check_fund(account.club, index, prices)
        counts["charges"] += sum(entry["kind"] == "charge" for entry in account.statement)
    return Verdict(list(dict.fromkeys(found)), counts)


def _check_match(match: RecordedMatch, context: _Context, counts: Counter[str]) -> Iterator[Violation]:
    frames = {
        player: [orjson.loads(text) for text in participant.texts] for player, participant in match.participants.items()
    }
    all_frames, history = [frame for own in frames.values() for frame in own], match.history
    counts.update(rooms=1, frames=len(all_frames), rooms_for_others=int(match.for_others))
    by_hand: dict[int, dict[int, SeatTrace]] = {}
    for player, participant in match.participants.items():
        own = frames[player]
        add_traces(by_hand, participant, own)
        for found in (
            consistency.check_order(participant, own, match.kicked),
            consistency.check_against_history(participant, own, history),
            check_commands(match, participant, own, all_frames, context.club_owner),
            check_takeovers(match, participant, own, context.outages[player], context.clock_error_s),
            _check_participant(participant, own, owed(match, player, context.prices)),
        ):
            yield from (each._replace(player=player) for each in found)
    for number, (player, spectator) in enumerate(match.spectators.items(), 1):
        own = [orjson.loads(text) for text in spectator.texts]
        all_frames += own
        counts.update(spectators_frames=len(own))
        add_spectator(by_hand, player, -number, own)
        yield from (each._replace(player=player) for each in check_spectator(match, spectator, own, context.rules))
    yield from consistency.check_agreement(match, all_frames)
    yield from seating.check_table(match, all_frames, context.rules)
    if history is not None:
        yield from check_history(history, bool(match.setup and match.setup.get("auto_play_s")), by_hand, counts)


def _check_participant(participant: Participant, frames: list[Json], due: int) -> Iterator[Violation]:
    for frame in frames:
        if unknown := unknown_keys(frame):
            yield Violation("secrecy", f"a state frame has {', '.join(unknown)}")
    if not frames:
        if participant.history is not None:
            yield Violation("progress", "was never shown the match")
    elif (last := frames[-1])["phase"] == "closed":
        if last["paid"][last["you"]] != due:
            yield Violation("ledger", f"owes {due}, and was told of paying {last['paid'][last['you']]}")
    elif len(frames) not in participant.departures:
        yield Violation("progress", f"was left in phase {last['phase']} of hand {last['hand']}, at seq {last['seq']}")
