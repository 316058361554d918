"""What a gateway is sent, apart from its players' frames."""

from dataclasses import dataclass, field

from cluster.messages.base import Message
from engine.game import Json


@dataclass(frozen=True)
class RecheckSockets(Message[None], kind="recheck_sockets"):
    """The store says that this gateway has these sockets, each a player's id and a connection number."""

    sockets: list[tuple[str, int]]


@dataclass(frozen=True)
class RecheckPlayers(Message[None], kind="recheck_players"):
    """Their seats, tokens, bans, cards or invitations have changed."""

    players: list[str]


@dataclass(frozen=True)
class MutePlayer(Message[None], kind="mute_player"):
    """If it is lost, the player's socket learns of the mute at its next check."""

    player: str
    until: float | None


@dataclass(frozen=True)
class TellPlayers(Message[None], kind="tell_players"):
    """A frame for those of them who are connected. It must be safe to lose."""

    players: list[str]
    frame: Json


@dataclass(frozen=True)
class ClubChanged:
    """The club's own facts may have changed, and so may these of its tables and members."""

    rooms: list[str] = field(default_factory=list)
    players: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Announce(Message[None], kind="announce"):
    text: str


@dataclass(frozen=True)
class SettingsChanged(Message[None], kind="settings_changed"):
    """It is answered once the gateway has read the live settings."""


@dataclass(frozen=True)
class ChartHistory:
    figures: list[str]
    """The name of each value in a point, after its time."""
    points: list[list[float | None]]


@dataclass(frozen=True)
class AskHistory(Message[ChartHistory], kind="history"):
    """A gateway that has just started asks the others for the dashboard's charts."""
