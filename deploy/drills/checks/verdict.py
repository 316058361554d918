"""Every check, over the records of a run whose players have all wound down."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import orjson

from deploy.drills.checks import pasts
from deploy.drills.checks.commands import check_commands
from deploy.drills.checks.evidence import Evidence, Match, Stay, Violation
from deploy.drills.checks.history import check_history
from deploy.drills.checks.ledger import Prices, check_ledger, owed
from deploy.drills.checks.record import Record
from deploy.drills.checks.shapes import unknown_keys
from deploy.drills.checks.sights import Witness, add_witnesses
from engine.game import Json

_SHUT_OUT = ("room_fault", "replaced", "unauthorized")
"""A recording player reads only its newest socket, so nothing can have replaced that."""


@dataclass
class Verdict:
    violations: list[Violation]
    counts: Counter[str]
    """How much was checked: `rooms`, `hands`, `voided_hands`, `moves`, `frames`, `refusals` and `charges`."""


def check(records: Sequence[Record], prices: Prices | None = None) -> Verdict:
    """It needs the record of every player who entered any of the rooms, each with its `account`."""
    evidence, prices, counts = Evidence(records), prices or Prices(), Counter[str]()
    found = list(evidence.violations)
    for player, frame in evidence.other_frames:
        if unknown := unknown_keys(frame):
            found.append(Violation("secrecy", f"a {frame['t']} frame has {', '.join(unknown)}", player=player))
        elif frame.get("code") in _SHUT_OUT:
            found.append(Violation("progress", f"was told {frame['code']}, and so could not go on", player=player))
        counts["refusals"] += frame["t"] == "error"
    if unread := [record.player for record in records if record.account is None]:
        # Against half a history, every further check would cry wolf.
        return Verdict([*found, Violation("progress", f"no account could be read of {', '.join(unread)}")], counts)
    for match in evidence.matches.values():
        found += (each._replace(match=match.id) for each in _check_match(match, prices, counts))
    for record in records:
        account = record.account
        assert account is not None
        if account.me["room"] is not None:
            found.append(Violation("progress", f"still sits in room {account.me['room']}", player=record.player))
        found += check_ledger(record, account, evidence.matches, prices)
        counts["charges"] += sum(entry["kind"] == "charge" for entry in account.statement)
    return Verdict(list(dict.fromkeys(found)), counts)


def _check_match(match: Match, prices: Prices, counts: Counter[str]) -> Iterator[Violation]:
    frames = {player: [orjson.loads(text) for text in stay.texts] for player, stay in match.stays.items()}
    everyones, history = [frame for own in frames.values() for frame in own], match.history
    counts.update(rooms=1, frames=len(everyones))
    by_hand: dict[int, dict[int, Witness]] = {}
    for player, stay in match.stays.items():
        own = frames[player]
        add_witnesses(by_hand, stay, own)
        for found in (
            pasts.check_order(stay, own),
            pasts.check_against_history(stay, own, history),
            check_commands(match, stay, own, everyones),
            _check_stay(stay, own, owed(match, player, prices)),
        ):
            yield from (each._replace(player=player) for each in found)
    yield from pasts.check_agreement(match, frames)
    if history is not None:
        yield from check_history(history, by_hand, counts)


def _check_stay(stay: Stay, frames: list[Json], due: int) -> Iterator[Violation]:
    for frame in frames:
        if unknown := unknown_keys(frame):
            yield Violation("secrecy", f"a state frame has {', '.join(unknown)}")
    if not frames:
        if stay.history is not None:
            yield Violation("progress", "was never shown the match")
    elif (last := frames[-1])["phase"] == "closed":
        if last["paid"][last["you"]] != due:
            yield Violation("ledger", f"owes {due}, and was told of paying {last['paid'][last['you']]}")
    elif len(frames) not in stay.departures:
        yield Violation("progress", f"was left in phase {last['phase']} of hand {last['hand']}, at seq {last['seq']}")
