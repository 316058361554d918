"""Creating and joining: the two commands that the store may refuse. Every check comes before the first write."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from sqlalchemy import Connection, Row, bindparam, insert, select

from cluster import refusals
from cluster.store.accounts import ledger
from cluster.store.clubs import tables
from cluster.store.clubs.tables import NewTable
from cluster.store.db import idempotency
from cluster.store.db.database import insert_if_new
from cluster.store.db.idempotency import RequestKey
from cluster.store.rooms import hosting, journal, rematches
from cluster.store.rooms.listing import room_columns, seat_columns, update_rooms
from cluster.store.schema import accounts, connections, players, rooms, seat_exits, seats, snapshots
from engine.game import Game, Json
from engine.room import lobby, machine
from engine.room.commands import Join
from engine.room.effects import Effects
from engine.room.refusals import insufficient_cards, refusal
from engine.room.snapshot import load_room, save_room
from engine.room.state import Room
from engine.words import Refusal

_Applicant: TypeAlias = "Row[*tuple[Any, ...]]"

_LISTED_TERMS = (
    *("id", "game", "options", "hands", "pay", "hints", "rematch_of", "created_at"),
    *("spectators", "auto_play_s", "host_sits"),
)
_APPLICANT = (
    select(players.c.id, players.c.name, (accounts.c.cards - accounts.c.held).label("free_cards"))
    .add_columns(connections.c.gateway_id, seat_exits.c.command_ids, seats.c.room_id, seats.c.seat)
    .select_from(players.join(accounts).outerjoin(connections).outerjoin(seat_exits).outerjoin(seats))
    .where(players.c.id == bindparam("player"), players.c.erased_at.is_(None))
)


@dataclass(frozen=True)
class Admission:
    room_id: str
    player_id: str
    """The host who creates the room, or the player who joins it."""
    request: RequestKey
    now: float
    game: Game | None = None
    """None if the room to join is gone."""
    state: bytes = b""
    """The snapshot of a new room, or of the open one as it stands."""
    codes: tuple[str, ...] = ()
    """Only to create: codes to try until one is free."""
    payer: str | None = None
    """Only to create: the account that pays the whole price."""
    sits: bool = True
    bots: tuple[int, ...] = ()
    """Only to create: the seats that get a bot, once the host has sat down."""
    table: NewTable | None = None
    """Only to create a club's table."""
    network: str | None = None
    """A keyed hash of the player's address."""

    @property
    def account_ids(self) -> list[str]:
        """Those that must be locked first. The player's lock also puts repeats of one key in a row."""
        return [self.player_id] if self.payer is None else [self.player_id, self.payer]


@dataclass(frozen=True)
class Outcome:
    answer: Json
    change: tuple[Room, Effects] | None = None
    """None for a repeat."""


def admit(db: Connection, shard_id: int, batch: int, admission: Admission) -> Outcome:
    """Raises `Refusal`."""
    if (answer := idempotency.recall(db, admission.request)) is not None:
        return Outcome(answer)
    applicant = db.execute(_APPLICANT, {"player": admission.player_id}).first()
    if applicant is None:
        raise refusals.no_such_player()
    if applicant.room_id == admission.room_id and not admission.codes:
        code = db.scalar(select(rooms.c.code).where(rooms.c.id == admission.room_id))
        return Outcome(_remembered(db, admission, code, applicant.seat))
    if (game := admission.game) is None:
        raise refusals.no_such_room()
    room = load_room(admission.state, {game.id: game})
    if admission.codes:
        _must_be_the_only_successor(db, room)
    if applicant.room_id is not None and admission.sits:
        raise refusal("already_seated")
    held_before = {} if admission.codes else dict(room.holds)
    if admission.codes:
        _check_opening(db, admission, room, applicant)
    elif room.terms.club is not None:
        tables.check_joining(db, room.terms.club, admission.room_id, admission.player_id, admission.network)
    effects = (
        machine.apply(room, admission.now, None, _join_of(applicant)) if admission.sits else Effects([], listed=True)
    )
    index = room.seat_of(admission.player_id)
    for bot_seat in admission.bots:
        lobby.seat_bot(room, bot_seat)

    if admission.codes:
        _insert_room(db, shard_id, batch, room, admission)
    else:
        update_rooms(db, [(admission.room_id, room_columns(room))])
        journal.save_snapshots(db, batch, {admission.room_id: save_room(room)})
    if index is not None:
        seat_row = {"player_id": admission.player_id, "room_id": admission.room_id, "seat": index}
        network = None if room.terms.club is None else admission.network
        db.execute(insert(seats), {**seat_row, **seat_columns(room, index), "network": network})
    for account_id, amount in room.holds.items():
        ledger.post(db, admission.now, "hold", account_id, amount - held_before.get(account_id, 0), admission.room_id)
    return Outcome(_remembered(db, admission, room.terms.code, index), (room, effects))


def refuse_for_good(db: Connection, now: float, player_id: str, request: RequestKey, why: Refusal) -> Json | None:
    """Other tries with this key may still be on their way. Returns the answer of one that has succeeded."""
    ledger.lock_accounts(db, [player_id])
    return idempotency.refuse(db, now, request, why)


def _check_opening(db: Connection, admission: Admission, room: Room, applicant: _Applicant) -> None:
    if admission.table is not None:
        tables.check_opening(db, admission.now, admission.table, admission.player_id, admission.network, room.price)
        return
    if not admission.sits:
        hosting.must_have_room_to_spare(db, admission.player_id)
    if (payer := admission.payer) is not None:
        free_cards = applicant.free_cards if payer == applicant.id else ledger.free_cards(db, payer)
        if room.price > free_cards:
            raise insufficient_cards(room.price, free_cards)


def _must_be_the_only_successor(db: Connection, room: Room) -> None:
    if room.terms.rematch_of is not None and rematches.successor_of(db, room.terms.rematch_of) is not None:
        raise refusals.rematch_exists()


def _join_of(applicant: _Applicant) -> Join:
    return Join(
        player=applicant.id,
        name=applicant.name,
        free_cards=applicant.free_cards,
        online=applicant.gateway_id is not None,
        command_ids=applicant.command_ids or [],
    )


def _remembered(db: Connection, admission: Admission, code: str | None, seat: int | None) -> Json:
    answer = {"code": code, "match": admission.room_id, "seat": seat}
    idempotency.remember(db, admission.now, admission.request, answer)
    return answer


def _insert_room(db: Connection, shard_id: int, batch: int, room: Room, admission: Admission) -> None:
    terms = room.terms
    row = {
        **{name: getattr(terms, name) for name in _LISTED_TERMS},
        **room_columns(room),
        "shard_id": shard_id,
        "price": room.price,
        "host_id": terms.host,
        "payer_id": terms.payer,
        "club_id": terms.club,
        "preset_id": admission.table and admission.table.preset_id,
        "history_pruned": False,
    }
    for code in admission.codes:
        if insert_if_new(db, rooms, {**row, "code": code, "open_code": code}):
            room.terms = replace(terms, code=code)
            snapshot = {"room_id": terms.id, "shard_id": shard_id, "batch": batch, "state": save_room(room)}
            db.execute(insert(snapshots), snapshot)
            rematches.invite(db, room)
            return
        # Either the code is taken, or another shard has just committed a successor.
        _must_be_the_only_successor(db, room)
    raise refusals.cluster_full()
