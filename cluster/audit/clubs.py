"""Each club against its members, its fund, its tables and its reports. Also the limits on clubs and hosts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import orjson
from sqlalchemy import Column, ColumnElement, Connection, Text, and_, cast, func, or_, select

from cluster.recovery import DAMAGE
from cluster.store.clubs.access import MEMBERS
from cluster.store.clubs.refusals import MOST_CLUBS, MOST_MEMBERS, MOST_PRESETS
from cluster.store.rooms.hosting import MOST_ROOMS_FOR_OTHERS
from cluster.store.schema import club_members, club_presets, club_results, clubs, ledger, rooms, seats

_ROOMS_A_PAGE = 500


def club_faults(db: Connection) -> Iterator[str]:
    yield from _owner_faults(db)
    yield from _broken_limits(db)
    yield from _fund_faults(db)
    yield from _table_faults(db)
    yield from _result_faults(db)


def _owner_faults(db: Connection) -> Iterator[str]:
    owners = defaultdict(list)
    for row in db.execute(select(club_members).where(club_members.c.role == "owner")):
        owners[row.club_id].append(row.player_id)
    for club in db.execute(select(clubs).where(clubs.c.closed_at.is_(None)).order_by(clubs.c.id)):
        if owners[club.id] != [club.owner_id]:
            yield f"Club {club.id}: its owner is {club.owner_id}, but its members' roles name {sorted(owners[club.id])}"


def _broken_limits(db: Connection) -> Iterator[str]:
    for_others = and_(~rooms.c.host_sits, rooms.c.closed_at.is_(None))
    limits: list[tuple[str, Column[Any], ColumnElement[bool], int]] = [
        ("Club {} has {} members", club_members.c.club_id, club_members.c.role.in_(MEMBERS), MOST_MEMBERS),
        ("Club {} has {} presets", club_presets.c.club_id, ~club_presets.c.removed, MOST_PRESETS),
        ("Player {} is in {} clubs", club_members.c.player_id, club_members.c.role != "blocked", MOST_CLUBS),
        ("Player {} has {} rooms open for others", rooms.c.host_id, for_others, MOST_ROOMS_FOR_OTHERS),
    ]
    for fault, key, counted, most in limits:
        for row in db.execute(select(key, func.count()).where(counted).group_by(key).having(func.count() > most)):
            yield f"{fault.format(*row)}, and the limit is {most}"


def _fund_faults(db: Connection) -> Iterator[str]:
    """Cards go from a player into a fund, and leave it only for its own tables or by the operator's correction."""
    moved, funds = Counter[tuple[str, str]](), set(db.scalars(select(clubs.c.fund_id)))
    for entry in db.execute(select(ledger).where(ledger.c.kind.in_(["give", "deposit"])).order_by(ledger.c.id)):
        is_given = entry.kind == "give"
        player_id, fund_id = (entry.account_id, entry.reason) if is_given else (entry.reason, entry.account_id)
        moved[player_id, fund_id] += entry.amount if is_given else -entry.amount
        if player_id in funds or fund_id not in funds:
            yield f"Ledger entry {entry.id} moves cards from {player_id} to {fund_id}, and not from a player to a fund"
    for (player_id, fund_id), difference in moved.items():
        if difference:
            yield f"What player {player_id} gave and what fund {fund_id} received differ by {abs(difference)} cards"


def _table_faults(db: Connection) -> Iterator[str]:
    payer = clubs.alias("payer")
    joined = rooms.outerjoin(payer, payer.c.fund_id == rooms.c.payer_id).outerjoin(
        club_presets, club_presets.c.id == rooms.c.preset_id
    )
    listed = select(rooms.c.code, rooms.c.id).select_from(joined).order_by(rooms.c.id)
    terms = ("club_id", "game", "hands", "hints", "spectators", "auto_play_s")
    in_a_club, is_empty = rooms.c.club_id.is_not(None), ~select(seats).where(seats.c.room_id == rooms.c.id).exists()
    for fault, where in (
        ("its club and the fund that pays for it differ", rooms.c.club_id.is_distinct_from(payer.c.id)),
        (
            "its terms are not its preset's",
            in_a_club & or_(*(rooms.c[each].is_distinct_from(club_presets.c[each]) for each in terms)),
        ),
        ("it is a club's table, and is open with nobody at it", in_a_club & rooms.c.closed_at.is_(None) & is_empty),
    ):
        for code, room_id in db.execute(listed.where(where)):
            yield f"Room {code} (match {room_id}): {fault}"


def _result_faults(db: Connection) -> Iterator[str]:
    as_text = [cast(rooms.c[name], Text).label(name) for name in ("roster", "totals")]
    listed = select(*rooms.c["id", "code", "club_id", "closed_at", "hands_played", "history_pruned"], *as_text)
    listed, last_id = listed.where(rooms.c.club_id.is_not(None)).order_by(rooms.c.id).limit(_ROOMS_A_PAGE), ""
    while page := db.execute(listed.where(rooms.c.id > last_id)).all():
        stored, last_id = defaultdict(set), page[-1].id
        for row in db.execute(select(club_results).where(club_results.c.room_id.in_([room.id for room in page]))):
            stored[row.room_id].add((row.club_id, row.closed_at, row.player_id, row.score, row.top))
        for room in page:
            try:
                differs = stored[room.id] != _due_results(room)
            except DAMAGE:
                # The audit of rooms reports the damaged row.
                continue
            if differs:
                yield f"Room {room.code} (match {room.id}): its club's report does not have its totals"


def _due_results(room: Any) -> set[tuple[object, ...]]:
    """Worked out anew, and not by the code that writes them."""
    if room.closed_at is None or room.history_pruned or not room.hands_played:
        return set()
    totals = orjson.loads(room.totals)
    return {
        (room.club_id, room.closed_at, seat["player"], total, int(total > 0 and total == max(totals)))
        for seat, total in zip(orjson.loads(room.roster), totals, strict=True)
    }
