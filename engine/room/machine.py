"""The one way to change a room. The same commands at the same times always give the same room."""

from engine.room import auto_play, stalling
from engine.room.commands import Command, PlayerCommand
from engine.room.effects import Effects
from engine.room.kinds import kind_of
from engine.room.refusals import refusal
from engine.room.state import Room


def apply(room: Room, now: float, index: int | None, command: Command) -> Effects:
    """A command from seat `index`, or from the cluster. A `Refusal` leaves the room as it was."""
    if room.phase == "closed":
        raise refusal("stale")
    kind = kind_of(command)
    if index is None and kind.from_cluster is not None:
        effects = kind.from_cluster(room, now, command)
    elif index is not None and kind.from_seat is not None and isinstance(command, PlayerCommand):
        if command.room not in (None, room.terms.code) or command.hand not in (None, room.hands_played + 1):
            raise refusal("stale")
        command_ids = room.seat(index).command_ids
        effects = kind.from_seat(room, now, index, command)
        command_ids.add(command.id)
    else:
        raise refusal("unsupported")
    room.entries += 1
    if room.terms.auto_play_s is not None:
        auto_play.set_clocks(room, now, effects)
    stalling.note_waits(room, now, effects)
    if effects.listed or not effects.told:
        # Only a move leaves the frames' shared head as it was, and only a move names a seat as told.
        room.head_json = None
    _tell(room, index, effects)
    return effects


def _tell(room: Room, sender: int | None, effects: Effects) -> None:
    """A seat that may not know of a change gets no frame, and its `seq` stands still."""
    concerned = {sender, *effects.told}
    for event in effects.events:
        if "to" not in event:
            concerned.update(range(len(room.seats)))
            effects.public = True
            break
        concerned.add(event["to"])
    effects.told = told = []
    for index, seat in enumerate(room.seats):
        if seat is not None and index in concerned:
            seat.seq += 1
            told.append(index)
