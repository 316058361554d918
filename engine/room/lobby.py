"""Taking and giving up seats before the start."""

from engine.room import rematch
from engine.room.closing import close
from engine.room.command_ids import CommandIds
from engine.room.commands import AddBot, Command, Disband, Evict, Expel, Join, Kick, Leave, Rename
from engine.room.effects import Departure, Effects, LeaveReason
from engine.room.play import deal_if_ready
from engine.room.refusals import insufficient_cards, refusal, seats_kept
from engine.room.state import Room, Seat
from engine.room.terms import Level
from engine.room.texts import distinct_name
from engine.search.advice import no_search

_MOST_KICKED = 1000


def join(room: Room, now: float, command: Join) -> Effects:
    if room.seat_of(command.player) is not None:
        raise refusal("already_seated")
    if command.player in room.kicked:
        raise refusal("kicked")
    index = _free_seat(room, now, command.player)
    if room.terms.payer is None:
        if room.terms.share > command.free_cards:
            raise insufficient_cards(room.terms.share, command.free_cards)
        room.holds[command.player] = room.terms.share
    rematch.stop_keeping(room, index)
    room.seats[index] = Seat(
        player=command.player,
        name=_name_at_table(room, command.name),
        online=command.online,
        since=now,
        # Above anything that the player was sent in an earlier stay.
        seq=room.entries,
        command_ids=CommandIds(command.command_ids),
    )
    return Effects([{"e": "join", "seat": index}], listed=True)


def add_bot(room: Room, now: float, index: int, command: AddBot) -> Effects:
    if room.phase != "waiting":
        raise refusal("wrong_phase")
    if not room.is_host(index):
        raise refusal("not_owner")
    if room.terms.payer is None:
        raise refusal("bots_need_owner_pay")
    if command.level == "strong" and room.game.sampler is None:
        raise no_search()
    free = _free_seat(room, now, None)
    seat_bot(room, free, command.level)
    return deal_if_ready(room, now, Effects([{"e": "join", "seat": free}], listed=True))


def seat_bot(room: Room, index: int, level: Level = "normal") -> None:
    rematch.stop_keeping(room, index)
    name = _name_at_table(room, f"电脑{index}")
    room.seats[index] = Seat(f"bot-{index}", name, bot=True, online=True, ready=True, level=level)


def kick(room: Room, now: float, command: Kick) -> Effects:
    if command.id in room.kick_ids:
        raise refusal("stale")
    _must_host_a_lobby(room, command.by)
    if room.terms.practice:
        raise refusal("practice_room")
    index = command.seat
    seat = room.seats[index] if index < len(room.seats) else None
    if command.player != (seat and seat.player):
        raise refusal("stale")
    if seat is None:
        if index >= len(room.seats) or rematch.kept_for(room, now)[index] is None:
            raise refusal("seat_empty")
        rematch.stop_keeping(room, index)
        effects = Effects([{"e": "seats_freed", "seat": index}], listed=True)
    elif room.is_host(index):
        raise refusal("cannot_kick_host")
    elif seat.bot:
        room.seats[index] = None
        effects = Effects([{"e": "leave", "seat": index}], listed=True)
    else:
        room.kicked = [*room.kicked, seat.player][-_MOST_KICKED:]
        effects = _unseat(room, index, "kicked")
    room.kick_ids.add(command.id)
    return effects


def note_refused(room: Room, command: Command) -> bool:
    """A late copy of a refused kick must not succeed once the guest is back. True if the room must be saved."""
    if not isinstance(command, Kick) or command.id in room.kick_ids:
        return False
    if command.by != room.terms.manager or room.phase != "waiting":
        return False
    room.kick_ids.add(command.id)
    return True


def leave(room: Room, _now: float, index: int, _: Leave) -> Effects:
    if room.terms.practice and room.phase != "waiting":
        return close(room, "dissolved", Effects([]))
    if room.phase != "waiting":
        raise refusal("wrong_phase")
    return disband(room, index) if room.needs_seat(index) else _unseat(room, index, "left")


def disband(room: Room, index: int) -> Effects:
    if not room.is_host(index):
        raise refusal("not_owner")
    return close(room, "disbanded", Effects([]))


def disband_by_request(room: Room, _now: float, command: Disband) -> Effects:
    _must_host_a_lobby(room, command.by)
    return close(room, "disbanded", Effects([]))


def evicts_at(room: Room, index: int) -> float | None:
    seat, grace_s = room.seat(index), room.terms.clocks.lobby_grace_s
    if room.phase != "waiting" or room.needs_seat(index) or seat.online or grace_s is None:
        return None
    return seat.since + grace_s


def evict(room: Room, now: float, command: Evict) -> Effects:
    index = room.seat_of(command.player)
    if index is None or (due_at := evicts_at(room, index)) is None or now < due_at:
        raise refusal("stale")
    return _unseat(room, index, "offline")


def expel(room: Room, _now: float, command: Expel) -> Effects:
    """A match that has started is never broken."""
    index = room.seat_of(command.player)
    if index is None or room.phase != "waiting" or room.terms.club is None:
        raise refusal("stale")
    return _unseat(room, index, "club")


def rename(room: Room, _now: float, command: Rename) -> Effects:
    if (index := room.seat_of(command.player)) is None:
        raise refusal("stale")
    room.seat(index).name = distinct_name(command.name, [seat.name for other, seat in room.taken() if other != index])
    return Effects([{"e": "rename", "seat": index}], listed=True)


def _must_host_a_lobby(room: Room, player: str) -> None:
    if player != room.terms.manager:
        raise refusal("not_owner")
    if room.phase != "waiting":
        raise refusal("wrong_phase")


def _free_seat(room: Room, now: float, player: str | None) -> int:
    """The seat that is kept for the player, or else the first that is kept for nobody."""
    kept_for = rematch.kept_for(room, now)
    for wanted in (player, None):
        for index, seat in enumerate(room.seats):
            if seat is None and kept_for[index] == wanted:
                return index
    if room.kept is not None and None in room.seats:
        raise seats_kept(room.kept.until - now)
    raise refusal("room_full")


def _name_at_table(room: Room, name: str) -> str:
    return distinct_name(name, [seat.name for _, seat in room.taken()]) if room.revision >= 2 else name


def _unseat(room: Room, index: int, reason: LeaveReason) -> Effects:
    seat = room.seat(index)
    released = room.holds.pop(seat.player, 0) if room.terms.payer is None else 0
    departure = Departure(index, seat, reason, released)
    room.seats[index] = None
    effects = Effects([{"e": "leave", "seat": index}], listed=True, departure=departure)
    if room.terms.club is not None and not any(room.seats):
        close(room, "disbanded", effects)
    return effects
