"""The ways in which a room ends, and what it then costs."""

from engine.game import Json
from engine.room.commands import End, Lapse
from engine.room.effects import Effects
from engine.room.refusals import refusal
from engine.room.state import CloseReason, Room
from engine.shuffle import commitment


def close(room: Room, reason: CloseReason, effects: Effects, charge: bool = True) -> Effects:
    """A hand in play is void. The room is free unless a hand was settled."""
    if room.phase == "playing":
        reveal(room)
    room.phase, room.reason, room.vote, room.kept = "closed", reason, None, None
    room.charged = charge and room.hands_played > 0
    for _, seat in room.taken():
        if seat.decision is not None:
            seat.ask += 1
        seat.decision = seat.deadline = None
    effects.events = [*effects.events, {"e": "closed"}]
    effects.listed = True
    return effects


def reveal(room: Room) -> Json:
    seed = room.seed
    room.revealed = {"hand": room.hand_number, "commitment": commitment(seed), "seed": seed, "entropy": room.entropy}
    return room.revealed


def voided_hand(room: Room) -> Json | None:
    return room.revealed if room.revealed and room.revealed["hand"] > room.hands_played else None


def paid(room: Room) -> list[int]:
    """What each seat's player was charged. A payer who does not sit is not shown."""
    return [room.holds.get(seat.player, 0) if seat is not None and room.charged else 0 for seat in room.seats]


def lapses_at(room: Room) -> float | None:
    """When a room that has not started, or that all its people have left, is to be closed."""
    if room.phase == "waiting":
        return room.expires_at
    people = [seat for _, seat in room.people()]
    if room.phase == "closed" or any(seat.online for seat in people):
        return None
    return max(seat.since for seat in people) + room.terms.clocks.abandon_s


def lapse(room: Room, now: float, _: Lapse) -> Effects:
    due_at = lapses_at(room)
    if due_at is None or now < due_at:
        raise refusal("stale")
    return close(room, "expired" if room.phase == "waiting" else "abandoned", Effects([]))


def end(room: Room, _: float, command: End) -> Effects:
    return close(room, "operator", Effects([]), charge=command.charge)
