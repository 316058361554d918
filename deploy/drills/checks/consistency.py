"""Checks a state frame, apart from the hand: it never goes back, and agrees with the history and the other seats."""

from collections.abc import Iterator
from itertools import pairwise

from deploy.drills.checks.history import dealt_hands, totals_after
from deploy.drills.checks.matches import Participant, RecordedMatch, canonical
from deploy.drills.checks.observations import hand_shown
from deploy.drills.checks.violation import Violation
from engine.game import Json

_PHASES = ("waiting", "between", "playing")


def check_order(participant: Participant, frames: list[Json], kicked: set[str]) -> Iterator[Violation]:
    for index, (old, new) in enumerate(pairwise(frames), 1):
        where = f"from seq {old['seq']} to {new['seq']}"
        if new["seq"] < old["seq"]:
            yield Violation("one_past", f"seq went down {where}")
        elif new["seq"] == old["seq"]:
            if changed := [
                key for key in {**old, **new} if key not in ("events", "ack") and old.get(key) != new.get(key)
            ]:
                yield Violation("one_past", f"two frames with seq {new['seq']} differ in {', '.join(changed)}")
        elif progress_of(new) < progress_of(old):
            yield Violation("one_past", f"the room went back to {new['phase']}, hand {new['hand']}, {where}")
        elif index not in participant.departures and (lost := _undone(old, new, kicked)):
            yield Violation("kept", f"{lost} was undone {where}")


def progress_of(frame: Json) -> tuple[bool, int, int]:
    return (True, 0, 0) if frame["phase"] == "closed" else (False, frame["hand"], _PHASES.index(frame["phase"]))


def _undone(old: Json, new: Json, kicked: set[str]) -> str | None:
    if old["you"] != new["you"]:
        return "the player's seat"
    host = None if old.get("for_others") else old["host"]
    for seat, (before, after) in enumerate(zip(old["seats"], new["seats"], strict=True)):
        # A guest may have left and come back between two frames.
        stays = before and before["bot"] and before["player"] not in kicked
        keeps_seat = before and (stays or seat in (host, old["you"]) or old["phase"] != "waiting")
        if keeps_seat and (after is None or after["player"] != before["player"]):
            return f"seat {seat}"
        if keeps_seat and progress_of(old) == progress_of(new) and before["ready"] and not after["ready"]:
            return f"seat {seat}'s ready"
    if old["vote"] and new["vote"]:
        answers = zip(old["vote"]["answers"], new["vote"]["answers"], strict=True)
        if new["vote"]["id"] < old["vote"]["id"]:
            return "a vote"
        if new["vote"]["id"] == old["vote"]["id"] and any(before not in (None, after) for before, after in answers):
            return "an answer to the vote"
    return None


def check_against_history(participant: Participant, frames: list[Json], history: Json | None) -> Iterator[Violation]:
    for frame in frames:
        where = f"the frame with seq {frame['seq']}"
        if (frame["seats"][frame["you"]] or {}).get("player") != participant.player:
            yield Violation("secrecy", f"{where} is for a seat that is not this player's")
            return
        if (fault := history_fault(frame, where, participant.history and history)) is not None:
            yield fault
            return
        if frame["view"] is None and frame["phase"] == "closed" and history is not None:
            yield Violation("one_past", f"{where} closed a lobby that went on to start")


def history_fault(frame: Json, where: str, history: Json | None) -> Violation | None:
    """For a seat's frame or a spectator's."""
    if frame.get("revealed") and (frame["phase"] == "playing" or frame["revealed"]["hand"] != hand_shown(frame)):
        return Violation("secrecy", f"{where} reveals the seed of a hand that is not over")
    if frame["view"] is None:
        is_of_a_hand = frame.get("legal") or frame["phase"] in ("playing", "between")
        return Violation("one_past", f"{where} is of a hand, but has no view") if is_of_a_hand else None
    if history is None:
        return Violation("kept", f"{where} is of a match that is not in the player's history")
    wrong = _differences(frame, history)
    return Violation("one_past", f"{where} and the history differ in {', '.join(wrong)}") if wrong else None


def _differences(frame: Json, history: Json) -> list[str]:
    dealt, number, closed = dealt_hands(history), frame["hand"], frame["phase"] == "closed"
    pairs = {
        **{key: (frame[key], history[key]) for key in ("room", "game", "options")},
        "seats": ([seat["player"] for seat in frame["seats"]], [seat["player"] for seat in history["seats"]]),
        "scores": ([seat["score"] for seat in frame["seats"]], totals_after(history, number - (not closed))),
    }
    if closed:
        pairs["ending"] = ([frame["reason"], number], [history["reason"], len(dealt)])
    if number <= len(dealt):
        shown, final = frame["deal"]["entropy"], dealt[number - 1]["entropy"]
        pairs["entropy"] = (shown, [given and used for given, used in zip(shown, final, strict=True)])
        pairs["commitment"] = (frame["deal"]["commitment"], dealt[number - 1]["commitment"])
    if (revealed := frame.get("revealed")) and revealed["hand"] <= len(dealt):
        pairs["seed"] = (revealed["seed"], dealt[revealed["hand"] - 1]["seed"])
    return [key for key, (shown, stored) in pairs.items() if shown != stored]


def check_agreement(match: RecordedMatch, frames: list[Json]) -> Iterator[Violation]:
    """Some facts are fixed once anyone has seen them, so all players must have seen the same version."""
    facts: dict[str, set[bytes]] = {}

    def note(name: str, value: object) -> None:
        facts.setdefault(name, set()).add(canonical(value))

    if match.setup is not None:
        note("whether it gives hints", match.setup.get("hints", True))
        note("its switches", [match.setup.get("spectators", False), match.setup.get("auto_play_s")])
    for participant in match.participants.values():
        if participant.history is not None:
            note("the history", {**participant.history, "you": None})
    for frame in frames:
        note("the terms", [frame[key] for key in ("room", "game", "options", "pay", "hands", "price", "hints")])
        note(f"hand {frame['hand']}'s commitment", frame["deal"]["commitment"])
        note("whether it gives hints", frame["hints"])
        note("its switches", [frame.get("spectators", False), frame.get("auto_play_s")])
        if frame["phase"] == "closed":
            note("the ending", [frame["reason"], frame["paid"], frame["seats"]])
        if vote := frame["vote"]:
            note(f"vote {vote['id']}'s proposer", vote["by"])
            for seat, answer in enumerate(vote["answers"]):
                if answer is not None:
                    note(f"seat {seat}'s answer to vote {vote['id']}", answer)
    for name, versions in facts.items():
        if len(versions) > 1:
            yield Violation("one_past", f"clients saw {len(versions)} versions of {name}")
