"""The one way to change a room. The same commands at the same times always give the same room."""

from collections.abc import Callable, Mapping

from engine.game import Json
from engine.room import closing, lobby, play, presence, votes
from engine.room.effects import Effects
from engine.room.refusals import refusal
from engine.room.state import Room

_FROM_SEATS: Mapping[str, Callable[[Room, float, int, Json], Effects]] = {
    "ready": play.ready,
    "move": play.move,
    "leave": lobby.leave,
    "add_bot": lobby.add_bot,
    "dissolve": votes.dissolve,
    "vote": votes.answer,
}

_FROM_THE_CLUSTER: Mapping[str, Callable[[Room, float, Json], Effects]] = {
    "join": lobby.join,
    "evict": lobby.evict,
    "presence": presence.set_presence,
    "resume": presence.resume,
    "bot_move": play.bot_move,
    "time_out": play.time_out,
    "verdict": votes.take_verdict,
    "lapse": closing.lapse,
    "end": closing.end,
}

ON_THE_CLOCK = frozenset({"evict", "time_out", "verdict", "lapse"})
"""Commands that punish silence, and so must wait while the silence may be the cluster's."""


def apply(room: Room, now: float, index: int | None, command: Json) -> Effects:
    """A checked command from seat `index`, or from the cluster. A `Refusal` leaves the room as it was."""
    if room.phase == "closed":
        raise refusal("stale")
    if index is None:
        effects = _FROM_THE_CLUSTER[command["t"]](room, now, command)
    else:
        effects = _apply_from_seat(room, now, index, command)
    room.entries += 1
    if effects.listed or not effects.told:
        # Only a move leaves the frames' shared head as it was, and only a move names a seat as told.
        room.head_json = None
    _tell(room, index, effects)
    return effects


def _apply_from_seat(room: Room, now: float, index: int, command: Json) -> Effects:
    code, number = command.get("room"), command.get("hand")
    if (code is not None and code != room.terms.code) or (number is not None and number != room.hands_played + 1):
        raise refusal("stale")
    command_ids = room.seat(index).command_ids
    effects = _FROM_SEATS[command["t"]](room, now, index, command)
    command_ids.add(command["id"])
    return effects


def _tell(room: Room, sender: int | None, effects: Effects) -> None:
    """A seat that may not know of a change gets no frame, and its `seq` stands still."""
    concerned = {sender, *effects.told}
    for event in effects.events:
        if "to" not in event:
            concerned.update(range(len(room.seats)))
            break
        concerned.add(event["to"])
    effects.told = told = []
    for index, seat in enumerate(room.seats):
        if seat is not None and index in concerned:
            seat.seq += 1
            told.append(index)
