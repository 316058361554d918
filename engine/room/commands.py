"""Every command that a room can be sent. `kinds.py` says who may send each, and what it does.

Commands cross the bus and are stored in the journal, where another release may read them. That release ignores a field
that it does not know. So a new field needs a default and must be safe to ignore; any other change is a new kind.
"""

from dataclasses import dataclass

from engine.game import Json
from engine.moves import Move
from engine.room.terms import Level


@dataclass(slots=True)
class Position:
    lat: float
    lon: float


@dataclass(slots=True, kw_only=True)
class Command:
    t: str


@dataclass(slots=True, kw_only=True)
class PlayerCommand(Command):
    id: str
    room: str | None = None
    """The room's code. With it, or with `hand`, the command is refused once that room or hand is past."""
    hand: int | None = None


@dataclass(slots=True, kw_only=True)
class Unknown(Command):
    """A command that this release cannot read. It is refused."""

    id: str | None = None


# From players


@dataclass(slots=True, kw_only=True)
class Ready(PlayerCommand):
    t: str = "ready"
    entropy: str | None = None


@dataclass(slots=True, kw_only=True)
class MakeMove(PlayerCommand):
    t: str = "move"
    ask: int
    move: Move
    pace: float = 1
    """What the sender's client multiplies each beat by. Bots wait for the slowest player."""


@dataclass(slots=True, kw_only=True)
class Leave(PlayerCommand):
    t: str = "leave"


@dataclass(slots=True, kw_only=True)
class AddBot(PlayerCommand):
    t: str = "add_bot"
    level: Level = "normal"


@dataclass(slots=True, kw_only=True)
class Dissolve(PlayerCommand):
    t: str = "dissolve"


@dataclass(slots=True, kw_only=True)
class CastVote(PlayerCommand):
    t: str = "vote"
    vote: int
    agree: bool


@dataclass(slots=True, kw_only=True)
class SetAuto(PlayerCommand):
    t: str = "auto"
    on: bool


@dataclass(slots=True, kw_only=True)
class Watch(PlayerCommand):
    """Follow the table whose code is `room`. Without one, stop."""

    t: str = "watch"


@dataclass(slots=True, kw_only=True)
class FollowHall(PlayerCommand):
    t: str = "hall"
    club: str | None


@dataclass(slots=True, kw_only=True)
class Hint(PlayerCommand):
    t: str = "hint"


@dataclass(slots=True, kw_only=True)
class Waits(PlayerCommand):
    t: str = "waits"


@dataclass(slots=True, kw_only=True)
class Coach(PlayerCommand):
    t: str = "coach"


@dataclass(slots=True, kw_only=True)
class Talk(PlayerCommand):
    t: str = "talk"
    text: str | None = None
    phrase: str | None = None
    emoji: str | None = None

    @property
    def said(self) -> Json:
        fields = {"text": self.text, "phrase": self.phrase, "emoji": self.emoji}
        return {key: value for key, value in fields.items() if value is not None}


@dataclass(slots=True, kw_only=True)
class SharePosition(PlayerCommand):
    t: str = "position"
    position: Position | None


@dataclass(slots=True, kw_only=True)
class Ping(PlayerCommand):
    t: str = "ping"


# From gateways, supervisors and the room's own actor


@dataclass(slots=True, kw_only=True)
class Attach(Command):
    """A socket asks for its seat's whole state, and for the seat's frames from now on."""

    t: str = "attach"
    network: str
    """A keyed hash of the socket's address."""
    position: Position | None


@dataclass(slots=True, kw_only=True)
class Join(Command):
    t: str = "join"
    player: str
    name: str
    free_cards: int
    online: bool
    command_ids: list[str]
    """Those of the player's previous seat, so that a late repeat of one has no effect here."""


@dataclass(slots=True, kw_only=True)
class Evict(Command):
    """A guest has been offline in the lobby for too long."""

    t: str = "evict"
    player: str


@dataclass(slots=True, kw_only=True)
class Expel(Command):
    """A club no longer lets this player wait at this table."""

    t: str = "expel"
    player: str


@dataclass(slots=True, kw_only=True)
class Kick(Command):
    """The host removes a guest or a bot, or gives up a kept seat."""

    t: str = "kick"
    id: str
    by: str
    seat: int
    player: str | None
    """Who had the seat when the host asked. A late copy must not remove the next to sit there."""


@dataclass(slots=True, kw_only=True)
class Disband(Command):
    t: str = "disband"
    by: str


@dataclass(slots=True, kw_only=True)
class Rename(Command):
    """An operator has given a seated player another name."""

    t: str = "rename"
    player: str
    name: str


@dataclass(slots=True, kw_only=True)
class FreeSeats(Command):
    """A rematch has kept its seats for long enough."""

    t: str = "free_seats"


@dataclass(slots=True, kw_only=True)
class Revise(Command):
    """A room that an earlier release created takes on today's room rules."""

    t: str = "revise"
    revision: int
    stall_s: float


@dataclass(slots=True, kw_only=True)
class SetPresence(Command):
    t: str = "presence"
    player: str
    connection: int
    online: bool


@dataclass(slots=True, kw_only=True)
class Resume(Command):
    """An outage of the cluster is over."""

    t: str = "resume"
    long: bool


@dataclass(slots=True, kw_only=True)
class StepClock(Command):
    """The wall clock has stepped, or the room has come to a machine whose clock differs."""

    t: str = "step_clock"
    by_s: float


@dataclass(slots=True, kw_only=True)
class BotMove(Command):
    t: str = "bot_move"
    seat: int
    ask: int
    move: Move


@dataclass(slots=True, kw_only=True)
class AutoPlay(Command):
    """The bot moves for a person. Without a move, it readies them."""

    t: str = "auto_play"
    seat: int
    ask: int
    move: Move | None


@dataclass(slots=True, kw_only=True)
class Excuse(Command):
    """The gateway of this seat's socket has gone silent."""

    t: str = "excuse"
    seat: int


@dataclass(slots=True, kw_only=True)
class TimeOut(Command):
    t: str = "time_out"
    seat: int


@dataclass(slots=True, kw_only=True)
class Verdict(Command):
    """The vote supervisor's tally."""

    t: str = "verdict"
    vote: int
    answers: list[bool | None]
    passed: bool | None


@dataclass(slots=True, kw_only=True)
class CountStallers(Command):
    """The vote may pass with the seats that stall. Only the room knows which they are."""

    t: str = "count_stallers"
    vote: int


@dataclass(slots=True, kw_only=True)
class Lapse(Command):
    """The room never started, or all its players have been away for too long."""

    t: str = "lapse"


@dataclass(slots=True, kw_only=True)
class End(Command):
    """An operator ends the room."""

    t: str = "end"
    charge: bool
