"""Players and balances from another system, many in one transaction.

The ledger is the only record of what has been imported: an account that has a grant with `REASON` gets no second one.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import orjson
from sqlalchemy import ARRAY, Connection, Table, Text, any_, bindparam, case, func, insert, select, update

from cluster.store import schema
from cluster.store.accounts import ledger
from cluster.store.feed.events import EventKind
from cluster.store.schema import accounts, events, operator_log, players
from engine.game import Json

REASON = "imported"

_LOCK = 0x696D706F
_entries = schema.ledger
# As a WHERE clause, the kind could lead the planner to the index of all grants.
_IMPORTED_CARDS = select(
    func.sum(case(((_entries.c.kind == "grant") & (_entries.c.reason == REASON), _entries.c.amount), else_=0))
).where(_entries.c.account_id == players.c.id)
_KNOWN = select(
    players.c.external_id,
    players.c.id,
    select(accounts.c.cards).where(accounts.c.id == players.c.id).scalar_subquery().label("cards"),
    _IMPORTED_CARDS.scalar_subquery().label("imported"),
)
_KNOWN_IN = {
    "sqlite": _KNOWN.where(players.c.external_id.in_(bindparam("ids", expanding=True))),
    "postgresql": _KNOWN.where(players.c.external_id == any_(bindparam("ids", type_=ARRAY(Text)))),
}


class Arrival(NamedTuple):
    external_id: str
    cards: int
    new_id: str
    name: str
    """This and `new_id` are used only if the player is new."""
    exported_id: str = ""
    """The player's id in the store that the row was exported from."""


class Outcome(NamedTuple):
    kind: Literal["added", "credited", "unchanged", "differs", "overflows"]
    player_id: str
    imported: int = 0
    """The cards that an earlier import booked."""

    @property
    def writes(self) -> bool:
        return self.kind in ("added", "credited")


def foresee(db: Connection, arrivals: Sequence[Arrival]) -> list[Outcome]:
    """What `book` would do."""
    if db.dialect.name == "postgresql":
        # The tables outgrow their statistics, and a plan made while they were small would read them whole.
        db.exec_driver_sql("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
    found = db.execute(_KNOWN_IN[db.dialect.name], {"ids": [each.external_id for each in arrivals]})
    known = {row.external_id: row for row in found}

    def outcome(arrival: Arrival) -> Outcome:
        if (player := known.get(arrival.external_id)) is None:
            return Outcome("added", arrival.new_id)
        imported = int(player.imported or 0)
        # This store's own export shows cards that are here already.
        if arrival.cards == imported or arrival.exported_id == player.id:
            return Outcome("unchanged", player.id)
        if imported:
            return Outcome("differs", player.id, imported)
        return Outcome("overflows" if player.cards + arrival.cards > ledger.MOST_CARDS else "credited", player.id)

    return [outcome(arrival) for arrival in arrivals]


def book(db: Connection, now: float, arrivals: Sequence[Arrival]) -> list[Outcome]:
    """The external ids must differ. If one signs in for the first time meanwhile, a key refuses this: try again."""
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_advisory_xact_lock(_LOCK)))
    outcomes = foresee(db, arrivals)
    if credited := [outcome.player_id for outcome in outcomes if outcome.kind == "credited"]:
        ledger.lock_accounts(db, credited)
        # One of them may have been erased before the lock was had.
        outcomes = foresee(db, arrivals)
    pairs = list(zip(arrivals, outcomes, strict=True))
    _add_players(db, now, [arrival for arrival, outcome in pairs if outcome.kind == "added"])
    for arrival, outcome in pairs:
        if outcome.kind == "credited":
            ledger.add_to(db, outcome.player_id, arrival.cards, 0)
    grants = {outcome.player_id: arrival.cards for arrival, outcome in pairs if outcome.writes and arrival.cards}
    _post_grants(db, now, grants)
    return outcomes


def open_log(db: Connection, now: float, operator: str, detail: Json) -> int:
    """The import's one row in the audit log."""
    row = {"at": now, "operator": operator, "action": "import_players", "target": None, "detail": detail}
    log_id: int = db.execute(insert(operator_log).returning(operator_log.c.id), row).scalar_one()
    return log_id


def update_log(db: Connection, log_id: int, detail: Json) -> None:
    db.execute(update(operator_log).where(operator_log.c.id == log_id).values(detail=detail))


def _add_players(db: Connection, now: float, new: Sequence[Arrival]) -> None:
    _insert(db, accounts, [{"id": each.new_id, "cards": each.cards, "held": 0} for each in new])
    same = {"banned": False, "created_at": now}
    rows = [{"id": each.new_id, "name": each.name, "external_id": each.external_id, **same} for each in new]
    _insert(db, players, rows)
    _record(db, now, "player_added", [each.new_id for each in new])


def _post_grants(db: Connection, now: float, amounts: dict[str, int]) -> None:
    """The rows of `ledger.post`, whose three statements for each entry would hold up the tables."""
    debit, credit = ledger.BALANCES["grant"]
    same = {"at": now, "kind": "grant", "debit": debit, "reason": REASON}
    rows = [
        {"account_id": account_id, "credit": credit.format(account=account_id), "amount": amount, **same}
        for account_id, amount in amounts.items()
    ]
    _record(db, now, "cards_moved", sorted(_insert(db, _entries, rows, returns_ids=True)))


def _record(db: Connection, now: float, kind: EventKind, about: Sequence[str | int]) -> None:
    _insert(db, events, [{"at": now, "kind": kind, "about": str(each)} for each in about])


def _insert(db: Connection, table: Table, rows: Sequence[Json], returns_ids: bool = False) -> Sequence[int]:
    if not rows:
        return []
    if db.dialect.name == "sqlite":
        result = db.execute(insert(table).returning(table.c.id) if returns_ids else insert(table), rows)
    else:
        # One parameter for all the rows costs a fraction of a statement for each.
        columns = ", ".join(rows[0])
        given = f"SELECT {columns} FROM json_populate_recordset(NULL::{table.name}, %s::json)"
        sql = f"INSERT INTO {table.name} ({columns}) {given}{' RETURNING id' * returns_ids}"
        result = db.exec_driver_sql(sql, (orjson.dumps(rows).decode(),))
    return result.scalars().all() if returns_ids else []
