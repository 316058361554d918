"""Rooms, for operators. No route here can reach a hand in play."""

from collections.abc import Callable

from aiohttp import web
from sqlalchemy import Connection

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import NoAnswer
from cluster.store import schema
from cluster.store.operators import directory
from cluster.store.rooms import history
from engine.game import Json
from engine.registry import GAMES
from engine.words import Refusal, Text
from gateway.core import Gateway
from gateway.http.api import API, GATEWAY, answer, number_in, path_id
from gateway.http.operators.access import operator_of
from gateway.http.operators.acting import act_of
from gateway.http.operators.asking import choice_asked, page_of_places, place_asked, words_asked
from gateway.http.players.matches import replayed_hand, whole_match

_INSPECT_S = 1

routes = web.RouteTableDef()


@routes.get(f"{API}/admin/rooms")
async def find_rooms(request: web.Request) -> web.Response:
    await operator_of(request)
    which, (before, limit) = choice_asked(request, "show", [*directory.ROOM_LISTS]) or "open", place_asked(request)
    words, game = words_asked(request, "q"), choice_asked(request, "game", [*GAMES])
    shard = number_in(request.query.get("shard"), "shard", 0, 10**18 - 1)
    found = await request.app[GATEWAY].store.read(directory.find_rooms, which, words, game, shard, before, limit + 1)
    return page_of_places("rooms", found, limit)


@routes.get(f"{API}/admin/rooms/{{id}}")
async def one_room(request: web.Request) -> web.Response:
    await operator_of(request)
    gateway = request.app[GATEWAY]
    room = await gateway.store.read(directory.room_in_full, path_id(request, "id"))
    return answer({**room, "live": await _inspect(gateway, room)})


@routes.get(f"{API}/admin/matches/{{id}}")
async def match(request: web.Request) -> web.Response:
    await operator_of(request)
    return await whole_match(request, _match_finder(request))


@routes.get(f"{API}/admin/matches/{{id}}/hands/{{n}}/replay")
async def replay(request: web.Request) -> web.Response:
    await operator_of(request)
    return await replayed_hand(request, _match_finder(request))


@routes.post(f"{API}/admin/rooms/{{id}}/end")
async def end(request: web.Request) -> web.Response:
    act = await act_of(request)
    charge, reason = act.switch("charge"), act.note()
    room = await act.gateway.store.read(directory.room_row, path_id(request, "id"))
    if await act.recall() is None:
        if room["shard"] is None:
            raise refusals.no_such_room()
        entry = act.entry("end_room", room["id"], room=room["code"], charge=charge, reason=reason)
        message = {"t": "command", "room": room["id"], "command": {"t": "end", "charge": charge}}
        await act.in_shard(entry, subjects.shard(room["shard"]), message)
    return answer({"charged": bool((await act.gateway.store.read(directory.room_row, room["id"]))["charged"])})


@routes.post(f"{API}/admin/rooms/{{id}}/clear-flag")
async def clear_flag(request: web.Request) -> web.Response:
    act, asked = await act_of(request), path_id(request, "id")
    entry = act.entry("clear_flag", reason=act.note())

    def clear(db: Connection) -> Json:
        room = directory.room_row(db, asked)
        if room["flag"] is None:
            raise Refusal("flag_not_found", Text("这个房间没有标记", "This room has no flag"))
        directory.clear_flag(db, room["id"])
        entry.detail.update(room=room["code"], flag=room["flag"])
        return {"id": room["id"]}

    return answer(await act.in_store(entry, clear))


def _match_finder(request: web.Request) -> Callable[[Connection], Json]:
    return lambda db: {**history.find_match(db, schema.rooms.c.id == path_id(request, "id")), "you": None}


async def _inspect(gateway: Gateway, room: Json) -> Json | None:
    """None if the room is closed, or its shard does not answer."""
    if room["shard"] is None or not gateway.wiring.bus.connected:
        return None
    try:
        return await gateway.mailbox.call(
            subjects.shard(room["shard"]), {"t": "inspect", "room": room["id"]}, _INSPECT_S
        )
    except (NoAnswer, Refusal):
        return None
