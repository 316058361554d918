"""Creating, joining and hosting a room, and playing a match again."""

from collections.abc import Callable
from functools import partial

from cluster.bus import subjects
from cluster.live_settings import ERASED_NAME
from cluster.messages.shard import ApplyCommand, CreateRoom, JoinRoom
from cluster.store.accounts.funds import fund_of
from cluster.store.clubs.access import membership
from cluster.store.clubs.tables import NewTable
from cluster.store.db import idempotency
from cluster.store.db.idempotency import RequestKey
from cluster.store.rooms import listing, rematches
from engine.game import Json
from engine.options import read_options
from engine.room import capabilities, rematch
from engine.room.commands import Disband, Kick
from engine.room.refusals import refusal
from engine.room.terms import Level, Setup
from engine.words import Refusal
from gateway.live import LiveCopy
from gateway.rooms.calls import NOT_FINAL, Calls
from gateway.rooms.opening import price_changed, priced


class RoomRequests:
    """A `network` is a keyed hash of the caller's address. Only clubs look at it.

    A `price` is the whole price that the caller was shown. The request is refused unless that still holds. The
    caller's sign-in has brought the live settings up to date.
    """

    def __init__(self, calls: Calls, live: LiveCopy) -> None:
        self._calls, self._live, self._wiring, self._store = calls, live, calls.wiring, calls.wiring.store

    async def create(
        self,
        player_id: str,
        setup: Setup,
        request: RequestKey | None,
        sit: bool = True,
        price: int | None = None,
        looks_new: bool = False,
        practice: Level | None = None,
    ) -> Json:
        """A shard recognises a repeat. So if the request `looks_new`, its key is read only if no shard takes it."""
        room_id = self._wiring.random_hex(20)
        message = CreateRoom(
            room_id, player_id, setup, request or self._calls.own_key(), host_sits=sit, practice=practice
        )
        if request is None or looks_new or (answer := await self._store.read(idempotency.recall, request)) is None:
            try:
                answer = await self._open(message, price)
            except Refusal as refused:
                if refused.code not in NOT_FINAL or request is None or not looks_new:
                    raise
                if (answer := await self._store.read(idempotency.recall, request)) is None:
                    raise
        return {"code": answer["code"], "match": answer["match"]}

    async def join(
        self,
        player_id: str,
        code: str,
        request: RequestKey | None,
        network: str | None = None,
        room: Json | None = None,
    ) -> Json:
        """`room` is the room's row, if the caller has just read it."""
        return {"seat": (await self._join(player_id, code, request, network, room))["seat"]}

    async def rematch(
        self,
        player_id: str,
        match_id: str,
        with_bots: bool,
        request: RequestKey | None,
        network: str | None = None,
        price: int | None = None,
    ) -> Json:
        """Opens the match's successor, or joins it. The store settles a race, and its loser joins."""
        request = request or self._calls.own_key()
        match, answer, successor = await self._store.read(rematches.look, player_id, match_id, request)
        if answer is None and successor is None:
            answer = await self._open_successor(player_id, match, with_bots, request, network, price)
            if answer is not None and answer.keys() >= {"code", "match", "seat"}:
                return answer
            successor = await self._store.read(rematches.successor_of, match_id)
        assert successor is not None
        if answer is None and successor.open_code is None:
            answer = await self._calls.refuse(player_id, request, rematches.successor_closed())
        elif answer is None and successor.pay == "split" and price not in (None, successor.price):
            answer = await self._calls.refuse(player_id, request, price_changed(successor.price))
        elif answer is None:
            answer = await self.join(player_id, successor.code, request, network)
        # An earlier release stored no seat with a create's answer, since the host has the first.
        return {"code": successor.code, "match": successor.id, "seat": answer.get("seat", 0)}

    async def kick(
        self, caller: str, code: str, seat: int, player_id: str | None, kept: bool, request: RequestKey | None
    ) -> None:
        """With `player_id`, only if that player still has the seat. With `kept`, only if it is still empty."""
        key = request or self._calls.own_key()

        def command(room: Json, by: str) -> Kick:
            sitter = room["roster"][seat] if seat < len(room["roster"]) and not kept else None
            return Kick(id=key.key[:16], by=by, seat=seat, player=player_id or (sitter["player"] if sitter else None))

        await self._apply_once(caller, code, command, key)

    async def disband(self, caller: str, code: str, request: RequestKey | None) -> None:
        await self._apply_once(caller, code, lambda _, by: Disband(by=by), request or self._calls.own_key())

    async def _open(self, message: CreateRoom, price: int | None) -> Json:
        try:
            message = priced(self._calls, self._live.current, message, price)
        except Refusal as why:
            return await self._calls.refuse(message.host, message.request, why)
        return await self._calls.admit(subjects.SHARD_SUPERVISOR, message, message.host)

    async def _join(
        self, player_id: str, code: str, request: RequestKey | None, network: str | None, room: Json | None
    ) -> Json:
        try:
            room = room or await self._store.read(listing.open_room, code)
        except Refusal:
            if request is not None and (answer := await self._store.read(idempotency.recall, request)) is not None:
                return answer
            raise
        if all(seat is not None and seat["player"] != player_id for seat in room["roster"]):
            if request is None:
                raise refusal("room_full")
            return await self._calls.refuse(player_id, request, refusal("room_full"))
        # A shard is dropped after its last room, and then nobody is left to answer.
        still_open = partial(self._store.read, listing.open_room, code)
        message = JoinRoom(room["id"], player_id, request or self._calls.own_key(), network)
        return await self._calls.admit(subjects.shard(room["shard_id"]), message, player_id, still_open)

    async def _open_successor(
        self, player_id: str, match: Json, with_bots: bool, request: RequestKey, network: str | None, price: int | None
    ) -> Json | None:
        """None if another request has opened it first."""
        if (game := self._wiring.games.get(match["game"])) is None:
            return await self._calls.refuse(player_id, request, refusal("unsupported"))
        follows = rematch.plan(match["id"], match["seats"], match["you"], with_bots)
        follows.invitees[:] = [each if each and each.name != ERASED_NAME else None for each in follows.invitees]
        table = NewTable(match["club_id"], match["preset_id"], None) if match["club_id"] else None
        switches = (match[key] for key in ("hints", "spectators", "auto_play_s"))
        setup = Setup(game.id, read_options(game.options, match["options"]), match["hands"], match["pay"], *switches)
        room_id, payer = self._wiring.random_hex(20), fund_of(table.club_id) if table else None
        try:
            answer = await self._open(
                CreateRoom(room_id, player_id, setup, request, payer, True, follows, table, network), price
            )
        except Refusal as refused:
            # The room that has filled the cluster may be the successor.
            lost_race = refused.code in ("rematch_exists", "cluster_full")
            if lost_race and await self._store.read(rematches.successor_of, match["id"]) is not None:
                return None
            raise
        self._calls.recheck_everywhere(*(invitee.player for invitee in follows.invitees if invitee is not None))
        return answer

    async def _apply_once(
        self, caller: str, code: str, command_for: Callable[[Json, str], Kick | Disband], request: RequestKey
    ) -> None:
        """A repeat is refused by the room, or finds it closed. The stored key then shows that it has succeeded."""
        if await self._store.read(idempotency.recall, request) is not None:
            return
        still_open = partial(self._store.read, listing.open_room, code)
        try:
            room = await self._store.read(listing.open_room, code)
            if room["club_id"] is None:
                message = ApplyCommand(room["id"], command_for(room, caller), request=request)
            else:
                try:
                    message = await self._as_manager(caller, room, command_for(room, room["payer_id"]), request)
                except Refusal as why:
                    await self._calls.refuse(caller, request, why)
                    return
            if not self._calls.offers(capabilities.command(message.command.t)):
                raise refusal("unsupported")
            await self._calls.call(subjects.shard(room["shard_id"]), message, on_silence=still_open)
        except Refusal:
            if await self._store.read(idempotency.recall, request) is None:
                raise

    async def _as_manager(self, caller: str, room: Json, command: Kick | Disband, request: RequestKey) -> ApplyCommand:
        manager = (await self._store.read(membership, room["club_id"], caller)).must_be("manager")
        removed = command.player if isinstance(command, Kick) else None
        entry = manager.log_entry(self._wiring.clock(), command.t, removed, room=room["code"])
        return ApplyCommand(room["id"], command, request=request, club_log=entry)
