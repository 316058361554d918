"""Auto-play (托管): in a room that asks for it, the bot plays for a person who lets the clock run out."""

from engine.game import Event
from engine.moves import Move
from engine.room import play
from engine.room.commands import AutoPlay, Excuse, SetAuto
from engine.room.effects import Effects
from engine.room.refusals import refusal
from engine.room.state import Room, Seat

RECONNECT_S = 15
"""How long a client may need to notice that its gateway is gone, and to reach another."""


def set_clocks(room: Room, now: float, effects: Effects) -> None:
    """Called after every change, before `stalling.note_waits`. Nobody is readied for a match that has not started."""
    for _, seat in room.people():
        if seat.auto or not is_awaited(room, seat):
            seat.auto_at = None
        elif seat.auto_at is None or seat.awaited_ask != seat.ask:
            showing_s = play.playing_time(room, effects.events) if room.terms.clocks.waits_for_playback else 0
            _start_clock(room, seat, now + showing_s)


def is_awaited(room: Room, seat: Seat) -> bool:
    return seat.decision is not None or (room.phase == "between" and not seat.ready)


def is_due(seat: Seat, now: float) -> bool:
    return seat.auto or (seat.auto_at is not None and seat.auto_at <= now)


def choose(room: Room, index: int) -> AutoPlay:
    move = None if room.phase == "between" else play.bot_choice(room, index)
    return AutoPlay(seat=index, ask=room.seat(index).ask, move=move)


def act(room: Room, now: float, command: AutoPlay) -> Effects:
    index, seat = command.seat, room.seat(command.seat)
    if not (is_awaited(room, seat) and is_due(seat, now)) or command.ask != seat.ask:
        raise refusal("stale")
    if (command.move is None) != (room.phase == "between"):
        raise refusal("stale")
    if command.move is None:
        effects, is_seen = play.make_ready(room, now, index, None), True
    else:
        effects, is_seen = _move(room, now, index, command.move)
    if not seat.auto and is_seen:
        seat.auto, room.head_json = True, None
        effects.events = [{"e": "auto_on", "seat": index}, *effects.events]
    elif not seat.auto:
        # The mark would show the table who could have claimed, so the bot answers this one question and no more.
        effects.events = [{"e": "timed_out", "seat": index, "to": index}, *effects.events]
    return effects


def set_auto(room: Room, _now: float, index: int, command: SetAuto) -> Effects:
    if room.terms.auto_play_s is None:
        raise refusal("auto_play_off")
    if room.phase == "waiting":
        raise refusal("wrong_phase")
    seat = room.seat(index)
    if seat.auto == command.on:
        return Effects([])
    seat.auto = command.on
    return Effects([{"e": "auto_on" if command.on else "auto_off", "seat": index}])


def excuse(room: Room, now: float, command: Excuse) -> Effects:
    if room.terms.auto_play_s is None or not room.started:
        raise refusal("stale")
    return Effects(_restart_clock(room, command.seat, now, RECONNECT_S))


def restart_clocks(room: Room, now: float, long: bool) -> list[Event]:
    """After an outage. A long one may have closed the sockets too."""
    excused_s = RECONNECT_S if long else None
    return [event for index, _ in room.people() for event in _restart_clock(room, index, now, excused_s)]


def _restart_clock(room: Room, index: int, now: float, excused_s: float | None) -> list[Event]:
    seat = room.seat(index)
    if excused_s is not None:
        seat.excused_until = now + excused_s
    if seat.auto_at is None:
        return []
    _start_clock(room, seat, now)
    return [{"e": "clocks_restarted", "to": index}]


def _start_clock(room: Room, seat: Seat, at: float) -> None:
    assert room.terms.auto_play_s is not None
    seat.auto_at = max(at, seat.excused_until) + room.terms.auto_play_s


def _move(room: Room, now: float, index: int, move: Move) -> tuple[Effects, bool]:
    """Also says whether the table knows that this seat has moved."""
    assert room.hand is not None
    is_optional = any(each["do"] == "pass" for each in room.hand.legal(index))
    # The move may end the hand and write its record, so it is noted first.
    room.auto_moves.append(room.moves.count(b'{"seat":'))
    try:
        effects = play.make_move(room, now, index, move)
    except Exception:
        room.auto_moves.pop()
        raise
    shown = ((event["e"], event.get("seat")) for event in effects.events if "to" not in event)
    return effects, not is_optional or (move["do"], index) in shown
