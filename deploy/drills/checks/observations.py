"""What one seat saw and did in one hand, in a form that can be compared with the engine's own hand."""

from dataclasses import dataclass, field
from typing import NamedTuple

from deploy.drills.checks.frame_keys import ROOM_EVENTS
from deploy.drills.checks.matches import Participant, SentCommand, canonical
from engine.game import Hand, Json
from engine.moves import read_move

_NO_EVENTS = b"[]"


class Observation(NamedTuple):
    view: bytes
    legal: bytes | None
    """None in a closing frame, which offers no moves whatever the hand would."""
    events: bytes

    def matches(self, due: "Observation") -> bool:
        return self.view == due.view and self.legal in (None, due.legal) and self.events in (_NO_EVENTS, due.events)


class SentMove(NamedTuple):
    move: bytes
    prompt: int
    """The index of the observation that the move answered."""
    command: SentCommand


@dataclass
class SeatTrace:
    player: str
    seqs: list[int] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    moves: list[SentMove] = field(default_factory=list)


def expected_observation(hand: Hand, seat: int) -> Observation:
    """A negative seat is a spectator."""
    legal = hand.legal(seat) if seat in hand.waiting() else []
    events = [event for event in hand.events if event.get("to", seat) == seat]
    summary = {} if seat >= 0 or hand.result is None else {"summary": hand.summary()}
    view = hand.view(seat) if seat >= 0 else {**hand.public_view(), **summary}
    return Observation(canonical(view), canonical(legal), canonical(events))


def hand_shown(frame: Json) -> int:
    """The number of the hand whose view the frame holds, or 0."""
    return 0 if frame["view"] is None else int(frame["hand"]) - (frame["phase"] == "between")


def add_traces(by_hand: dict[int, dict[int, SeatTrace]], participant: Participant, frames: list[Json]) -> None:
    """`by_hand` holds each hand's traces by seat."""
    places: dict[int, tuple[SeatTrace, int]] = {}
    for index, frame in enumerate(frames):
        if number := hand_shown(frame):
            trace = by_hand.setdefault(number, {}).setdefault(frame["you"], SeatTrace(participant.player))
            places[index] = trace, len(trace.observations)
            legal = None if frame["phase"] == "closed" and not frame["legal"] else canonical(frame["legal"])
            trace.seqs.append(frame["seq"])
            trace.observations.append(Observation(canonical(frame["view"]), legal, _hands_events(frame)))
    for command in participant.commands:
        if command.body["t"] == "move" and command.prompt in places:
            trace, prompt = places[command.prompt]
            trace.moves.append(SentMove(canonical(read_move(command.body["move"])), prompt, command))


def add_spectator(by_hand: dict[int, dict[int, SeatTrace]], player: str, seat: int, frames: list[Json]) -> None:
    """Each spectator has a negative `seat` of its own. Its frames have no seq, and are counted instead."""
    for index, frame in enumerate(frames):
        if number := hand_shown(frame):
            trace = by_hand.setdefault(number, {}).setdefault(seat, SeatTrace(player))
            trace.seqs.append(index)
            trace.observations.append(Observation(canonical(frame["view"]), None, _hands_events(frame)))


def _hands_events(frame: Json) -> bytes:
    return canonical([event for event in frame["events"] if event["e"] not in ROOM_EVENTS])
