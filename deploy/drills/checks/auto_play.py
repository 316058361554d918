"""When the bot took a seat over. Which moves it made is checked with each hand."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from deploy.drills.checks.matches import Participant, RecordedMatch
from deploy.drills.checks.recording import Outage
from deploy.drills.checks.violation import Violation
from engine.game import Json

_NOTICED_AFTER_S = 2
"""By then a room knows that its players cannot reach it."""


def check_takeovers(
    match: RecordedMatch, participant: Participant, frames: list[Json], outages: Sequence[Outage], clock_error_s: float
) -> Iterator[Violation]:
    """A frame's times may be `clock_error_s` off the players' own."""
    if match.setup is None:
        return
    if (wait_s := match.setup.get("auto_play_s")) is None:
        if any("auto_at" in frame or any(seat and "auto" in seat for seat in frame["seats"]) for frame in frames):
            yield Violation("auto_play", "a room without auto-play shows its clock or its mark")
        return
    for index, (old, new) in enumerate(pairwise(frames), 1):
        if _is_auto(old) or not _is_auto(new) or _handed_over(participant, index):
            continue
        seen_at, where = participant.times[index], f"at seq {new['seq']}"
        due_at = max(old.get("auto_at", 0) - clock_error_s, _last_move_at(participant, index) + wait_s)
        if seen_at < due_at:
            yield Violation("auto_play", f"the bot took over {where}, {due_at - seen_at:.2f} s before its clock")
        elif any(start + _NOTICED_AFTER_S < min(due_at, end) and seen_at < end + wait_s for start, end in outages):
            yield Violation("auto_play", f"the bot took over {where}, on a clock that ran out in an outage")


def _is_auto(frame: Json) -> bool:
    return "auto" in frame["seats"][frame["you"]]


def _handed_over(participant: Participant, index: int) -> bool:
    """Whether a command of the player's can have taken effect between this frame and the one before."""
    return any(
        each.body["t"] == "auto" and each.body["on"] and each.acknowledged and each.prompt < index <= each.answered_by
        for each in participant.commands
    )


def _last_move_at(participant: Participant, index: int) -> float:
    """A clock starts after the seat's last move, whatever any machine's time is."""
    moves = (each for each in participant.commands if each.body["t"] == "move" and each.acknowledged)
    return max((each.sent_at for each in moves if each.answered_by < index), default=0)
