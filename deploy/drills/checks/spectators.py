"""A spectator's frames, apart from their hands, which are checked with the seats' as one more trace."""

from collections.abc import Iterator
from itertools import pairwise

from deploy.drills.checks.consistency import history_fault, progress_of
from deploy.drills.checks.frame_keys import unknown_keys
from deploy.drills.checks.matches import RecordedMatch, Spectator
from deploy.drills.checks.seating import ClubRules
from deploy.drills.checks.violation import Violation
from engine.game import Json


def check_spectator(
    match: RecordedMatch, spectator: Spectator, frames: list[Json], rules: ClubRules
) -> Iterator[Violation]:
    if match.setup is not None and not match.setup.get("spectators"):
        yield Violation("secrecy", "watched a room that allows no spectators")
    if match.preset is not None and any(rules.was_out(spectator.player, *times) for times in spectator.admissions):
        yield Violation("secrecy", "was let in to watch a club's table while no member")
    for frame in frames:
        if unknown := unknown_keys(frame):
            yield Violation("secrecy", f"a spectator's frame has {', '.join(unknown)}")
        if frame["you"] is not None or any("to" in event for event in frame["events"]):
            yield Violation("secrecy", "a spectator was sent what was meant for one seat")
        if (fault := history_fault(frame, "a spectator's frame", match.history)) is not None:
            yield fault
    if any(progress_of(new) < progress_of(old) for old, new in pairwise(frames)):
        yield Violation("one_past", "the room went back for a spectator")
