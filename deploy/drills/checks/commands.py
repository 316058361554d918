"""Commands other than moves: an acknowledged one had its effect, once, and a refused one had none."""

from collections.abc import Iterator

from deploy.drills.checks.matches import Participant, RecordedMatch, SentCommand
from deploy.drills.checks.violation import Violation
from engine.game import Json


def check_commands(
    match: RecordedMatch, participant: Participant, own: list[Json], all_frames: list[Json], club_owner: str | None
) -> Iterator[Violation]:
    """`own` are this player's frames of the match, and `all_frames` those of all its players."""
    if not participant.admissions and (own or participant.history):
        yield Violation("refused", "has a seat that no create or join of theirs was granted")
    for command in participant.commands:
        if command.acknowledged and not _shows_effect(command, match):
            yield Violation("kept", f"acknowledged by a frame without its effect: {command.body}")
    yield from _check_kicks(match, participant, match.owner if match.preset is None else club_owner)

    def allowed(kind: str) -> list[Json]:
        return [each.body for each in participant.commands if each.body["t"] == kind and not each.refused]

    bots: set[str] = set()
    proposals, entropies, refusals = set(), set(), set()
    for frame in all_frames:
        players = [seat and seat["player"] for seat in frame["seats"]]
        bots.update(seat["player"] for seat in frame["seats"] if seat and seat["bot"])
        if participant.player in players:
            seat, vote = players.index(participant.player), frame["vote"]
            entropies.add(frame["deal"]["entropy"][seat])
            if vote and vote["by"] == seat:
                proposals.add(vote["id"])
            if vote and vote["answers"][seat] is False:
                refusals.add(vote["id"])
    if len(proposals) > len(allowed("dissolve")):
        yield Violation("refused", f"opened {len(proposals)} votes with {len(allowed('dissolve'))} accepted proposals")
    if participant.player == match.owner and not match.brought_bots and len(bots) > len(allowed("add_bot")):
        yield Violation("refused", f"seated {len(bots)} bots with {len(allowed('add_bot'))} accepted commands")
    if entropies - {None, *(each.get("entropy") for each in allowed("ready"))}:
        yield Violation("refused", "is shown with entropy that no accepted `ready` gave")
    if refusals - {each["vote"] for each in allowed("vote") if not each["agree"]}:
        yield Violation("refused", "is shown refusing a vote, which no accepted command did")
    disbanded = any(frame.get("reason") == "disbanded" for frame in all_frames) and not match.disbanded
    if participant.player == match.owner and disbanded and not allowed("leave") + allowed("dissolve"):
        yield Violation("refused", "the room was disbanded, which no accepted command did")


def _check_kicks(match: RecordedMatch, participant: Participant, host: str | None) -> Iterator[Violation]:
    if participant.player in match.hosted_by and participant.player != host:
        yield Violation("refused", "is a guest, and was granted what only the host may ask")
    if participant.told_kicked and participant.player not in match.kicked:
        yield Violation("refused", "was removed, which no accepted request did")
    if participant.player in match.kicked and participant.history is not None:
        yield Violation("kept", "was removed, and yet played")


def _shows_effect(command: SentCommand, match: RecordedMatch) -> bool:
    """A repeat is acknowledged with the state of the moment, by when the effect may have come and gone."""
    body, frame = command.body, command.answer
    assert frame is not None
    if frame["t"] == "left" or frame["phase"] == "closed":
        return True
    you, vote = frame["you"], frame["vote"]
    if body["t"] == "ready":
        # Auto-play may have readied the seat first, with no entropy.
        by_bot = "auto_play_s" in frame and (frame["seats"][you]["ready"] or frame["phase"] == "playing")
        return by_bot or frame["hand"] > body["hand"] or frame["deal"]["entropy"][you] is not None
    if body["t"] == "auto":
        return "auto_play_s" in frame and ("auto" in frame["seats"][you] or not body["on"])
    if body["t"] == "vote":
        return vote is None or vote["id"] > body["vote"] or vote["answers"][you] == body["agree"]
    if body["t"] == "add_bot":
        return bool(match.kicked) or any(seat and seat["bot"] for seat in frame["seats"])
    if body["t"] == "move":
        return bool(frame["ask"] != body["ask"])
    return bool(body["t"] == "dissolve" and frame["phase"] != "waiting")
