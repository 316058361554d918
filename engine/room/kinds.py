"""The one table of command kinds, and the parsing of a command that another process sent or the journal holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter, ValidationError

from engine.room import auto_play, clock_steps, closing, commands, lobby, play, presence, rematch, stalling, votes
from engine.room.commands import Command, Unknown
from engine.room.effects import Effects
from engine.room.state import Room


@dataclass(frozen=True)
class Kind:
    """A kind with neither handler changes no room and is not journaled: its gateway or its actor answers it."""

    type: type[Command]
    from_seat: Callable[[Room, float, int, Any], Effects] | None = None
    from_cluster: Callable[[Room, float, Any], Effects] | None = None
    on_the_clock: bool = False
    """It punishes a player's silence, so it must wait while the silence may be the cluster's own."""

    @cached_property
    def parse(self) -> Callable[[object], Command]:
        return TypeAdapter(self.type).validate_python


KINDS: Mapping[str, Kind] = {
    "ready": Kind(commands.Ready, from_seat=play.ready),
    "move": Kind(commands.MakeMove, from_seat=play.move),
    "leave": Kind(commands.Leave, from_seat=lobby.leave),
    "add_bot": Kind(commands.AddBot, from_seat=lobby.add_bot),
    "dissolve": Kind(commands.Dissolve, from_seat=votes.dissolve),
    "vote": Kind(commands.CastVote, from_seat=votes.answer),
    "auto": Kind(commands.SetAuto, from_seat=auto_play.set_auto),
    "watch": Kind(commands.Watch),
    "hall": Kind(commands.FollowHall),
    "hint": Kind(commands.Hint),
    "waits": Kind(commands.Waits),
    "coach": Kind(commands.Coach),
    "talk": Kind(commands.Talk),
    "position": Kind(commands.SharePosition),
    "ping": Kind(commands.Ping),
    "attach": Kind(commands.Attach),
    "join": Kind(commands.Join, from_cluster=lobby.join),
    "evict": Kind(commands.Evict, from_cluster=lobby.evict, on_the_clock=True),
    "expel": Kind(commands.Expel, from_cluster=lobby.expel),
    "kick": Kind(commands.Kick, from_cluster=lobby.kick),
    "disband": Kind(commands.Disband, from_cluster=lobby.disband_by_request),
    "rename": Kind(commands.Rename, from_cluster=lobby.rename),
    "free_seats": Kind(commands.FreeSeats, from_cluster=rematch.free_seats, on_the_clock=True),
    "revise": Kind(commands.Revise, from_cluster=stalling.revise),
    "presence": Kind(commands.SetPresence, from_cluster=presence.set_presence),
    "resume": Kind(commands.Resume, from_cluster=presence.resume),
    "step_clock": Kind(commands.StepClock, from_cluster=clock_steps.step),
    "bot_move": Kind(commands.BotMove, from_cluster=play.bot_move),
    "auto_play": Kind(commands.AutoPlay, from_cluster=auto_play.act, on_the_clock=True),
    "excuse": Kind(commands.Excuse, from_cluster=auto_play.excuse),
    "time_out": Kind(commands.TimeOut, from_cluster=play.time_out, on_the_clock=True),
    "verdict": Kind(commands.Verdict, from_cluster=votes.take_verdict, on_the_clock=True),
    "count_stallers": Kind(commands.CountStallers, from_cluster=votes.count_stallers, on_the_clock=True),
    "lapse": Kind(commands.Lapse, from_cluster=closing.lapse, on_the_clock=True),
    "end": Kind(commands.End, from_cluster=closing.end),
}

_UNKNOWN = Kind(Unknown)


def kind_of(command: Command) -> Kind:
    return _UNKNOWN if type(command) is Unknown else KINDS.get(command.t, _UNKNOWN)


def parse_command(raw: object) -> Command:
    """Never raises: what this release cannot read becomes `Unknown`."""
    fields = raw if type(raw) is dict else {}
    name, command_id = str(fields.get("t")), fields.get("id")
    try:
        return KINDS[name].parse(fields)
    except (KeyError, ValidationError):
        return Unknown(t=name, id=command_id if type(command_id) is str else None)
