"""The audit log of what operators did."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, or_, select, update

from cluster.store import schema
from cluster.store.db import idempotency
from cluster.store.db.idempotency import RequestKey
from cluster.store.operators.directory import is_club, is_player
from cluster.store.operators.matching import contains, json_contains
from cluster.store.schema import clubs, operator_log, players
from engine.game import Json

_RECORD = insert(operator_log)
_PLAYER_ACTIONS = (
    *("add_player", "grant_cards", "correct_cards", "ban", "unban", "revoke_player_tokens", "sign_in_link"),
    *("attach_external_id", "rename", "mute", "unmute", "resolve_report", "export_player", "erase", "erase_self"),
)
_CLUB_ACTIONS = ("grant_fund", "correct_fund", "suspend_club", "reinstate_club")
_TOKEN_ACTIONS = ("add_token", "revoke_token")


class AuditEntry(NamedTuple):
    """A row of the audit log. It holds no secret."""

    at: float
    operator: str
    action: str
    target: str | None
    detail: Json


class LogSearch(NamedTuple):
    target: str | None = None
    words: str | None = None
    """Part of the operator's name or of any text in the details, or what finds the player or club acted on."""
    action: str | None = None
    skip: str | None = None
    """An action to leave out."""
    until: float | None = None


def record(db: Connection, entry: AuditEntry) -> None:
    db.execute(_RECORD, entry._asdict())


def record_once(db: Connection, entry: AuditEntry, request: RequestKey) -> None:
    """For a shard, in the transaction of the action's effect."""
    idempotency.remember(db, entry.at, request, {})
    record(db, entry)


def claim(db: Connection, entry: AuditEntry, request: RequestKey, for_s: float) -> Json | None:
    """Log an action whose effect is outside the store, before it is tried. None while another try is under way.

    Otherwise the claim, which has `answer` if the action is done, and else must be given to `settle` or `withdraw`.
    """
    keys = schema.idempotency
    if idempotency.remember(db, entry.at, request, None):
        unsettled = entry._replace(detail={**entry.detail, "unconfirmed": True})
        row_id = db.scalar(_RECORD.returning(operator_log.c.id), unsettled._asdict())
    else:
        db.execute(select(keys.c.key).where(keys.c.key == request.key).with_for_update())
        if (earlier := idempotency.recall(db, request)) is None or "answer" in earlier:
            return earlier
        if earlier["until"] > entry.at:
            return None
        row_id = earlier["row"]
    claimed = {"row": row_id, "until": entry.at + for_s}
    db.execute(update(keys).where(keys.c.key == request.key).values(answer=claimed))
    return claimed


def settle(db: Connection, entry: AuditEntry, request: RequestKey, claimed: Json, answer: Json | None) -> None:
    """Without an answer the outcome is unknown: the row stays unconfirmed, and a repeat may try again."""
    keys = schema.idempotency
    outcome = {**claimed, "until": 0} if answer is None else {"answer": answer}
    db.execute(update(keys).where(keys.c.key == request.key).values(answer=outcome))
    if answer is not None:
        db.execute(update(operator_log).where(operator_log.c.id == claimed["row"]).values(detail=entry.detail))


def withdraw(db: Connection, request: RequestKey, claimed: Json) -> None:
    """The action was refused, so nothing has happened."""
    db.execute(delete(schema.idempotency).where(schema.idempotency.c.key == request.key))
    db.execute(delete(operator_log).where(operator_log.c.id == claimed["row"]))


def read_log(db: Connection, search: LogSearch, before: int | None, limit: int) -> list[Json]:
    """Newest first, with the name of each player or club acted on."""
    about_player = (players.c.id == operator_log.c.target) & operator_log.c.action.in_(_PLAYER_ACTIONS)
    about_club = (clubs.c.id == operator_log.c.target) & operator_log.c.action.in_(_CLUB_ACTIONS)
    query = select(operator_log, players.c.name.label("player_name"), clubs.c.name.label("club_name")).select_from(
        operator_log.outerjoin(players, about_player).outerjoin(clubs, about_club)
    )
    if search.target is not None:
        query = query.where(operator_log.c.target == search.target)
    if search.action is not None:
        query = query.where(operator_log.c.action == search.action)
    if search.skip is not None:
        query = query.where(operator_log.c.action != search.skip)
    if search.until is not None:
        query = query.where(operator_log.c.at < search.until)
    if (words := search.words) is not None:
        # Part of an id would match by chance, but a token's name is a target too.
        named = operator_log.c.action.in_(_TOKEN_ACTIONS) & contains(db, operator_log.c.target, words)
        exact = operator_log.c.target == words, operator_log.c.action == words
        written = contains(db, operator_log.c.operator, words), json_contains(db, operator_log.c.detail, words)
        query = query.where(or_(*exact, named, is_player(db, words), is_club(db, words), *written))
    if before is not None:
        query = query.where(operator_log.c.id < before)
    return [dict(row) for row in db.execute(query.order_by(operator_log.c.id.desc()).limit(limit)).mappings()]
