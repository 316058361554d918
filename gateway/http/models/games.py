"""The games, and the settings that clients need."""

from typing import Annotated

from cluster.live_settings import GameSettings, Notice, Period
from gateway.http.models.answers import Answer
from gateway.http.models.common import GameId, Options, OptionValue, Text
from gateway.http.models.inputs import Input, path_id


class GamePath(Input):
    id: Annotated[str, path_id("游戏")]


class Probe(Answer):
    ok: bool


class Price(Answer):
    cards_per_seat: int
    hands_per_card: int


class WeChatSignIn(Answer):
    inside: bool
    """Web authorisation, in WeChat's own browser."""
    outside: bool
    """QR login."""


class Info(Answer):
    site_name: str
    """Empty for the product's own."""
    logo: str | None
    operator_contact: str
    footer: str
    time_zone: str
    open_signup: bool
    sign_in_url: str
    """The operator's own page that signs visitors in, if any."""
    maintenance: bool
    practice: bool
    """Whether `POST /practice` is open."""
    price: Price
    """As it is now. `games` has each game's own `cards_per_seat`."""
    games: dict[str, GameSettings]
    free_period: Period | None
    """While one lasts."""
    notices: list[Notice]
    """Those that stand now."""
    wechat: WeChatSignIn
    map: bool
    """Whether `POST /me/map` draws one."""
    amap_key: str | None
    """Always null: the key stays on the server."""
    close_seats_m: float
    chat_days: float
    """How long chat is kept for reports."""
    phrases: dict[str, Text]


class OptionChoice(Answer):
    value: OptionValue
    label: Text


class Option(Answer):
    key: str
    label: Text
    type: str
    choices: list[OptionChoice]
    default: OptionValue
    shown_if: Options


class ListedGame(Answer):
    id: GameId
    name: str
    names: Text
    tagline: Text
    seats: list[int]
    plays_pot: bool
    search: bool
    """Whether it has strong bots and reviews on this site."""
    options: list[Option]


class GameList(Answer):
    games: list[ListedGame]


class GameInFull(ListedGame):
    words: dict[str, Text]
    calls: dict[str, Text]
    beats: dict[str, float]
    """The seconds for which a client shows each kind of event."""
