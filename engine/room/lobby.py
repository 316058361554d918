"""Taking and giving up seats before the start."""

from engine.room.closing import close
from engine.room.command_ids import CommandIds
from engine.room.commands import AddBot, Evict, Join, Leave
from engine.room.effects import Departure, Effects, LeaveReason
from engine.room.play import deal_if_ready
from engine.room.refusals import refusal
from engine.room.state import Room, Seat


def join(room: Room, now: float, command: Join) -> Effects:
    if room.seat_of(command.player) is not None:
        raise refusal("already_seated")
    index = _free_seat(room)
    if room.terms.payer is None:
        if room.terms.share > command.free_cards:
            raise refusal("insufficient_cards")
        room.holds[command.player] = room.terms.share
    room.seats[index] = Seat(
        player=command.player,
        name=command.name,
        online=command.online,
        since=now,
        # Above anything that the player was sent in an earlier stay.
        seq=room.entries,
        command_ids=CommandIds(command.command_ids),
    )
    return Effects([{"e": "join", "seat": index}], listed=True)


def add_bot(room: Room, now: float, index: int, _: AddBot) -> Effects:
    if room.phase != "waiting":
        raise refusal("wrong_phase")
    if not room.is_host(index):
        raise refusal("not_owner")
    if room.terms.payer is None:
        raise refusal("bots_need_owner_pay")
    free = _free_seat(room)
    room.seats[free] = Seat(f"bot-{free}", f"电脑{free}", bot=True, online=True, ready=True)
    return deal_if_ready(room, now, Effects([{"e": "join", "seat": free}], listed=True))


def leave(room: Room, _now: float, index: int, _: Leave) -> Effects:
    if room.phase != "waiting":
        raise refusal("wrong_phase")
    return disband(room, index) if room.is_host(index) else _unseat(room, index, "left")


def disband(room: Room, index: int) -> Effects:
    if not room.is_host(index):
        raise refusal("not_owner")
    return close(room, "disbanded", Effects([]))


def evicts_at(room: Room, index: int) -> float | None:
    seat, grace_s = room.seat(index), room.terms.clocks.lobby_grace_s
    if room.phase != "waiting" or room.is_host(index) or seat.online or grace_s is None:
        return None
    return seat.since + grace_s


def evict(room: Room, now: float, command: Evict) -> Effects:
    index = room.seat_of(command.player)
    if index is None or (due_at := evicts_at(room, index)) is None or now < due_at:
        raise refusal("stale")
    return _unseat(room, index, "offline")


def _free_seat(room: Room) -> int:
    if None not in room.seats:
        raise refusal("room_full")
    return room.seats.index(None)


def _unseat(room: Room, index: int, reason: LeaveReason) -> Effects:
    seat = room.seat(index)
    released = room.holds.pop(seat.player, 0) if room.terms.payer is None else 0
    departure = Departure(index, seat, reason, released)
    room.seats[index] = None
    return Effects([{"e": "leave", "seat": index}], listed=True, departure=departure)
