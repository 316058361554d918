"""The settings that an operator changes while the cluster runs: the configured defaults, and the store's changes."""

from functools import cached_property
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from cluster.days import Calendar
from cluster.settings import Settings
from cluster.word_list import WordList, letters_of
from engine.game import Json
from engine.registry import GAMES
from engine.room.terms import price_of_seat
from engine.room.texts import clean_name
from engine.words import Refusal, Text

ERASED_NAME = "已注销玩家"
"""What stands in place of an erased player's name. Nobody else may have it."""


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, serialize_by_alias=True, defer_build=True)


class Period(_Frozen):
    since: float | None = Field(default=None, alias="from")
    """Unix seconds. Null is from now on."""
    until: float | None = None
    """Null is until it is removed."""

    def includes(self, now: float) -> bool:
        return (self.since is None or self.since <= now) and (self.until is None or now < self.until)


class Notice(Period):
    text: str


class GameSettings(_Frozen):
    open: bool
    cards_per_seat: int


class LiveSettings(_Frozen):
    games: dict[str, GameSettings]
    cards_per_seat: int
    """The price of each game that has none of its own."""
    hands_per_card: int
    free_period: Period | None = None
    """Rooms that are opened in it cost nothing."""
    welcome_cards: int
    welcomes_per_address: int
    open_signup: bool
    sign_in_url: str
    practice: bool
    """Players may practise against bots, free of charge."""
    maintenance: bool = False
    """No room can be opened. Open rooms play on, and can be joined."""
    notices: list[Notice] = []
    site_name: str
    logo: str | None = None
    """Its path on this site."""
    operator_contact: str
    footer: str
    time_zone: str
    blocked_words: list[str] = []
    reserved_names: list[str] = []

    @classmethod
    def of(cls, configured: Settings, changed: Json) -> Self:
        """`changed` may hold settings of a later release, which are left alone."""
        values = configured.model_dump(include=set(cls.model_fields)) | changed
        games = {
            game_id: {
                "open": changed.get(f"games.{game_id}.open", True),
                "cards_per_seat": changed.get(f"games.{game_id}.cards_per_seat", values["cards_per_seat"]),
            }
            for game_id in GAMES
        }
        return cls.model_validate({**values, "games": games})

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.time_zone)

    @cached_property
    def word_list(self) -> WordList:
        return WordList(self.blocked_words)

    @cached_property
    def _reserved(self) -> set[str]:
        return {letters_of(name) for name in (ERASED_NAME, *self.reserved_names)} - {""}

    def is_free(self, now: float) -> bool:
        return self.free_period is not None and self.free_period.includes(now)

    def rate(self, now: float, game_id: str | None = None) -> int:
        """The cards for a seat and a block of hands."""
        if self.is_free(now):
            return 0
        return self.games[game_id].cards_per_seat if game_id in self.games else self.cards_per_seat

    def seat_price(self, now: float, game_id: str, hands: int | None) -> int:
        return price_of_seat(hands, self.rate(now, game_id), self.hands_per_card)

    def must_take_rooms(self, game_id: str) -> None:
        if self.maintenance:
            raise Refusal(
                "maintenance", Text("正在维护，暂时不能开新房间", "No rooms can be opened during maintenance")
            )
        if game_id in self.games and not self.games[game_id].open:
            raise Refusal("game_closed", Text("这个游戏暂未开放", "The operator has closed this game for now"))

    def allows_name(self, name: str) -> bool:
        return letters_of(name) not in self._reserved and not self.word_list.is_in(name)

    def must_allow_name(self, name: str) -> None:
        if not self.allows_name(name):
            raise Refusal(
                "bad_name", Text("这个名字不能使用，请换一个", "This name is not allowed here; choose another")
            )

    def name_from(self, nickname: str, player_id: str) -> str:
        """For a nickname that comes from elsewhere, where its owner cannot be asked for another."""
        name = clean_name(nickname)
        return name if name and self.allows_name(name) else f"玩家{player_id[-4:].upper()}"

    def shown(self, now: float) -> Json:
        """What any visitor may know."""
        told = {"site_name", "logo", "operator_contact", "footer", "time_zone", "open_signup", "sign_in_url"}
        return {
            **self.model_dump(include={*told, "maintenance", "practice"}),
            "price": {"cards_per_seat": self.rate(now), "hands_per_card": self.hands_per_card},
            "free_period": self.free_period.model_dump() if self.free_period and self.is_free(now) else None,
            "games": {
                key: {"open": game.open, "cards_per_seat": self.rate(now, key)} for key, game in self.games.items()
            },
            "notices": [notice.model_dump() for notice in self.notices if notice.includes(now)],
        }
