"""Every check, over the recordings of a run whose players have all finished."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import orjson

from deploy.drills.checks import consistency
from deploy.drills.checks.commands import check_commands
from deploy.drills.checks.frame_keys import unknown_keys
from deploy.drills.checks.history import check_history
from deploy.drills.checks.ledger import Prices, check_ledger, owed
from deploy.drills.checks.matches import MatchIndex, Participant, RecordedMatch
from deploy.drills.checks.observations import SeatTrace, add_traces
from deploy.drills.checks.recording import Recording
from deploy.drills.checks.violation import Violation
from engine.game import Json

_FATAL_CODES = ("room_fault", "replaced", "unauthorized")
"""A recording player reads only its newest socket, so nothing can have replaced that."""


@dataclass
class Verdict:
    violations: list[Violation]
    counts: Counter[str]
    """How much was checked: `rooms`, `hands`, `voided_hands`, `moves`, `frames`, `refusals` and `charges`."""


def check(records: Sequence[Recording], prices: Prices | None = None) -> Verdict:
    """It needs the recording of every player who entered any of the rooms, each with its `account`."""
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
    for match in index.matches.values():
        found += (each._replace(match=match.id) for each in _check_match(match, prices, counts))
    for record in records:
        account = record.account
        assert account is not None
        if account.me["room"] is not None:
            found.append(Violation("progress", f"still sits in room {account.me['room']}", player=record.player))
        found += check_ledger(record, account, index.matches, prices)
        counts["charges"] += sum(entry["kind"] == "charge" for entry in account.statement)
    return Verdict(list(dict.fromkeys(found)), counts)


def _check_match(match: RecordedMatch, prices: Prices, counts: Counter[str]) -> Iterator[Violation]:
    frames = {
        player: [orjson.loads(text) for text in participant.texts] for player, participant in match.participants.items()
    }
    all_frames, history = [frame for own in frames.values() for frame in own], match.history
    counts.update(rooms=1, frames=len(all_frames))
    by_hand: dict[int, dict[int, SeatTrace]] = {}
    for player, participant in match.participants.items():
        own = frames[player]
        add_traces(by_hand, participant, own)
        for found in (
            consistency.check_order(participant, own, match.kicked),
            consistency.check_against_history(participant, own, history),
            check_commands(match, participant, own, all_frames),
            _check_participant(participant, own, owed(match, player, prices)),
        ):
            yield from (each._replace(player=player) for each in found)
    yield from consistency.check_agreement(match, frames)
    if history is not None:
        yield from check_history(history, by_hand, counts)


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
