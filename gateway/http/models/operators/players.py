"""Players, their cards and each day's use, for operators."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field

from engine.words import Text
from gateway.http.models.accounts import Entry, NewName
from gateway.http.models.answers import Answer, Time, sometimes_absent
from gateway.http.models.common import Page, TimePage, TimePageQuery
from gateway.http.models.inputs import (
    Input,
    Rule,
    digits,
    line,
    must,
    path_id,
    query_choice,
    query_text,
    switch,
    whole_number,
)
from gateway.http.models.operators.actions import ActionReason, Reason
from gateway.http.models.operators.clubs import ClubName, PlayersClub
from gateway.http.models.operators.sign_in import Nickname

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


class PlayerFilter(Input):
    q: Annotated[str | None, query_text("搜索内容")] = None
    """An id, an external id or part of a name."""
    show: Annotated[str, query_choice("显示范围", {"all": "全部", "banned": "已停用"})] = "all"


class PlayerSearch(PlayerFilter, TimePageQuery):
    pass


class NewPlayer(Input):
    name: Nickname
    """With an `external_id` it is cleaned, and never refused."""
    cards: Annotated[int, whole_number("房卡数量", 0, _MOST_CARDS_AT_ONCE)] = 0
    external_id: Annotated[str | None, line("外部编号", 200)] = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        if given.get("external_id") is None:
            return super().parse({**given, "name": NewName.parse(given).name})
        return super().parse({**given, "name": "" if given.get("name") is None else given["name"]})


class Ban(ActionReason):
    end_room: Annotated[bool, switch("结束房间")] = False
    """Also end the room that the player sits in, so that the others need not wait. Nobody is charged for it."""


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
    name_locked: bool
    muted_until: Time | None
    """It may be past."""
    erased_at: Time | None
    online: bool
    room: str | None
    match: str | None
    created_at: Time
    connected_at: Time | None
    tokens: int = sometimes_absent()
    """Not in a list."""
    wechat: dict[str, str] = sometimes_absent()
    """Each openid under its app's id, and the `unionid`. Not in a list."""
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
    room: str | None = sometimes_absent()
    """With `end_room`: the code of the room that the player sat in."""


class DailyUsage(Answer):
    day: str
    """YYYY-MM-DD, in the site's time zone."""
    active_players: int
    new_players: int
    rooms: int
    cards_used: int
    cards_granted: int
    cards_corrected: int


class Usage(Answer):
    days: list[DailyUsage]
