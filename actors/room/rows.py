"""What the store must hold after a command, beyond its journal entry."""

from cluster.store.clubs.reports import results_of
from cluster.store.rooms.commit import Changes, SeatExit, Settlement
from cluster.store.rooms.listing import room_columns, seat_columns
from engine.room import closing
from engine.room.effects import Effects
from engine.room.frames import Viewer, left_frame, state_frame
from engine.room.snapshot import save_room
from engine.room.state import Room, Seat


def add_rows(changes: Changes, room: Room, effects: Effects, now: float) -> None:
    """Whatever can throw runs before `changes` is touched."""
    room_id, closed = room.terms.id, room.phase == "closed"
    columns = room_columns(room)
    snapshot = save_room(room) if effects.record is not None and not closed else None
    seat_exits = _seat_exits(room, effects, now)
    results = results_of(room, now) if closed else []

    changes.rooms[room_id] = columns
    changes.seat_exits += seat_exits
    changes.club_results += results
    changes.settlements += _settlements(room, effects, now)
    if snapshot is not None:
        changes.snapshots[room_id] = snapshot
    if effects.record is not None:
        changes.hands.append({"room_id": room_id, "number": room.hands_played, "record": effects.record})
    if effects.started:
        changes.participants += [
            {"player_id": seat.player, "room_id": room_id, "seat": index} for index, seat in room.people()
        ]
    if closed:
        changes.closed[room_id] = {
            "open_code": None,
            "shard_id": None,
            "closed_at": now,
            "reason": room.reason,
            "charged": room.charged,
            "voided": closing.voided_hand(room),
        }
    elif effects.record is None or effects.started:
        for index, seat in room.people():
            changes.seats[room_id, seat.player] = seat_columns(room, index)


def _seat_exits(room: Room, effects: Effects, now: float) -> list[SeatExit]:
    def seat_exit(seat: Seat, frame: bytes) -> SeatExit:
        return SeatExit(seat.player, room.terms.id, room.terms.code, frame, seat.command_ids.listed(), now)

    if effects.departure is not None:
        return [seat_exit(effects.departure.seat, left_frame(room.terms.code, effects.departure.reason))]
    if room.phase == "closed":
        return [seat_exit(seat, state_frame(room, Viewer(index))) for index, seat in room.people()]
    return []


def _settlements(room: Room, effects: Effects, now: float) -> list[Settlement]:
    if room.phase == "closed":
        return [
            Settlement(room.terms.id, account_id, "charge" if room.charged else "release", amount, now)
            for account_id, amount in room.holds.items()
        ]
    if (departure := effects.departure) is not None:
        return [Settlement(room.terms.id, departure.seat.player, "release", departure.released, now)]
    return []
