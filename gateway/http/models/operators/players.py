"""Players, their cards and each day's use, for operators."""

from typing import Annotated

from pydantic import Field

from engine.words import Text
from gateway.http.models.accounts import Entry
from gateway.http.models.answers import Answer, Time, sometimes_absent
from gateway.http.models.common import Page, PlayerName, TimePage, TimePageQuery
from gateway.http.models.inputs import Input, Rule, digits, line, must, path_id, query_choice, query_text, whole_number
from gateway.http.models.operators.actions import Reason
from gateway.http.models.operators.clubs import ClubName, PlayersClub

_MOST_CARDS_AT_ONCE = 10**9
_DAYS = digits("天数", 1, 366)
_AMOUNT = Rule(
    "房卡数量",
    Text(
        f"必须是 -{_MOST_CARDS_AT_ONCE} 到 {_MOST_CARDS_AT_ONCE} 的整数，且不能是 0",
        f"must be a whole number from -{_MOST_CARDS_AT_ONCE} to {_MOST_CARDS_AT_ONCE}, and not 0",
    ),
    (Field(ge=-_MOST_CARDS_AT_ONCE, le=_MOST_CARDS_AT_ONCE), must(lambda amount: amount != 0)),
)


class PlayerPath(Input):
    id: Annotated[str, path_id("玩家编号")]


class PlayerSearch(TimePageQuery):
    q: Annotated[str | None, query_text("搜索内容")] = None
    """An id, an external id or part of a name."""
    show: Annotated[str, query_choice("显示范围", {"all": "全部", "banned": "已停用"})] = "all"


class NewPlayer(Input):
    name: PlayerName
    cards: Annotated[int, whole_number("房卡数量", 0, _MOST_CARDS_AT_ONCE)] = 0
    external_id: Annotated[str | None, line("外部编号", 200)] = None


class CardGrant(Input):
    amount: Annotated[int, _AMOUNT]
    """Not 0."""
    reason: Reason


class UsageQuery(Input):
    days: Annotated[int, _DAYS] = 30


class LedgerQuery(Input):
    player: Annotated[str | None, query_text("玩家编号")] = None
    """A player's id, or `club-ID` for a club's fund."""
    days: Annotated[int | None, _DAYS] = None


class Player(Answer):
    id: str
    name: str
    external_id: str | None
    cards: int
    held: int
    banned: bool
    online: bool
    room: str | None
    match: str | None
    created_at: Time
    connected_at: Time | None
    tokens: int = sometimes_absent()
    """Not in a list."""
    clubs: list[PlayersClub] = sometimes_absent()
    """Not in a list."""


class PlayerPage(TimePage):
    players: list[Player]


class PlayersEntry(Entry):
    club: ClubName | None
    """With `give`: the club whose fund got the cards."""


class PlayersStatement(Page):
    entries: list[PlayersEntry]


class CardBalance(Answer):
    cards: int


class BanState(Answer):
    banned: bool


class DailyUsage(Answer):
    day: str
    """YYYY-MM-DD, in UTC+8."""
    active_players: int
    new_players: int
    rooms: int
    cards_used: int
    cards_granted: int
    cards_corrected: int


class Usage(Answer):
    days: list[DailyUsage]
