"""A rematch: the room that follows a match, and keeps seats for its players."""

from collections.abc import Sequence

from engine.game import Json
from engine.room.commands import FreeSeats
from engine.room.effects import Effects
from engine.room.refusals import refusal
from engine.room.state import KeptSeats, Room
from engine.room.terms import Invitee, Rematch


def plan(match_id: str, roster: Sequence[Json], host: int, with_bots: bool) -> Rematch:
    """The new host takes seat 0, and everyone keeps the same neighbours."""
    turned = [*roster[host:], *roster[:host]]
    invitees = [None if seat["bot"] else Invitee(seat["player"], seat["name"]) for seat in turned[1:]]
    bots = [index for index, seat in enumerate(turned) if seat["bot"] and with_bots]
    return Rematch(
        match_id, [None, *invitees], bots, [index for index in bots if turned[index].get("level") == "strong"]
    )


def keep_seats(room: Room, rematch: Rematch) -> None:
    if any(rematch.invitees):
        room.kept = KeptSeats(list(rematch.invitees), room.terms.created_at + room.terms.clocks.rematch_keep_s)


def kept_for(room: Room, now: float) -> list[str | None]:
    """For each seat, the player for whom it is kept."""
    if room.kept is None or now >= room.kept.until:
        return [None] * len(room.seats)
    return [None if invitee is None else invitee.player for invitee in room.kept.invitees]


def stop_keeping(room: Room, index: int) -> None:
    if room.kept is not None:
        room.kept.invitees[index] = None
        if not any(room.kept.invitees):
            room.kept = None


def free_seats(room: Room, now: float, _: FreeSeats) -> Effects:
    if room.kept is None or now < room.kept.until:
        raise refusal("stale")
    room.kept = None
    return Effects([{"e": "seats_freed"}], listed=True)


def listed_kept(kept: KeptSeats | None) -> Json | None:
    """As the room's row has it."""
    if kept is None:
        return None
    invitees = [each and {"player": each.player, "name": each.name} for each in kept.invitees]
    return {"until": kept.until, "invitees": invitees}


def shown_kept(listed: Json | None) -> Json | None:
    """Without the players' ids, since anyone with the room's code may see it."""
    return listed and {"until": listed["until"], "names": [each and each["name"] for each in listed["invitees"]]}
