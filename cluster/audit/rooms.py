"""Each room, open or closed, against its seats, its ledger entries and its hands."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import orjson
from sqlalchemy import Connection, Row, Table, Text, cast, func, or_, select

from cluster.audit.cards import ROOM_KINDS
from cluster.recovery import DAMAGE
from cluster.store.rooms.rematches import REMATCHED_AFTER, SAME_TERMS
from cluster.store.schema import hands, ledger, rooms, seats
from engine.game import Json
from engine.registry import GAMES

AnyRow: TypeAlias = "Row[*tuple[Any, ...]]"
Rows = Sequence[AnyRow]

_ROOMS_A_PAGE = 200
_PLAIN = ("id", "code", "open_code", "game", "pay", "price", "payer_id", "hands_played", "closed_at", "reason")
# As text, so that one damaged value is one fault and not the end of the audit.
_AS_TEXT = [cast(rooms.c[name], Text).label(name) for name in ("options", "roster", "totals")]


def room_faults(db: Connection) -> Iterator[str]:
    listed = select(*rooms.c[_PLAIN], rooms.c.charged, rooms.c.history_pruned, *_AS_TEXT).order_by(rooms.c.id)
    page = db.execute(listed.limit(_ROOMS_A_PAGE)).all()
    while page:
        seated, entries, played = (_by_room(db, table, page) for table in (seats, ledger, hands))
        for room in page:
            for fault in _faults(room, seated[room.id], entries[room.id], played[room.id]):
                yield f"Room {room.code} (match {room.id}): {fault}"
        page = db.execute(listed.where(rooms.c.id > page[-1].id).limit(_ROOMS_A_PAGE)).all()
    for seat in db.execute(select(seats).select_from(seats.outerjoin(rooms)).where(rooms.c.id.is_(None))):
        yield f"Player {seat.player_id} sits in match {seat.room_id}, which does not exist"
    yield from _rematch_faults(db)


def _rematch_faults(db: Connection) -> Iterator[str]:
    earlier = rooms.alias("earlier")
    terms = [rooms.c[name].is_distinct_from(earlier.c[name]) for name in SAME_TERMS]
    listed = (
        select(rooms.c.code, rooms.c.id, rooms.c.rematch_of)
        .select_from(rooms.outerjoin(earlier, earlier.c.id == rooms.c.rematch_of))
        .where(rooms.c.rematch_of.is_not(None))
        .order_by(rooms.c.id)
    )
    ended_well = func.coalesce(earlier.c.reason, "").in_(REMATCHED_AFTER)
    for fault, where in (
        ("which was neither played out nor dissolved", ~ended_well),
        ("which had other terms", ended_well & or_(*terms)),
        ("in which its host did not play", ended_well & ~cast(earlier.c.roster, Text).contains(rooms.c.host_id)),
    ):
        for code, room_id, match_id in db.execute(listed.where(where)):
            yield f"Room {code} (match {room_id}): it follows match {match_id}, {fault}"


def _by_room(db: Connection, table: Table, page: Rows) -> defaultdict[str, list[AnyRow]]:
    found = defaultdict(list)
    for row in db.execute(select(table).where(table.c.room_id.in_([room.id for room in page]))):
        found[row.room_id].append(row)
    return found


def _faults(room: AnyRow, seated: Rows, entries: Rows, played: Rows) -> Iterator[str]:
    try:
        roster = orjson.loads(room.roster)
        yield from _seat_faults(room, roster, seated)
        yield from _card_faults(room, _shares(room, roster), entries)
        yield from _score_faults(room, played)
    except DAMAGE:
        yield "its row is damaged"


def _people(roster: list[Json | None]) -> dict[str, int]:
    return {seat["player"]: index for index, seat in enumerate(roster) if seat is not None and not seat["bot"]}


def _shares(room: AnyRow, roster: list[Json | None]) -> Counter[str]:
    """What each account owes if the room is charged. Worked out anew, and not by the code that charges."""
    if room.payer_id is not None:
        return Counter({room.payer_id: room.price})
    return Counter(dict.fromkeys(_people(roster), room.price // len(roster)))


def _seat_faults(room: AnyRow, roster: list[Json | None], seated: Rows) -> Iterator[str]:
    is_open = room.closed_at is None
    if room.open_code != (room.code if is_open else None):
        yield "it is open, but its code does not lead to it" if is_open else "it is closed, but keeps its code"
    people = _people(roster) if is_open else {}
    for seat in sorted(seated):
        if people.pop(seat.player_id, None) != seat.seat:
            why = "the roster says otherwise" if is_open else "the room is closed"
            yield f"player {seat.player_id} has seat {seat.seat}, but {why}"
    for player_id in people:
        yield f"player {player_id} is on the roster, but has no seat"


def _card_faults(room: AnyRow, shares: Counter[str], entries: Rows) -> Iterator[str]:
    is_open, held, charges = room.closed_at is None, Counter[str](), defaultdict(list)
    for entry in entries:
        if entry.kind in ROOM_KINDS:
            held[entry.account_id] += entry.amount if entry.kind == "hold" else -entry.amount
        if entry.kind == "charge":
            charges[entry.account_id].append(entry.amount)
    if (room.pay == "split") != (room.payer_id is None):
        yield f"its `pay` is {room.pay}, but it has {'no' if room.payer_id is None else 'a'} single payer"
    # Only an operator may waive the price.
    to_pay = not is_open and room.hands_played > 0 and (room.reason != "operator" or bool(room.charged))
    if bool(room.charged) != to_pay:
        yield f"it is marked as {'charged' if room.charged else 'free'}, and should not be"
    for account_id in sorted({*shares, *held}):
        share, paid = shares[account_id], charges[account_id]
        if is_open and held[account_id] != share:
            yield f"{held[account_id]} cards of account {account_id} are held, and the share is {share}"
        elif not is_open and held[account_id]:
            yield f"it is closed, but {held[account_id]} cards of account {account_id} are still held"
        if len(paid) > 1:
            yield f"account {account_id} was charged {len(paid)} times"
        if sum(paid) != (owed := share if to_pay else 0):
            yield f"account {account_id} was charged {sum(paid)} cards, and owed {owed}"


def _score_faults(room: AnyRow, played: Rows) -> Iterator[str]:
    totals = orjson.loads(room.totals)
    if sum(totals):
        yield f"its totals {totals} do not sum to zero"
    if room.history_pruned and room.closed_at is not None:
        return
    if (numbers := sorted(hand.number for hand in played)) != list(range(1, room.hands_played + 1)):
        yield f"it has played {room.hands_played} hands, but those stored are {numbers}"
        return
    if room.game not in GAMES:
        # The stake is the game's. If the room is open, the journal's audit names it as one that cannot be rebuilt.
        return
    stake, added = GAMES[room.game].stake(orjson.loads(room.options)), [0] * len(totals)
    for hand in sorted(played, key=lambda hand: hand.number):
        try:
            scores = orjson.loads(hand.record)["result"]["scores"]
            added = [total + score * stake for total, score in zip(added, scores, strict=True)]
        except DAMAGE:
            yield f"the record of hand {hand.number} is damaged"
            return
        if sum(scores):
            yield f"the scores {scores} of hand {hand.number} do not sum to zero"
    if added != totals:
        yield f"its totals are {totals}, but its hands add up to {added}"
