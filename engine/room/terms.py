"""What a room is created with. None of it changes afterwards."""

from dataclasses import dataclass

from engine.game import Game, Json
from engine.options import read_options
from engine.registry import find_game
from engine.words import BadSetup, Text

DEFAULT_HANDS = 8
MOST_HANDS = 32
HANDS_IN_A_POT = 8
"""What a pot counts as in the price."""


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


@dataclass(frozen=True, slots=True)
class Terms:
    id: str
    code: str
    game: str
    options: Json
    hands: int | None
    """None where the game plays a pot."""
    pay: str
    share: int
    """The price of one seat, in room cards."""
    created_at: float
    secret: str
    """Every hand's seed follows from it. It is never shown."""
    clocks: Clocks


def read_setup(given: Json) -> Json:
    """A creator's `game`, `options`, `hands` and `pay`, checked and with their defaults. Raises `BadSetup`."""
    game = find_game(given.get("game"))
    options = read_options(game.options, _or_default(given, "options", {}))
    hands, pay = _or_default(given, "hands", DEFAULT_HANDS), _or_default(given, "pay", "owner")
    if type(hands) is not int or not 1 <= hands <= MOST_HANDS:
        raise BadSetup(
            "bad_options",
            Text(f"局数必须是 1 到 {MOST_HANDS} 的整数", f"`hands` must be a whole number from 1 to {MOST_HANDS}"),
        )
    if pay not in ("owner", "split"):
        raise BadSetup("bad_options", Text("pay 只能是 owner 或 split", "`pay` must be owner or split"))
    return {"game": game.id, "options": options, "hands": None if game.plays_pot else hands, "pay": pay}


def price_of_seat(hands: int | None, cards_per_seat: int, hands_per_card: int) -> int:
    return cards_per_seat * -(-(hands or HANDS_IN_A_POT) // hands_per_card)


def cards_to_hold(terms: Terms, game: Game, seat: int) -> int:
    if terms.pay == "split":
        return terms.share
    return terms.share * game.seats(terms.options) if seat == 0 else 0


def _or_default(given: Json, key: str, default: object) -> object:
    return default if given.get(key) is None else given[key]
