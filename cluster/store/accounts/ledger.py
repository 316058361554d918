"""Room cards, by double entry: each row moves an amount from its `debit` account to its `credit` account."""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, insert, select, update

from cluster import refusals
from cluster.store.schema import ledger, players, rooms
from engine.game import Json
from engine.words import Refusal, Text

MOST_CARDS = 10**12

ACCOUNTS = {
    "grant": ("operator", "free:{player}"),
    "correct": ("free:{player}", "operator"),
    "hold": ("free:{player}", "held:{player}"),
    "release": ("held:{player}", "free:{player}"),
    "charge": ("held:{player}", "hosting"),
}

# What each kind does to the player's `cards` and `held`.
_SIGNS = {"grant": (1, 0), "correct": (-1, 0), "hold": (0, 1), "release": (0, -1), "charge": (-1, -1)}

_POST = insert(ledger)
_ADD_UP = (
    update(players)
    .where(players.c.id == bindparam("player"))
    .values(cards=players.c.cards + bindparam("more_cards"), held=players.c.held + bindparam("more_held"))
)
_LOCK = (
    select(players.c.id)
    .where(players.c.id.in_(bindparam("ids", expanding=True)))
    .order_by(players.c.id)
    .with_for_update(key_share=True)
)


def lock_players(db: Connection, player_ids: Iterable[str]) -> None:
    """All at once and in one order, so that two shards cannot deadlock. SQLite has one writer anyway."""
    if db.dialect.name != "sqlite" and (ids := list(player_ids)):
        db.execute(_LOCK, {"ids": ids})


def post(
    db: Connection,
    now: float,
    kind: str,
    player_id: str,
    amount: int,
    room_id: str | None = None,
    reason: str | None = None,
) -> None:
    if amount == 0:
        return
    debit, credit = (account.format(player=player_id) for account in ACCOUNTS[kind])
    cards_sign, held_sign = _SIGNS[kind]
    db.execute(_ADD_UP, {"player": player_id, "more_cards": cards_sign * amount, "more_held": held_sign * amount})
    row = {"at": now, "kind": kind, "player_id": player_id, "debit": debit, "credit": credit, "amount": amount}
    db.execute(_POST, {**row, "room_id": room_id, "reason": reason})


def grant(db: Connection, now: float, player_id: str, amount: int, reason: str) -> int:
    """A negative amount is a correction, which cannot take held cards. Returns the player's cards."""
    lock_players(db, [player_id])
    owned = db.execute(select(players.c.cards, players.c.held).where(players.c.id == player_id)).first()
    if owned is None:
        raise refusals.no_such_player()
    cards: int = owned.cards + amount
    if cards < owned.held:
        free = owned.cards - owned.held
        raise Refusal("insufficient_cards", Text(f"只有 {free} 张可扣", f"Only {free} of the player's cards are free"))
    if cards > MOST_CARDS:
        raise Refusal("bad_request", Text("房卡数量超过上限", f"A player may own at most {MOST_CARDS} cards"))
    post(db, now, "grant" if amount > 0 else "correct", player_id, abs(amount), reason=reason)
    return cards


def statement(db: Connection, player_id: str, before: int | None, limit: int) -> list[Json]:
    """Newest first."""
    query = (
        select(ledger.c.id, ledger.c.at, ledger.c.kind, ledger.c.amount, ledger.c.reason)
        .add_columns(rooms.c.code.label("room"), ledger.c.room_id.label("match"))
        .select_from(ledger.outerjoin(rooms))
        .where(ledger.c.player_id == player_id)
    )
    if before is not None:
        query = query.where(ledger.c.id < before)
    return [dict(row) for row in db.execute(query.order_by(ledger.c.id.desc()).limit(limit)).mappings()]
