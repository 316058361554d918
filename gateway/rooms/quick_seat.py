"""Quick seat: the fullest of a preset's tables that the member may join, or else a new one."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from cluster import refusals
from cluster.bus import subjects
from cluster.messages.shard import CreateRoom, JoinRoom
from cluster.store.accounts.funds import fund_of
from cluster.store.clubs import presets, tables
from cluster.store.db import idempotency
from cluster.store.db.idempotency import RequestKey
from cluster.store.db.statements import Reply, single_trip
from cluster.store.rooms import listing
from engine.game import Json
from engine.options import read_options
from engine.room.terms import Setup
from engine.words import Refusal
from gateway.live import LiveCopy
from gateway.rooms.calls import NOT_FINAL, TIMEOUT_S, Calls
from gateway.rooms.opening import priced

_NOT_THIS_TABLE = ("room_full", "room_not_found", "room_fault", "kicked", "kept_apart")


@dataclass(frozen=True)
class _Wish:
    player_id: str
    club_id: str
    preset_id: str
    skip: set[str]
    request: RequestKey
    network: str | None
    price: int | None
    """What the player was shown as the price of a new table."""


@dataclass(frozen=True)
class _Choice:
    preset: Json
    table: tables.Table | None


class QuickSeat:
    def __init__(self, calls: Calls, live: LiveCopy) -> None:
        self._calls, self._live, self._wiring, self._store = calls, live, calls.wiring, calls.wiring.store
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def sit(
        self,
        player_id: str,
        club_id: str,
        preset_id: str,
        request: RequestKey | None,
        network: str | None = None,
        skip: Collection[str] = (),
        price: int | None = None,
    ) -> Json:
        """Every table that is tried gets the same key, so at most one of them seats the player."""
        wish = _Wish(player_id, club_id, preset_id, set(skip), request or self._calls.own_key(), network, price)
        look = await self._store.read(_first_look, self._wiring.clock(), wish)
        if not isinstance(look, _Choice | Refusal):
            return look
        try:
            if isinstance(look, Refusal):
                raise look
            # A crowd would otherwise run for the same seat, and all but one would have to try again.
            turn = self._turns.setdefault(preset_id, asyncio.Lock())
            must_wait = turn.locked()
            async with asyncio.timeout(TIMEOUT_S), turn:
                table = await self._fullest(wish) if must_wait else look.table
                while (answer := await self._try(wish, look.preset, table)) is None:
                    table = await self._fullest(wish)
        except TimeoutError:
            raise refusals.unavailable() from None
        except Refusal as refused:
            if refused.code in NOT_FINAL:
                raise
            answer = await self._calls.refuse(player_id, wish.request, refused)
        self._calls.seated(player_id)
        return answer

    async def _try(self, wish: _Wish, preset: Json, table: tables.Table | None) -> Json | None:
        """None to look again."""
        if table is None:
            return await self._open_table(wish, preset)
        # A shard is dropped after its last room, and then nobody is left to answer.
        still_open = partial(self._store.read, listing.open_room, table.code)
        message = JoinRoom(table.id, wish.player_id, wish.request, wish.network)
        try:
            return (await self._calls.call(subjects.shard(table.shard_id), message, on_silence=still_open)).answer
        except Refusal as refused:
            if refused.code not in _NOT_THIS_TABLE:
                raise
            wish.skip.add(table.id)
            return await self._store.read(idempotency.recall, wish.request)

    async def _open_table(self, wish: _Wish, preset: Json) -> Json | None:
        if (game := self._wiring.games.get(preset["game"])) is None:
            raise refusals.game_not_offered()
        switches = (preset[key] for key in ("hints", "spectators", "auto_play_s"))
        setup = Setup(game.id, read_options(game.options, preset["options"]), preset["hands"], "owner", *switches)
        table = tables.NewTable(wish.club_id, wish.preset_id, sorted(wish.skip))
        room_id, fund = self._wiring.random_hex(20), fund_of(wish.club_id)
        message = CreateRoom(room_id, wish.player_id, setup, wish.request, fund, table=table, network=wish.network)
        message = priced(self._calls, self._live.current, message, wish.price)
        try:
            return (await self._calls.call(subjects.SHARD_SUPERVISOR, message)).answer
        except Refusal as refused:
            # The table that has filled the cluster may have a seat for this player.
            if refused.code == "table_waiting" or (refused.code == "cluster_full" and await self._fullest(wish)):
                return None
            raise

    async def _fullest(self, wish: _Wish) -> tables.Table | None:
        return await self._store.read(_look_again, self._wiring.clock(), wish)


@single_trip
def _first_look(db: Connection, now: float, wish: _Wish) -> Json | _Choice | Refusal:
    """The key's answer, if it has one. Otherwise where the player would sit, or why nowhere."""
    key, preset = idempotency.ask(db, wish.request), presets.ask(db, wish.club_id, wish.preset_id)
    seeker = tables.Seeker(db, wish.club_id, wish.player_id, wish.network)
    waiting = tables.ask_for_waiting(db, wish.preset_id)
    if (answer := idempotency.answer_to(wish.request, key.first())) is not None:
        return answer
    try:
        seeker.membership().must_be_free_to_play()
        return _Choice(presets.found(preset), _fullest_of(waiting, now, seeker, wish))
    except Refusal as refused:
        return refused


@single_trip
def _look_again(db: Connection, now: float, wish: _Wish) -> tables.Table | None:
    seeker = tables.Seeker(db, wish.club_id, wish.player_id, wish.network)
    return _fullest_of(tables.ask_for_waiting(db, wish.preset_id), now, seeker, wish)


def _fullest_of(waiting: Reply, now: float, seeker: tables.Seeker, wish: _Wish) -> tables.Table | None:
    return next(iter(tables.joinable(tables.tables_in(waiting).values(), now, seeker, wish.skip)), None)
