"""What one seat saw and did in one hand, in a form that compares with the engine's own hand."""

from dataclasses import dataclass, field
from typing import NamedTuple

from deploy.drills.checks.evidence import Command, Stay, canonical
from deploy.drills.checks.shapes import ROOM_EVENTS
from engine.game import Hand, Json
from engine.moves import read_move

_NO_EVENTS = b"[]"


class Sight(NamedTuple):
    view: bytes
    legal: bytes | None
    """None in a closing frame, which offers no moves whatever the hand would."""
    events: bytes

    def fits(self, due: "Sight") -> bool:
        return self.view == due.view and self.legal in (None, due.legal) and self.events in (_NO_EVENTS, due.events)


class SentMove(NamedTuple):
    move: bytes
    prompt: int
    """The sight that it answered."""
    command: Command


@dataclass
class Witness:
    player: str
    seqs: list[int] = field(default_factory=list)
    sights: list[Sight] = field(default_factory=list)
    moves: list[SentMove] = field(default_factory=list)


def due_sight(hand: Hand, seat: int) -> Sight:
    legal = hand.legal(seat) if seat in hand.waiting() else []
    events = [event for event in hand.events if event.get("to", seat) == seat]
    return Sight(canonical(hand.view(seat)), canonical(legal), canonical(events))


def hand_shown(frame: Json) -> int:
    """The number of the hand whose view the frame holds, or 0."""
    return 0 if frame["view"] is None else int(frame["hand"]) - (frame["phase"] == "between")


def add_witnesses(by_hand: dict[int, dict[int, Witness]], stay: Stay, frames: list[Json]) -> None:
    """`by_hand` holds each hand's witnesses by seat."""
    places: dict[int, tuple[Witness, int]] = {}
    for index, frame in enumerate(frames):
        if number := hand_shown(frame):
            witness = by_hand.setdefault(number, {}).setdefault(frame["you"], Witness(stay.player))
            places[index] = witness, len(witness.sights)
            legal = None if frame["phase"] == "closed" and not frame["legal"] else canonical(frame["legal"])
            events = [event for event in frame["events"] if event["e"] not in ROOM_EVENTS]
            witness.seqs.append(frame["seq"])
            witness.sights.append(Sight(canonical(frame["view"]), legal, canonical(events)))
    for command in stay.commands:
        if command.body["t"] == "move" and command.prompt in places:
            witness, prompt = places[command.prompt]
            witness.moves.append(SentMove(canonical(read_move(command.body["move"])), prompt, command))
