"""Clubs (亲友圈): what their routes take and give."""

import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator

from cluster.days import Calendar
from cluster.store.clubs.access import Role
from cluster.store.clubs.refusals import MOST_IN_A_GROUP, MOST_MEMBERS
from cluster.store.clubs.reports import Span
from engine.room.texts import read_code
from engine.words import Refusal, Text
from gateway.http.models.accounts import Entry
from gateway.http.models.answers import Answer, Time, sometimes_absent
from gateway.http.models.common import CloseReason, GameId, Options, Page, ShownPrice, TimePage, TimePageQuery
from gateway.http.models.inputs import (
    Input,
    Rule,
    choice,
    ids,
    line,
    paragraph,
    path_id,
    query_text,
    switch,
    whole_number,
)
from gateway.http.models.matches import MatchSeat
from gateway.http.models.rooms import RoomTerms

MOST_REPORT_DAYS = 366
_MOST_CARDS_AT_ONCE = 10**6
_EPOCH = date(1970, 1, 1)

_ClubName = line("亲友圈名称", 24, "bad_name")
_PlayerId = Annotated[str, line("玩家编号", 64)]


class ClubPath(Input):
    id: Annotated[str, path_id("亲友圈号", lambda pasted: read_code(pasted, 7))]


class MemberPath(ClubPath):
    player: Annotated[str, path_id("玩家编号")]


class PresetPath(ClubPath):
    preset: Annotated[str, path_id("玩法编号")]


class GroupPath(ClubPath):
    group: Annotated[str, path_id("分组编号")]


class NewClub(Input):
    name: Annotated[str, _ClubName]


class ClubSettings(Input):
    name: Annotated[str | None, _ClubName] = None
    """Only the owner may change it."""
    notice: Annotated[str | None, paragraph("公告", 300)] = None
    low_cards: Annotated[int | None, whole_number("房卡提醒数量", 0, _MOST_CARDS_AT_ONCE)] = None
    distinct_networks: Annotated[bool | None, switch("禁止同一网络同桌")] = None
    """No two players may sit down at one table from the same network address."""


class Application(Input):
    note: Annotated[str, paragraph("申请留言", 50)] = ""


class NewRole(Input):
    role: Annotated[str | None, choice("身份", {"member": "成员", "manager": "管理员", "blocked": "拉黑"})] = None
    """The key must be given. `member` approves an application. Null refuses, removes or unblocks."""


class Suspension(Input):
    suspended: Annotated[bool, switch("暂停游戏")]


class Remark(Input):
    remark: Annotated[str, paragraph("备注", 50)]
    """Only managers see it."""


class ChosenMember(Input):
    player: _PlayerId


class Deposit(Input):
    amount: Annotated[int, whole_number("房卡数量", 1, _MOST_CARDS_AT_ONCE)]


class NewPreset(RoomTerms):
    name: Annotated[str, line("玩法名称", 24, "bad_name")]


class SeatWish(Input):
    preset: Annotated[str, line("玩法编号", 64)]
    skip: Annotated[list[str], ids("不想坐的桌子", 0, MOST_MEMBERS)] = Field(default_factory=list)
    """Tables to pass over, by `match`. To sit at the empty table, name all that are waiting for players."""
    price: ShownPrice = None
    """The price of a new table that the player was shown. If it is now another, the answer is `price_changed`."""


class NewGroup(Input):
    players: Annotated[list[str], ids("禁止同桌的成员", 2, MOST_IN_A_GROUP)]


def _read_day(text: str) -> int:
    if not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        raise ValueError("not a date")
    return (date.fromisoformat(text) - _EPOCH).days


def _day(label: str) -> Rule:
    requirement = Text("必须是日期，如 2026-12-31", "must be a date, such as 2026-12-31")
    return Rule(
        label, requirement, (PlainValidator(_read_day, json_schema_input_type=date),), is_blank=lambda text: not text
    )


class DaysQuery(Input):
    first: Annotated[int | None, _day("开始日期"), Field(alias="from")] = None
    """The first day. By default, `to`."""
    last: Annotated[int | None, _day("结束日期"), Field(alias="to")] = None
    """The last day, which is included. By default, today."""

    def days(self, calendar: Calendar, now: float) -> tuple[int, int]:
        last = calendar.day_of(now) if self.last is None else self.last
        first = last if self.first is None else self.first
        if first > last:
            raise Refusal("bad_request", Text("开始日期不能晚于结束日期", "`from` must not be after `to`"))
        if last - first >= MOST_REPORT_DAYS:
            most = MOST_REPORT_DAYS
            raise Refusal("bad_request", Text(f"一次最多查 {most} 天", f"A report covers at most {most} days"))
        return first, last

    def span(self, calendar: Calendar, now: float) -> Span:
        first, last = self.days(calendar, now)
        return Span(calendar.day_start(first), calendar.day_start(last + 1))


class MatchesQuery(DaysQuery):
    player: Annotated[str | None, query_text("玩家编号")] = None
    """For managers: only this player's matches."""


class MatchPageQuery(TimePageQuery, MatchesQuery):
    pass


class Created(Answer):
    id: str


class Named(Answer):
    player: str
    name: str


class Preset(Answer):
    id: str
    name: str
    game: GameId
    options: Options
    seats: int
    hands: int | None
    hints: bool
    spectators: bool
    auto_play_s: int | None
    price: int
    """What the fund pays for a table today."""


class ClubTable(Answer):
    match: str
    code: str
    preset: str
    """A match in play may name a preset that has been changed or removed since."""
    game: GameId
    seats: list[Named | None]
    kept: list[Named | None] | None
    """In a rematch, whom each seat is kept for."""
    started: bool
    hand: int
    hands: int | None
    spectators: bool
    created_at: Time


class Club(Answer):
    id: str
    name: str
    notice: str
    owner: Named
    members: int
    suspended: bool
    """By the operator. Nobody can sit down."""
    distinct_networks: bool
    presets: list[Preset]
    tables: list[ClubTable]
    """The open ones, the oldest first. Each preset's empty table is no room yet, and is not listed."""
    role: Role
    you_suspended: bool
    cards: int = sometimes_absent()
    """This and the rest are for managers. Held cards are included."""
    held: int = sometimes_absent()
    low_cards: int = sometimes_absent()
    low: bool = sometimes_absent()
    """The fund's free cards are fewer than `low_cards`, or than the price of a preset."""
    applications: int = sometimes_absent()


class ClubInvitation(Answer):
    id: str
    name: str
    owner: str
    members: int
    games: list[GameId]


class MyClub(Answer):
    id: str
    name: str
    role: Role
    members: int
    tables: int = sometimes_absent()
    """Not for an applicant."""
    applications: int = sometimes_absent()
    """This and `low` are for managers."""
    low: bool = sometimes_absent()


class MyClubs(Answer):
    clubs: list[MyClub]


class Applied(Answer):
    role: Role


class Member(Named):
    role: Role
    suspended: bool
    note: str
    remark: str
    since: Time


class Members(Answer):
    members: list[Member]


class FundCards(Answer):
    cards: int


class FundEntry(Entry):
    by: Named | None
    """The manager who made a deposit."""


class FundStatement(Page):
    entries: list[FundEntry]


class Seated(Answer):
    code: str
    match: str
    seat: int


class Group(Answer):
    id: str
    players: list[Named]


class Groups(Answer):
    groups: list[Group]


class ClubLogEntry(Answer):
    id: int
    at: Time
    by: Named
    action: Literal[
        "create", "settings", "hand_over", "close", "fund",
        "approve", "refuse", "remove", "leave", "block", "unblock", "appoint", "demote", "suspend", "reinstate",
        "remark", "add_preset", "change_preset", "remove_preset", "keep_apart", "allow_together", "kick", "disband",
    ]  # fmt: skip
    players: list[Named]
    """Whom it concerned."""
    detail: dict[str, Any]
    """Such as an `amount`, a preset's `name`, a `room`, or the settings that changed."""


class ClubLog(Page):
    entries: list[ClubLogEntry]


class Standing(Named):
    matches: int
    top: int
    """Times as the top winner (大赢家)."""
    total: int


class Report(Answer):
    first: str = Field(alias="from")
    last: str = Field(alias="to")
    matches: int
    cards_used: int | None
    """Null for a member who is no manager."""
    members: list[Standing]


class ClubMatch(Answer):
    id: str
    room: str
    preset: str
    """Its name."""
    game: GameId
    options: Options
    seats: list[MatchSeat]
    totals: list[int]
    top: list[bool]
    hands_played: int
    created_at: Time
    closed_at: Time
    reason: CloseReason
    cards: int


class ClubMatchPage(TimePage):
    matches: list[ClubMatch]
