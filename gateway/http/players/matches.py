"""History (战绩): a player's matches, their replays, and sharing one."""

from collections.abc import Callable

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.rooms import history
from engine.game import Json
from engine.replay import replay
from gateway.http.access import guessing_is_limited, player_of
from gateway.http.api import API, GATEWAY, answer, number_in, page, page_asked, path_id, read_json, write_once

routes = web.RouteTableDef()


@routes.get(f"{API}/matches")
async def matches(request: web.Request) -> web.Response:
    player, (before, limit) = await player_of(request), page_asked(request)
    return page("matches", await request.app[GATEWAY].store.read(history.matches, player.id, before, limit + 1), limit)


@routes.get(f"{API}/matches/{{id}}")
async def own_match(request: web.Request) -> web.Response:
    player = await player_of(request)
    return await whole_match(request, lambda db: history.own_match(db, player.id, path_id(request, "id")))


@routes.get(f"{API}/matches/{{id}}/hands/{{n}}/replay")
async def own_replay(request: web.Request) -> web.Response:
    player = await player_of(request)
    return await replayed_hand(request, lambda db: history.own_match(db, player.id, path_id(request, "id")))


@routes.post(f"{API}/matches/{{id}}/share")
async def share(request: web.Request) -> web.Response:
    player, match_id = await player_of(request), path_id(request, "id")
    await read_json(request)
    new_code = request.app[GATEWAY].wiring.random_hex(12)
    return answer(
        await write_once(
            request, player.id, lambda db: {"share_code": history.share(db, player.id, match_id, new_code)}
        )
    )


@routes.get(f"{API}/shared/{{share_code}}")
async def shared_match(request: web.Request) -> web.Response:
    with guessing_is_limited(request):
        return await whole_match(request, lambda db: history.shared_match(db, path_id(request, "share_code").lower()))


@routes.get(f"{API}/shared/{{share_code}}/hands/{{n}}/replay")
async def shared_replay(request: web.Request) -> web.Response:
    with guessing_is_limited(request):
        return await replayed_hand(request, lambda db: history.shared_match(db, path_id(request, "share_code").lower()))


async def whole_match(request: web.Request, find: Callable[[Connection], Json]) -> web.Response:
    return answer(await request.app[GATEWAY].store.read(lambda db: history.with_hands(db, find(db))))


async def replayed_hand(request: web.Request, find: Callable[[Connection], Json]) -> web.Response:
    number = number_in(request.match_info["n"], "n", 1, 10**6) or 0
    # The replay runs on the store's thread too, and so holds up no socket for long.
    return answer(
        await request.app[GATEWAY].store.read(lambda db: replay(history.hand_record(db, find(db)["id"], number)))
    )
