"""Creating and joining: the two commands that the store may refuse.

A batch asks all its admissions' questions in one round trip, decides them in order, and writes them in a second.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    bindparam,
    select,
)

from cluster import refusals
from cluster.store.accounts import ledger
from cluster.store.clubs.tables import NewTable
from cluster.store.db import idempotency
from cluster.store.db.database import inserting, inserting_new
from cluster.store.db.idempotency import Remembered, RequestKey
from cluster.store.db.statements import Reply, Statement, one_of, single_trip
from cluster.store.rooms import hosting, journal, rematches
from cluster.store.rooms.club_admission import Check, ClubRules
from cluster.store.rooms.listing import room_columns, seat_columns, update_rooms
from cluster.store.schema import accounts, connections, players, rooms, seat_exits, seats, snapshots
from engine.game import Game, Json
from engine.room import lobby, machine
from engine.room.commands import Join
from engine.room.effects import Effects
from engine.room.refusals import insufficient_cards, refusal
from engine.room.snapshot import load_room, save_room
from engine.room.state import Room
from engine.room.terms import Level
from engine.words import Refusal

_LISTED_TERMS = (
    *("id", "game", "options", "hands", "pay", "hints", "rematch_of", "created_at"),
    *("spectators", "auto_play_s", "host_sits", "practice"),
)
_APPLICANT = Statement(
    select(players.c.id, players.c.name, connections.c.gateway_id, seat_exits.c.command_ids)
    .add_columns(seats.c.room_id, seats.c.seat, rooms.c.code)
    .select_from(
        players.outerjoin(connections)
        .outerjoin(seat_exits)
        .outerjoin(seats)
        .outerjoin(rooms, rooms.c.id == seats.c.room_id)
    )
    .where(players.c.id == bindparam("player"), players.c.erased_at.is_(None))
)
_FREE_CARDS = Statement(select(accounts.c.id, accounts.c.cards - accounts.c.held).where(one_of(accounts.c.id, "ids")))
_CODES_IN_USE = Statement(select(rooms.c.open_code).where(one_of(rooms.c.open_code, "codes")))
_IDS_IN_USE = Statement(select(rooms.c.id).where(one_of(rooms.c.id, "ids")))


class Overtaken(Exception):
    """Another shard has just taken a new room's code, or opened the same rematch. Nothing is committed: try again."""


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
    bots: tuple[tuple[int, Level], ...] = ()
    """Only to create: the seats that get a bot and its level, once the host has sat down."""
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


def admit(db: Connection, shard_id: int, batch: int, admissions: Sequence[Admission]) -> list[Outcome | Refusal]:
    """The caller has locked their accounts. No two are for the same room. Raises `Overtaken`."""
    return _Admitting(db, shard_id, batch, admissions).outcomes()


@single_trip
def refuse_for_good(db: Connection, now: float, player_id: str, request: RequestKey, why: Refusal) -> Json | None:
    """Other tries with this key may still be on their way. Returns the answer of one that has succeeded."""
    ledger.lock_accounts(db, [player_id])
    return idempotency.refuse(db, now, request, why)


class _Asked(NamedTuple):
    """One admission, and the replies that are about it alone."""

    admission: Admission
    room: Room | None
    key: Reply
    applicant: Reply
    successor: Reply | None
    rooms_for_others: Reply | None
    check_club: Check | None


class _Admitted(NamedTuple):
    admission: Admission
    room: Room
    holds: dict[str, int]
    """What it adds to each account's."""


class _Admitting:
    """The store's replies are older than this batch's admissions, so what those change is kept here."""

    def __init__(self, db: Connection, shard_id: int, batch: int, admissions: Sequence[Admission]) -> None:
        self._db, self._shard_id, self._batch = db, shard_id, batch
        self._clubs = ClubRules(db, [each.table for each in admissions if each.table is not None])
        self._asked = [self._ask(each) for each in admissions]
        free_cards = _FREE_CARDS.send(db, ids=[account_id for each in admissions for account_id in each.account_ids])
        self._codes: set[str] = set()
        self._room_ids: set[str] = set()
        if new := [each for each in admissions if each.codes]:
            codes = _CODES_IN_USE.send(db, codes=[code for each in new for code in each.codes])
            room_ids = _IDS_IN_USE.send(db, ids=[each.room_id for each in new])
            self._codes, self._room_ids = {code for (code,) in codes}, {room_id for (room_id,) in room_ids}
        self._free_cards: dict[str, int] = dict(free_cards.all())
        self._keys: dict[str, Remembered] = {}
        self._seated: set[str] = set()
        self._succeeded: set[str | None] = set()
        self._rooms_for_others = Counter[str]()
        self._admitted: list[_Admitted] = []

    def outcomes(self) -> list[Outcome | Refusal]:
        outcomes: list[Outcome | Refusal] = []
        for asked in self._asked:
            try:
                outcomes.append(self._decide(asked))
            except Refusal as refused:
                outcomes.append(refused)
        # In one order, or two shards that open the same two rematches could each wait for the other.
        for admitted in sorted(self._admitted, key=lambda each: each.room.terms.rematch_of or ""):
            self._write(*admitted)
        return outcomes

    def _ask(self, admission: Admission) -> _Asked:
        db, game, player_id = self._db, admission.game, admission.player_id
        room = None if game is None else load_room(admission.state, {game.id: game})
        successor = rooms_for_others = check_club = None
        if room is not None and admission.codes and room.terms.rematch_of is not None:
            successor = rematches.ask_for_successor(db, room.terms.rematch_of)
        if room is not None and admission.table is not None:
            check_club = self._clubs.opening(admission.now, admission.table, player_id, admission.network, room.price)
        elif room is not None and room.terms.club is not None:
            check_club = self._clubs.joining(room.terms.club, admission.room_id, player_id, admission.network)
        elif not admission.sits:
            rooms_for_others = hosting.count_rooms_for_others(db, player_id)
        key, applicant = idempotency.ask(db, admission.request), _APPLICANT.send(db, player=player_id)
        return _Asked(admission, room, key, applicant, successor, rooms_for_others, check_club)

    def _decide(self, asked: _Asked) -> Outcome:
        """Raises `Refusal`. Every check comes before the first change."""
        admission, room, request = asked.admission, asked.room, asked.admission.request
        if (answer := idempotency.answer_to(request, self._keys.get(request.key) or asked.key.first())) is not None:
            return Outcome(answer)
        if (applicant := asked.applicant.first()) is None:
            raise refusals.no_such_player()
        if applicant.room_id == admission.room_id and not admission.codes:
            return Outcome(self._remember(admission, applicant.code, applicant.seat))
        if room is None:
            raise refusals.no_such_room()
        self._check(asked, room, applicant)
        held_before = {} if admission.codes else dict(room.holds)
        effects = Effects([], listed=True)
        if admission.sits:
            effects = machine.apply(room, admission.now, None, self._join_of(applicant))
        for bot_seat, level in admission.bots:
            lobby.seat_bot(room, bot_seat, level)
        if admission.codes:
            room.terms = replace(room.terms, code=self._free_code(admission))
        holds = {account_id: amount - held_before.get(account_id, 0) for account_id, amount in room.holds.items()}
        self._note(_Admitted(admission, room, holds))
        return Outcome(self._remember(admission, room.terms.code, room.seat_of(admission.player_id)), (room, effects))

    def _check(self, asked: _Asked, room: Room, applicant: Any) -> None:
        admission = asked.admission
        if asked.successor is not None and (asked.successor.first() or room.terms.rematch_of in self._succeeded):
            raise refusals.rematch_exists()
        if admission.sits and (applicant.room_id is not None or applicant.id in self._seated):
            raise refusal("already_seated")
        if asked.rooms_for_others is not None:
            hosting.must_have_room_to_spare(asked.rooms_for_others.scalar() + self._rooms_for_others[applicant.id])
        if asked.check_club is not None:
            asked.check_club()
        elif admission.payer is not None:
            if (free_cards := self._free_cards.get(admission.payer)) is None:
                raise refusals.no_such_account()
            if room.price > free_cards:
                raise insufficient_cards(room.price, free_cards)

    def _join_of(self, applicant: Any) -> Join:
        return Join(
            player=applicant.id,
            name=applicant.name,
            free_cards=self._free_cards[applicant.id],
            online=applicant.gateway_id is not None,
            command_ids=applicant.command_ids or [],
        )

    def _free_code(self, admission: Admission) -> str:
        code = next((code for code in admission.codes if code not in self._codes), None)
        if code is None or admission.room_id in self._room_ids:
            raise refusals.cluster_full()
        return code

    def _note(self, admitted: _Admitted) -> None:
        admission, room, holds = admitted
        self._admitted.append(admitted)
        self._codes.add(room.terms.code)
        self._succeeded.add(room.terms.rematch_of)
        if admission.sits:
            self._seated.add(admission.player_id)
        else:
            self._rooms_for_others[admission.player_id] += 1
        for account_id in holds.keys() & self._free_cards.keys():
            self._free_cards[account_id] -= holds[account_id]
        if room.terms.club is not None:
            self._clubs.note_seat(room, self._shard_id, admission.table, admission.player_id, admission.network)

    def _remember(self, admission: Admission, code: str | None, seat: int | None) -> Json:
        answer, request = {"code": code, "match": admission.room_id, "seat": seat}, admission.request
        self._keys[request.key] = Remembered(request.request_hash, answer)
        idempotency.remember(self._db, admission.now, request, answer)
        return answer

    def _write(self, admission: Admission, room: Room, holds: dict[str, int]) -> None:
        db, room_id = self._db, admission.room_id
        if admission.codes:
            self._insert_room(admission, room)
        else:
            update_rooms(db, [(room_id, room_columns(room))])
            journal.save_snapshots(db, self._batch, {room_id: save_room(room)})
        if (index := room.seat_of(admission.player_id)) is not None:
            seat_row = {"player_id": admission.player_id, "room_id": room_id, "seat": index}
            network = None if room.terms.club is None else admission.network
            inserting(seats).send(db, **seat_row, **seat_columns(room, index), network=network)
        for account_id, amount in holds.items():
            ledger.post(db, admission.now, "hold", account_id, amount, room_id)

    def _insert_room(self, admission: Admission, room: Room) -> None:
        db, terms = self._db, room.terms
        row = {
            **{name: getattr(terms, name) for name in _LISTED_TERMS},
            **room_columns(room),
            "code": terms.code,
            "open_code": terms.code,
            "shard_id": self._shard_id,
            "price": room.price,
            "host_id": terms.host,
            "payer_id": terms.payer,
            "club_id": terms.club,
            "preset_id": admission.table and admission.table.preset_id,
            "history_pruned": False,
        }
        inserting_new(rooms).require(db, Overtaken(), **row)
        inserting(snapshots).send(
            db, room_id=terms.id, shard_id=self._shard_id, batch=self._batch, state=save_room(room)
        )
        rematches.invite(db, room)
