"""A club's fund: the one account that many shards use at once.

A shard that waited for the fund's row would hold up all of its rooms. So charges, releases and deposits, which cannot
overdraw it, leave the row alone and add one to `deferred`. Only a hold needs the lock, and a shard never waits for it.
Whoever gets the lock adds the deferred rows in.
"""

from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    bindparam,
    cast,
    delete,
    func,
    select,
)

from cluster.store.accounts import ledger
from cluster.store.db.statements import Statement
from cluster.store.schema import accounts, deferred
from engine.words import Refusal, Text


def _with_deferred(name: str) -> ColumnElement[int]:
    waiting = select(func.coalesce(func.sum(deferred.c[name]), 0)).where(deferred.c.account_id == accounts.c.id)
    return cast(accounts.c[name] + waiting.correlate(accounts).scalar_subquery(), BigInteger).label(name)


CARDS, HELD = _with_deferred("cards"), _with_deferred("held")
"""An account's true figures, for a query that selects from `accounts`."""

_BALANCE = select(CARDS, HELD).where(accounts.c.id == bindparam("fund"))
_TRY_LOCK = Statement(
    select(*accounts.c["cards", "held"])
    .where(accounts.c.id == bindparam("fund"))
    .with_for_update(key_share=True, skip_locked=True)
)
_DEFERRED = Statement(select(*deferred.c["id", "cards", "held"]).where(deferred.c.account_id == bindparam("fund")))
_DROP_DEFERRED = Statement(delete(deferred).where(deferred.c.id == bindparam("row")))


class Balance(NamedTuple):
    cards: int
    held: int

    @property
    def free(self) -> int:
        return self.cards - self.held


def fund_of(club_id: str) -> str:
    return ledger.FUND_PREFIX + club_id


def balance(db: Connection, fund_id: str) -> Balance:
    return Balance(*db.execute(_BALANCE, {"fund": fund_id}).one())


class Claim:
    """A try for a fund's lock, which is sent at once and read later."""

    def __init__(self, db: Connection, fund_id: str) -> None:
        self._db, self._fund_id = db, fund_id
        self._locked, self._deferred = _TRY_LOCK.send(db, fund=fund_id), _DEFERRED.send(db, fund=fund_id)

    def settle(self) -> int | None:
        """Call it once. None if another transaction has the fund. Else its free cards, and its row is up to date."""
        if (row := self._locked.first()) is None:
            return None
        cards, held = sum(each.cards for each in self._deferred), sum(each.held for each in self._deferred)
        if self._deferred.all():
            _DROP_DEFERRED.send_each(self._db, [{"row": each.id} for each in self._deferred])
            ledger.add_to(self._db, self._fund_id, cards, held)
        return Balance(row.cards + cards, row.held + held).free


def try_lock(db: Connection, fund_id: str) -> bool:
    """False if another transaction has the fund. With the lock, the row in `accounts` is up to date."""
    return Claim(db, fund_id).settle() is not None


def grant(db: Connection, now: float, fund_id: str, amount: int, reason: str) -> int:
    """The operator's grant or correction. It waits for the lock, so it is not for a shard."""
    ledger.lock_accounts(db, [fund_id])
    Claim(db, fund_id).settle()
    return ledger.grant(db, now, fund_id, amount, reason)


def deposit(db: Connection, now: float, player_id: str, fund_id: str, amount: int) -> int:
    """Each entry's reason is the other account. Returns the fund's cards."""
    ledger.lock_accounts(db, [player_id])
    if amount > (free := ledger.free_cards(db, player_id)):
        text = Text(f"你只有 {free} 张可用的房卡", f"You have only {free} free cards")
        raise Refusal("insufficient_cards", text, price=amount, balance=free)
    if (cards := balance(db, fund_id).cards + amount) > ledger.MOST_CARDS:
        raise Refusal("bad_request", Text("房卡数量超过上限", f"A fund may own at most {ledger.MOST_CARDS} cards"))
    ledger.post(db, now, "give", player_id, amount, reason=fund_id)
    ledger.post(db, now, "deposit", fund_id, amount, reason=player_id)
    return cards
