"""The audit log of what operators did."""

from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from cluster.store import schema
from cluster.store.db import idempotency
from cluster.store.db.database import inserting
from cluster.store.db.idempotency import RequestKey
from cluster.store.schema import clubs, operator_log, players
from cluster.store.search.finding import find
from cluster.store.search.lists import CLUB_ACTIONS, LOG, PLAYER_ACTIONS, TOKEN_ACTIONS, Cursor
from cluster.store.search.matching import contains, is_club, is_player, json_contains
from cluster.store.search.pages import Page
from cluster.store.search.plans import by_indexes_only, unindexable
from engine.game import Json

_RECORD = insert(operator_log)
_ABOUT_PLAYER = (players.c.id == operator_log.c.target) & operator_log.c.action.in_(PLAYER_ACTIONS)
_ABOUT_CLUB = (clubs.c.id == operator_log.c.target) & operator_log.c.action.in_(CLUB_ACTIONS)
_LISTED = (
    select(*operator_log.c["id", "at", "operator", "action", "target", "detail"])
    .add_columns(players.c.name.label("player_name"), clubs.c.name.label("club_name"))
    .select_from(operator_log.outerjoin(players, _ABOUT_PLAYER).outerjoin(clubs, _ABOUT_CLUB))
)
_DAY_S = 86400
_RARE_ENTRIES = 3000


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
    inserting(operator_log).send(db, **entry._asdict())


def record_once(db: Connection, entry: AuditEntry, request: RequestKey) -> None:
    """For a shard, in the transaction of the action's effect."""
    idempotency.remember(db, entry.at, request, {})
    record(db, entry)


def claim(db: Connection, entry: AuditEntry, request: RequestKey, for_s: float) -> Json | None:
    """Log an action whose effect is outside the store, before it is tried. None while another try is under way.

    Otherwise the claim, which has `answer` if the action is done, and else must be given to `settle` or `withdraw`.
    """
    keys = schema.idempotency
    if idempotency.remember(db, entry.at, request, None).first():
        unsettled = entry._replace(detail={**entry.detail, "unconfirmed": True})
        row_id = db.scalar(_RECORD.returning(operator_log.c.id), unsettled._asdict())
    else:
        db.execute(select(keys.c.key).where(keys.c.key == request.key).with_for_update())
        if (earlier := idempotency.recall(db, request)) is None or "answer" in earlier:
            return earlier
        # A claim that ends much later than any could was made before the clock stepped back.
        if entry.at < earlier["until"] < entry.at + 2 * for_s:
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
    by_indexes_only(db)
    log, conditions = operator_log.c, []
    if search.target is not None:
        conditions.append(log.target == search.target)
    if search.action is not None:
        conditions.append(unindexable(log.action == search.action) if search.target else log.action == search.action)
    if search.skip is not None:
        conditions.append(log.action != search.skip)
    if search.until is not None:
        conditions.append(unindexable(log.at < search.until))
        after_last = _last_before(db, search.until) + 1
        before = min(before or after_last, after_last)
    page = Page(LOG, conditions, None if before is None else Cursor(before, ""), limit)
    if (words := search.words) is None:
        return page.rows(db, _LISTED, page.ids(db))
    ids = find(db, page, words, _has_words(db, words), narrow=search.target is not None or _is_rare(db, search.action))
    exactly = Page(LOG, [unindexable(*conditions)], page.before, limit)
    return page.rows(db, _LISTED, ids + exactly.ids(db, log.target == words) + exactly.ids(db, log.action == words))


def _is_rare(db: Connection, action: str | None) -> bool:
    later = select(operator_log.c.id).where(operator_log.c.action == action).offset(_RARE_ENTRIES).limit(1)
    return action is not None and db.scalar(later) is None


def _last_before(db: Connection, until: float) -> int:
    """Entries' times follow their ids only as far as the gateways' clocks agree, so a whole day is looked at."""
    at = operator_log.c.at
    latest = db.scalar(select(func.max(at)).where(at < until)) or 0
    return db.scalar(select(func.max(operator_log.c.id + 0)).where(at.between(latest - _DAY_S, latest))) or 0


def _has_words(db: Connection, words: str) -> ColumnElement[bool]:
    log = operator_log.c
    return or_(
        # Part of an id would match by chance, but a token's name is a target too.
        log.action.in_(TOKEN_ACTIONS) & contains(db, log.target, words),
        select(is_player(db, words)).where(_ABOUT_PLAYER).correlate(operator_log).scalar_subquery(),
        select(is_club(db, words)).where(_ABOUT_CLUB).correlate(operator_log).scalar_subquery(),
        contains(db, log.operator, words),
        json_contains(db, log.detail, words),
    )
