"""Looking after players: names, mutes, reports, and who plays with whom."""

from typing import Annotated, Self

from pydantic import model_validator

from cluster.store.care.reports import KINDS
from gateway.http.models.accounts import NewName
from gateway.http.models.answers import Answer, Time, one_of, sometimes_absent
from gateway.http.models.common import GameId, Page, PageQuery
from gateway.http.models.inputs import (
    LARGEST_SERIAL,
    Input,
    digits,
    path_id,
    query_choice,
    query_text,
    switch,
    whole_number,
)
from gateway.http.models.operators.actions import ActionReason
from gateway.http.models.operators.players import PlayerPath
from gateway.http.models.rooms import HostedSeat

_TEN_YEARS_S = 3650 * 86400


class GivenName(ActionReason):
    name: Annotated[str | None, NewName.rules()["name"]] = None
    """It may be a reserved one. Only with `remove_picture` can it be left out."""
    lock: Annotated[bool, switch("锁定昵称")] = False
    """The player cannot change it, and WeChat does not replace their picture. False unlocks."""
    remove_picture: Annotated[bool, switch("删除头像")] = False

    @model_validator(mode="after")
    def _must_change_something(self) -> Self:
        if self.name is None and not self.remove_picture:
            raise self.rules()["name"].refusal("name")
        return self


class NameState(Answer):
    name: str
    name_locked: bool


class Mute(ActionReason):
    seconds: Annotated[int, whole_number("禁言秒数", 0, _TEN_YEARS_S)]
    """0 lifts a mute."""


class MuteState(Answer):
    muted_until: Time | None


class ReportPath(Input):
    id: Annotated[int, digits("举报编号", 0, LARGEST_SERIAL)]


class ReportQuery(PageQuery):
    show: Annotated[str, query_choice("显示范围", {"open": "待处理", "resolved": "已处理", "all": "全部"})] = "open"
    player: Annotated[str | None, query_text("玩家编号")] = None
    """Only those about this player."""


class ChatLine(Answer):
    at: Time
    player: str
    seat: int
    text: str = sometimes_absent()
    phrase: str = sometimes_absent()
    emoji: str = sometimes_absent()
    voice: bool = sometimes_absent()
    """The clip itself is not kept."""


class PlayerReport(Answer):
    id: int
    at: Time
    kind: Annotated[str, one_of(KINDS)]
    note: str
    player: str
    name: str
    by: str
    by_name: str
    match: str
    room: str
    game: GameId
    seats: list[HostedSeat | None]
    chat: list[ChatLine]
    resolved_at: Time | None
    resolved_by: str | None
    resolution: str | None


class PlayerReportPage(Page):
    reports: list[PlayerReport]
    open: int
    """How many wait, about any player."""


class PairPath(PlayerPath):
    other: Annotated[str, path_id("玩家编号")]


class PairedPlayer(Answer):
    player: str
    name: str


class Companion(PairedPlayer):
    matches: int


class Companions(Answer):
    matches: int
    companions: list[Companion]


class PairsMatch(Answer):
    match: str
    room: str
    game: GameId
    scores: list[int]
    """In the order of `players`."""
    hands_played: int
    created_at: Time
    closed_at: Time | None
    same_network: bool
    """The table was warned that these two share a network."""
    close: bool
    """The table was warned that these two are close."""


class PairsMatches(Page):
    players: list[PairedPlayer]
    count: int
    """This and the next three cover all their shared matches."""
    scores: list[int]
    same_network: int
    close: int
    matches: list[PairsMatch]
