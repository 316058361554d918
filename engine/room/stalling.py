"""How long each seat has kept the table waiting. After `stall_s` it counts as agreeing to dissolve."""

from dataclasses import replace

from engine.game import Json
from engine.room.commands import Revise
from engine.room.effects import Effects
from engine.room.refusals import refusal
from engine.room.state import REVISION, Room


def note_waits(room: Room, now: float, effects: Effects) -> None:
    """Called after every change."""
    is_settled = effects.record is not None
    if is_settled or _shows_play(room, effects):
        room.moved_at = now
    is_between, changed = room.phase == "between", False
    for seat in room.seats:
        if seat is None or seat.bot:
            continue
        if is_settled:
            seat.failed_votes = 0
        if seat.decision is None and (seat.ready or not is_between):
            changed = changed or seat.awaited_since is not None
            seat.awaited_since = None
        elif seat.awaited_since is None or seat.awaited_ask != seat.ask or is_settled:
            seat.awaited_since, seat.awaited_ask, changed = now, seat.ask, True
    if changed and room.vote is not None:
        # The time at which the vote supervisor next looks at the room has changed.
        effects.listed = True


def stalls_at(room: Room) -> list[float | None]:
    """For each seat, when it begins to count as stalling. Secret, like `Seat.awaited_since`."""
    if room.revision < 2:
        return [None] * len(room.seats)
    stall_s = room.terms.clocks.stall_s
    return [None if seat is None or seat.awaited_since is None else seat.awaited_since + stall_s for seat in room.seats]


def shown_stall(room: Room, index: int | None) -> Json | None:
    """What a viewer may know: when the table's present wait becomes a stall, and when the viewer's own does."""
    if room.revision < 2:
        return None
    own = None if index is None else stalls_at(room)[index]
    return {"table": room.moved_at + room.terms.clocks.stall_s, "you": own}


def restart_clocks(room: Room, now: float) -> None:
    room.moved_at = now
    for _, seat in room.people():
        if seat.awaited_since is not None:
            seat.awaited_since = now


def revise(room: Room, now: float, command: Revise) -> Effects:
    """The entries before this one were made under the old rules, and go on being replayed by them."""
    if not room.revision < command.revision <= REVISION:
        raise refusal("stale")
    room.revision = command.revision
    room.terms = replace(room.terms, clocks=replace(room.terms.clocks, stall_s=command.stall_s))
    restart_clocks(room, now)
    for _, seat in room.people():
        seat.failed_votes = 0
    return Effects([] if room.vote is None else [{"e": "clocks_restarted"}], listed=room.vote is not None)


def _shows_play(room: Room, effects: Effects) -> bool:
    """A hidden pass is no move to the others, so it must not change what they are told."""
    if effects.told:
        return any("to" not in event for event in effects.events)
    return room.phase == "playing" and any(event["e"] == "hand_started" for event in effects.events)
