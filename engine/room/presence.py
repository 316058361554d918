"""Players who drop and return, and the cluster's own outages."""

from engine.game import Event
from engine.room import auto_play, stalling, votes
from engine.room.closing import lapses_at
from engine.room.commands import Resume, SetPresence
from engine.room.effects import Effects
from engine.room.refusals import refusal
from engine.room.state import Room


def set_presence(room: Room, now: float, command: SetPresence) -> Effects:
    index = room.seat_of(command.player)
    if index is None:
        raise refusal("stale")
    seat, connection, online = room.seat(index), command.connection, command.online
    if connection < seat.connection or (connection, online) == (seat.connection, seat.online):
        raise refusal("stale")
    seat.connection = connection
    if online == seat.online:
        return Effects([], listed=True)
    seat.online, seat.since = online, now
    if room.vote is not None:
        votes.restart_clock(room, room.vote, index, now)
    return Effects([{"e": "online" if online else "offline", "seat": index}], listed=True)


def resume(room: Room, now: float, command: Resume) -> Effects:
    """After any outage a timed move gets its whole time again. After a `long` one, so does every other clock."""
    events: list[Event] = []
    listed = command.long and (room.vote is not None or lapses_at(room) is not None)
    if listed:
        room.expires_at = now + room.terms.clocks.lobby_expiry_s
        for _, seat in room.people():
            seat.since = now
        if room.vote is not None:
            votes.restart_clocks(room, room.vote, now)
        if room.kept is not None:
            room.kept.until = now + room.terms.clocks.rematch_keep_s
        if room.vote is not None or room.kept is not None:
            events.append({"e": "clocks_restarted"})
    if forgives_stalling := command.long and room.started:
        stalling.restart_clocks(room, now)
    for index, seat in room.taken():
        if seat.deadline is not None:
            seat.deadline = now + room.terms.clocks.claim_clock_s
            events.append({"e": "clocks_restarted", "to": index})
    if room.terms.auto_play_s is not None and room.started:
        events += auto_play.restart_clocks(room, now, command.long)
    if not events and not listed and not forgives_stalling:
        raise refusal("stale")
    return Effects(events, listed=listed)
