"""Room cards, by double entry. An account has two balances, its free and its held cards, and each row of the ledger
moves an amount from one balance to another."""

from collections.abc import Iterable, Mapping
from typing import Literal

from sqlalchemy import (
    Connection,
    bindparam,
    case,
    func,
    select,
    update,
)

from cluster import refusals
from cluster.store.db.database import inserting
from cluster.store.db.statements import Statement, one_of
from cluster.store.feed import events
from cluster.store.schema import accounts, deferred, ledger, rooms
from engine.game import Json
from engine.words import Refusal, Text

MOST_CARDS = 10**12

EntryKind = Literal["grant", "correct", "hold", "release", "charge", "give", "deposit"]

BALANCES: Mapping[EntryKind, tuple[str, str]] = {
    "grant": ("operator", "free:{account}"),
    "correct": ("free:{account}", "operator"),
    "hold": ("free:{account}", "held:{account}"),
    "release": ("held:{account}", "free:{account}"),
    "charge": ("held:{account}", "hosting"),
    "give": ("free:{account}", "funding"),
    "deposit": ("funding", "free:{account}"),
}
"""What each kind of entry debits and credits. A manager's `give` and a fund's `deposit` are always posted together."""

FUND_PREFIX = "club-"
"""How the id of a club's account starts."""

# What each kind does to the account's `cards` and `held`.
_SIGNS = {
    "grant": (1, 0),
    "correct": (-1, 0),
    "hold": (0, 1),
    "release": (0, -1),
    "charge": (-1, -1),
    "give": (-1, 0),
    "deposit": (1, 0),
}
_NEVER_OVERDRAW = ("release", "charge", "deposit")

_FREE = Statement(select(accounts.c.cards - accounts.c.held).where(accounts.c.id == bindparam("account")))
_ADD_UP = Statement(
    update(accounts)
    .where(accounts.c.id == bindparam("account"))
    .values(cards=accounts.c.cards + bindparam("more_cards"), held=accounts.c.held + bindparam("more_held"))
)
_LOCK = Statement(
    select(accounts.c.id).where(one_of(accounts.c.id, "ids")).order_by(accounts.c.id).with_for_update(key_share=True)
)


def open_account(db: Connection, account_id: str) -> None:
    inserting(accounts).send(db, id=account_id, cards=0, held=0)


def is_fund(account_id: str) -> bool:
    return account_id.startswith(FUND_PREFIX)


def lock_accounts(db: Connection, account_ids: Iterable[str]) -> None:
    """All at once and in one order, so that two shards cannot deadlock. SQLite has one writer anyway."""
    if db.dialect.name != "sqlite" and (ids := list(account_ids)):
        _LOCK.send(db, ids=ids)


def free_cards(db: Connection, account_id: str) -> int:
    free: int | None = _FREE.send(db, account=account_id).scalar()
    if free is None:
        raise refusals.no_such_account()
    return free


def holds_for(db: Connection, room_id: str) -> dict[str, int]:
    """The cards that are held for a room, by account."""
    held = func.sum(case((ledger.c.kind == "hold", ledger.c.amount), else_=-ledger.c.amount))
    by_account = select(ledger.c.account_id, held).where(ledger.c.room_id == room_id).group_by(ledger.c.account_id)
    return {account_id: int(amount) for account_id, amount in db.execute(by_account) if amount > 0}


def post(
    db: Connection,
    now: float,
    kind: EntryKind,
    account_id: str,
    amount: int,
    room_id: str | None = None,
    reason: str | None = None,
) -> None:
    if amount == 0:
        return
    debit, credit = (balance.format(account=account_id) for balance in BALANCES[kind])
    cards_sign, held_sign = _SIGNS[kind]
    if is_fund(account_id) and kind in _NEVER_OVERDRAW:
        inserting(deferred).send(db, account_id=account_id, cards=cards_sign * amount, held=held_sign * amount)
    else:
        add_to(db, account_id, cards_sign * amount, held_sign * amount)
    row = {"at": now, "kind": kind, "account_id": account_id, "debit": debit, "credit": credit, "amount": amount}
    inserting(ledger).send(db, **row, room_id=room_id, reason=reason)
    events.record_entry(db, now)


def add_to(db: Connection, account_id: str, cards: int, held: int) -> None:
    _ADD_UP.send(db, account=account_id, more_cards=cards, more_held=held)


def grant(db: Connection, now: float, account_id: str, amount: int, reason: str) -> int:
    """A negative amount is a correction, which cannot take held cards. Returns the account's cards."""
    lock_accounts(db, [account_id])
    owned = db.execute(select(accounts.c.cards, accounts.c.held).where(accounts.c.id == account_id)).first()
    if owned is None:
        raise refusals.no_such_player()
    cards: int = owned.cards + amount
    if cards < owned.held:
        free = owned.cards - owned.held
        raise Refusal("insufficient_cards", Text(f"只有 {free} 张可扣", f"Only {free} of the cards are free"))
    if cards > MOST_CARDS:
        raise Refusal("bad_request", Text("房卡数量超过上限", f"An account may own at most {MOST_CARDS} cards"))
    post(db, now, "grant" if amount > 0 else "correct", account_id, abs(amount), reason=reason)
    return cards


def statement(db: Connection, account_id: str, before: int | None, limit: int) -> list[Json]:
    """Newest first."""
    query = (
        select(ledger.c.id, ledger.c.at, ledger.c.kind, ledger.c.amount, ledger.c.reason)
        .add_columns(rooms.c.code.label("room"), ledger.c.room_id.label("match"))
        .select_from(ledger.outerjoin(rooms))
        .where(ledger.c.account_id == account_id)
    )
    if before is not None:
        query = query.where(ledger.c.id < before)
    return [dict(row) for row in db.execute(query.order_by(ledger.c.id.desc()).limit(limit)).mappings()]
