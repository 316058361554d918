"""Players' reports, and their own data."""

from typing import Annotated, Any

from cluster.store.care.reports import KINDS
from engine.words import Text
from gateway.http.models.accounts import Entry
from gateway.http.models.answers import Answer, Time
from gateway.http.models.inputs import Input, Rule, choice, line, must, paragraph, whole_number


class NewReport(Input):
    seat: Annotated[int, whole_number("座位号", 0, 99)]
    kind: Annotated[str, choice("举报类型", KINDS)] = "other"
    note: Annotated[str, paragraph("说明", 300)] = ""
    player: Annotated[str | None, line("玩家编号", 64)] = None
    """With this id, the report is refused as `stale` if the seat is no longer that player's."""


class FiledReport(Answer):
    id: int


class OwnErasure(Input):
    confirm: Annotated[bool, Rule("注销", Text("需要确认", "must be true"), (must(bool),))]


class Erased(Answer):
    erased: bool


class PersonalData(Answer):
    exported_at: Time
    player: dict[str, Any]
    wechat: dict[str, str]
    picture: str | None
    """As a data: address."""
    sign_ins: list[Time]
    """When each token that still works was made."""
    active_days: list[str]
    statement: list[Entry]
    matches: list[dict[str, Any]]
    clubs: list[dict[str, Any]]
    chat: list[dict[str, Any]]
    reports: list[dict[str, Any]]
    """Those that the player made."""
