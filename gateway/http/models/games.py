"""The games, and the settings that clients need."""

from typing import Annotated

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


class Info(Answer):
    open_signup: bool
    operator_contact: str
    amap_key: str | None
    close_seats_m: float
    price: Price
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
    options: list[Option]


class GameList(Answer):
    games: list[ListedGame]


class GameInFull(ListedGame):
    words: dict[str, Text]
    calls: dict[str, Text]
    beats: dict[str, float]
    """The seconds for which a client shows each kind of event."""
