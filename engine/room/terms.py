"""What a room is created with. None of it changes afterwards."""

from dataclasses import dataclass, field
from typing import Literal

from engine.game import Json

Pay = Literal["owner", "split"]
Level = Literal["normal", "strong"]
"""Of a bot."""

DEFAULT_HANDS = 8
MOST_HANDS = 32
HANDS_IN_A_POT = 8
"""What a pot counts as in the price."""
MOST_AUTO_PLAY_S = 600
PRACTICE_KEPT_S = 600
"""A practice room closes once its player has been away, or has not started, for this long."""


@dataclass(frozen=True, slots=True)
class Clocks:
    lobby_grace_s: float | None = 60
    """None lets offline guests keep their seats."""
    lobby_expiry_s: float = 3600
    vote_timeout_s: float = 300
    vote_limit_s: float = 900
    vote_retry_s: float = 30
    abandon_s: float = 86400
    claim_clock_s: float = 10
    stall_s: float = 300
    rematch_keep_s: float = 120
    waits_for_playback: bool = False
    """A timed choice gets the time on top that clients take to show what led to it."""


@dataclass(frozen=True, slots=True)
class Setup:
    """What a room's creator chooses."""

    game: str
    options: Json
    hands: int | None
    """None where the game plays a pot."""
    pay: Pay
    hints: bool = True
    spectators: bool = False
    auto_play_s: int | None = None


@dataclass(frozen=True, slots=True)
class Invitee:
    player: str
    name: str


@dataclass(frozen=True, slots=True)
class Rematch:
    """What a room takes over from the match that it follows."""

    of: str
    """That match's id."""
    invitees: list[Invitee | None]
    """By seat of the new room."""
    bots: list[int]
    """The seats that get a bot at once."""
    strong_bots: list[int] = field(default_factory=list)
    """Those of them whose bot is strong."""


@dataclass(frozen=True, slots=True)
class Terms:
    id: str
    code: str
    game: str
    options: Json
    hands: int | None
    host: str
    """The player who created the room. Outside a club, the host may add bots, remove guests and disband the lobby."""
    payer: str | None
    """The account that pays the whole price. None if each seat's player pays a share."""
    share: int
    """The price of one seat, in room cards."""
    created_at: float
    secret: str
    """Every hand's seed follows from it. It is never shown."""
    clocks: Clocks
    hints: bool = True
    """Whether a seat may ask what the bot would do."""
    rematch_of: str | None = None
    spectators: bool = False
    auto_play_s: int | None = None
    """How long the table waits for a person before the bot plays for them. None waits for ever."""
    host_sits: bool = True
    """False in a room that was opened for others (代开). It stays open while it is empty."""
    club: str | None = None
    """The club whose table it is. The payer is then that club's fund."""
    practice: bool = False
    """One free hand for its host against bots, with a coach."""

    @property
    def manager(self) -> str | None:
        """In whose name guests are removed and the lobby is disbanded. A club's managers act as its fund."""
        return self.host if self.club is None else self.payer

    @property
    def pay(self) -> Pay:
        return "split" if self.payer is None else "owner"


def price_of_seat(hands: int | None, cards_per_seat: int, hands_per_card: int) -> int:
    return cards_per_seat * -(-(hands or HANDS_IN_A_POT) // hands_per_card)
