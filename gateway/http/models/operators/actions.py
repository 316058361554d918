"""The reason that an operator gives for an action, and the audit log that keeps it."""

from dataclasses import replace
from datetime import date
from typing import Annotated, Any

from pydantic import PlainValidator

from engine.words import Text
from gateway.http.models.answers import Answer, Time
from gateway.http.models.common import Page, PageQuery
from gateway.http.models.inputs import Input, Rule, line, query_text

_REASON = line("原因", 200)
_LAST_DAY = Rule(
    "结束日期",
    Text("必须是日期，如 2026-12-31", "must be a date, such as 2026-12-31"),
    (PlainValidator(lambda text: (date.fromisoformat(text) - date(1970, 1, 1)).days, json_schema_input_type=date),),
    is_blank=lambda text: not text,
)

Reason = Annotated[str, _REASON]
OptionalReason = Annotated[str | None, replace(_REASON, is_blank=lambda value: value == "")]


class ActionReason(Input):
    reason: OptionalReason = None


class AuditLogQuery(PageQuery):
    target: Annotated[str | None, query_text("操作对象")] = None
    q: Annotated[str | None, query_text("搜索内容")] = None
    """Part of an operator's name or of any text in `detail`, or what finds the player or club acted on."""
    action: Annotated[str | None, query_text("操作")] = None
    to: Annotated[int | None, _LAST_DAY] = None
    """The last day to list, in the site's time zone."""
    skip: Annotated[str | None, query_text("略过的操作")] = None
    """An action to leave out."""


class AuditLogEntry(Answer):
    id: int
    at: Time
    operator: str
    action: str
    target: str | None
    player_name: str | None
    club_name: str | None
    detail: dict[str, Any]
    """What was asked for. `unconfirmed` marks an action whose outcome is unknown."""


class AuditLogPage(Page):
    entries: list[AuditLogEntry]
