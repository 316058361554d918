"""The ledger against itself and against each account's balance."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, Text, and_, case, func, literal, not_, or_, select

from cluster.store.accounts import funds
from cluster.store.accounts.ledger import BALANCES
from cluster.store.schema import accounts, ledger, rooms

ROOM_KINDS = ("hold", "release", "charge")


def ledger_faults(db: Connection) -> Iterator[str]:
    yield from _malformed_entries(db)
    yield from _strays(db)
    yield from _balances(db)


def _balance_name(pattern: str) -> ColumnElement[str]:
    prefix, of_account, _ = pattern.partition("{account}")
    return literal(prefix, Text) + ledger.c.account_id if of_account else literal(prefix, Text)


def _malformed_entries(db: Connection) -> Iterator[str]:
    """If every entry moves cards between the two balances of its kind, all balances together sum to zero."""
    right_accounts = [
        and_(ledger.c.kind == kind, ledger.c.debit == _balance_name(debit), ledger.c.credit == _balance_name(credit))
        for kind, (debit, credit) in BALANCES.items()
    ]
    wrong = select(ledger).where(or_(not_(or_(*right_accounts)), ledger.c.amount <= 0))
    for entry in db.execute(wrong.order_by(ledger.c.id)):
        yield (
            f"Ledger entry {entry.id} does not balance: a {entry.kind} of account {entry.account_id} "
            f"cannot move {entry.amount} from {entry.debit} to {entry.credit}"
        )


def _strays(db: Connection) -> Iterator[str]:
    no_account = select(ledger).select_from(ledger.outerjoin(accounts)).where(accounts.c.id.is_(None))
    for entry in db.execute(no_account.order_by(ledger.c.id)):
        yield f"Ledger entry {entry.id} is for account {entry.account_id}, which does not exist"
    no_room = select(ledger).select_from(ledger.outerjoin(rooms)).where(rooms.c.id.is_(None))
    for entry in db.execute(no_room.where(ledger.c.kind.in_(ROOM_KINDS)).order_by(ledger.c.id)):
        yield f"Ledger entry {entry.id} is a {entry.kind} of {entry.amount} for a room that does not exist"


def _balance(pattern: str) -> ColumnElement[int]:
    account, amount = _balance_name(pattern), ledger.c.amount
    return func.sum(case((ledger.c.credit == account, amount), (ledger.c.debit == account, -amount), else_=0))


def _balances(db: Connection) -> Iterator[str]:
    sums = (
        select(ledger.c.account_id, _balance("free:{account}").label("free"), _balance("held:{account}").label("held"))
        .group_by(ledger.c.account_id)
        .subquery()
    )
    free, held = func.coalesce(sums.c.free, 0), func.coalesce(sums.c.held, 0)
    wrong = (
        select(accounts.c.id, funds.CARDS, funds.HELD, free, held)
        .select_from(accounts.outerjoin(sums, sums.c.account_id == accounts.c.id))
        .where(or_(free + held != funds.CARDS, held != funds.HELD, free < 0, held < 0))
    )
    for account_id, cards, listed_held, ledger_free, ledger_held in db.execute(wrong.order_by(accounts.c.id)):
        if (cards, listed_held) != (ledger_free + ledger_held, ledger_held):
            yield (
                f"Account {account_id} has {cards} cards with {listed_held} held, "
                f"but the ledger gives {ledger_free + ledger_held} with {ledger_held} held"
            )
        else:
            yield f"Account {account_id} is overdrawn: {cards} cards with {listed_held} held"
