"""The reason that an operator gives for an action, and the audit log that keeps it."""

from dataclasses import replace
from typing import Annotated, Any

from gateway.http.models.answers import Answer, Time
from gateway.http.models.common import Page, PageQuery
from gateway.http.models.inputs import Input, line, query_text

_REASON = line("原因", 200)

Reason = Annotated[str, _REASON]
OptionalReason = Annotated[str | None, replace(_REASON, is_blank=lambda value: value == "")]


class ActionReason(Input):
    reason: OptionalReason = None


class AuditLogQuery(PageQuery):
    target: Annotated[str | None, query_text("操作对象")] = None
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
