"""The ledger against itself and against each player's balance."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, Text, and_, case, func, literal, not_, or_, select

from cluster.store.accounts.ledger import ACCOUNTS
from cluster.store.schema import ledger, players, rooms

ROOM_KINDS = ("hold", "release", "charge")


def ledger_faults(db: Connection) -> Iterator[str]:
    yield from _malformed_entries(db)
    yield from _strays(db)
    yield from _balances(db)


def _account(pattern: str) -> ColumnElement[str]:
    prefix, of_player, _ = pattern.partition("{player}")
    return literal(prefix, Text) + ledger.c.player_id if of_player else literal(prefix, Text)


def _malformed_entries(db: Connection) -> Iterator[str]:
    """If every entry moves cards between the two accounts of its kind, all accounts together sum to zero."""
    right_accounts = [
        and_(ledger.c.kind == kind, ledger.c.debit == _account(debit), ledger.c.credit == _account(credit))
        for kind, (debit, credit) in ACCOUNTS.items()
    ]
    wrong = select(ledger).where(or_(not_(or_(*right_accounts)), ledger.c.amount <= 0))
    for entry in db.execute(wrong.order_by(ledger.c.id)):
        yield (
            f"Ledger entry {entry.id} does not balance: a {entry.kind} of player {entry.player_id} "
            f"cannot move {entry.amount} from {entry.debit} to {entry.credit}"
        )


def _strays(db: Connection) -> Iterator[str]:
    no_player = select(ledger).select_from(ledger.outerjoin(players)).where(players.c.id.is_(None))
    for entry in db.execute(no_player.order_by(ledger.c.id)):
        yield f"Ledger entry {entry.id} is for player {entry.player_id}, who does not exist"
    no_room = select(ledger).select_from(ledger.outerjoin(rooms)).where(rooms.c.id.is_(None))
    for entry in db.execute(no_room.where(ledger.c.kind.in_(ROOM_KINDS)).order_by(ledger.c.id)):
        yield f"Ledger entry {entry.id} is a {entry.kind} of {entry.amount} for a room that does not exist"


def _balance(pattern: str) -> ColumnElement[int]:
    account, amount = _account(pattern), ledger.c.amount
    return func.sum(case((ledger.c.credit == account, amount), (ledger.c.debit == account, -amount), else_=0))


def _balances(db: Connection) -> Iterator[str]:
    sums = (
        select(ledger.c.player_id, _balance("free:{player}").label("free"), _balance("held:{player}").label("held"))
        .group_by(ledger.c.player_id)
        .subquery()
    )
    free, held = func.coalesce(sums.c.free, 0), func.coalesce(sums.c.held, 0)
    wrong = (
        select(players.c.id, players.c.cards, players.c.held, free, held)
        .select_from(players.outerjoin(sums, sums.c.player_id == players.c.id))
        .where(or_(players.c.cards != free + held, players.c.held != held, free < 0, held < 0))
    )
    for player_id, cards, listed_held, ledger_free, ledger_held in db.execute(wrong.order_by(players.c.id)):
        if (cards, listed_held) != (ledger_free + ledger_held, ledger_held):
            yield (
                f"Player {player_id} has {cards} cards with {listed_held} held, "
                f"but the ledger gives {ledger_free + ledger_held} with {ledger_held} held"
            )
        else:
            yield f"Player {player_id} is overdrawn: {cards} cards with {listed_held} held"
