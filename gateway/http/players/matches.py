"""History (战绩): a player's matches, their replays and reviews, sharing one and playing it again."""

from collections.abc import Callable
from hashlib import sha256

import orjson
from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts.players import Player
from cluster.store.rooms import history, hosting, rematches, reviews
from engine.game import Json
from engine.replay import Replayer
from engine.search.advice import no_search
from gateway.http.auth import ANYONE_WITH_GUESSES_LEFT, PLAYER, guessing_is_limited
from gateway.http.clubs.common import OPENING_REFUSALS, SEATING_REFUSALS
from gateway.http.context import GATEWAY, computed_in_pieces, network_of, read_slowly
from gateway.http.idempotency import request_key, write_once
from gateway.http.models.common import PageQuery, TimePageQuery
from gateway.http.models.matches import (
    HandPath,
    HostedMatchPage,
    Match,
    MatchPage,
    MatchPath,
    Rematched,
    RematchWishes,
    Replay,
    Review,
    ReviewUnderWay,
    ShareCode,
    SharedHandPath,
    SharedMatchPath,
)
from gateway.http.paging import page_by_number, page_by_time
from gateway.http.responses import encoded, json_response
from gateway.http.routing import SLOW, VERY_SLOW, RouteGroup
from gateway.reviews import ReviewKey

open_routes = RouteGroup("open to all")
routes = RouteGroup("players")


@routes.get("/matches", "The player's matches, newest first", access=PLAYER, answer=MatchPage, cost=SLOW)
async def matches(request: web.Request, player: Player, query: PageQuery) -> Json:
    found = await read_slowly(request, history.matches, player.id, query.before, query.limit + 1)
    return page_by_number("matches", found, query.limit)


@routes.get(
    "/me/hosted",
    "The matches that the player opened for others, the latest to end first",
    access=PLAYER,
    answer=HostedMatchPage,
    cost=SLOW,
)
async def hosted_matches(request: web.Request, player: Player, query: TimePageQuery) -> Json:
    found = await read_slowly(request, hosting.ended_rooms, player.id, query.before, query.limit + 1)
    return page_by_time("matches", found, query.limit, "closed_at")


@routes.get(
    "/matches/{id}",
    "A match with its finished hands",
    access=PLAYER,
    answer=Match,
    cost=SLOW,
    refusals=["match_not_found"],
)
async def own_match(request: web.Request, player: Player, path: MatchPath) -> Json:
    def find(db: Connection) -> Json:
        match = history.readable_match(db, player.id, path.id)
        return {**match, "rematch": rematches.offer(db, match, request.app[GATEWAY].live.seat_prices())}

    return await whole_match(request, find)


@routes.get(
    "/matches/{id}/hands/{n}/replay",
    "A finished hand, step by step",
    access=PLAYER,
    answer=Replay,
    cost=VERY_SLOW,
    refusals=["match_not_found", "not_found"],
)
async def own_replay(request: web.Request, player: Player, path: HandPath) -> web.Response:
    return await replayed_hand(request, lambda db: history.readable_match(db, player.id, path.id), path.n)


@routes.get(
    "/matches/{id}/hands/{n}/review",
    "The value of each choice at the player's decisions in a finished hand",
    access=PLAYER,
    answer=Review,
    under_way=ReviewUnderWay,
    cost=SLOW,
    refusals=["match_not_found", "not_found", "no_search", "search_away", "search_busy"],
)
async def own_review(request: web.Request, player: Player, path: HandPath) -> web.Response:
    def find(db: Connection) -> tuple[ReviewKey, Json, bytes | None]:
        key = ReviewKey(path.id, path.n, history.own_match(db, player.id, path.id)["you"])
        return key, history.hand_record(db, path.id, path.n), reviews.stored(db, *key)

    gateway, (key, record, stored) = request.app[GATEWAY], await read_slowly(request, find)
    if stored is not None:
        return json_response(orjson.Fragment(stored))
    if (game := gateway.wiring.games.get(record["game"])) is None or game.sampler is None:
        raise no_search()
    response = json_response(
        {"progress": round(await gateway.reviews.progress_of(key, game, record, player.id), 2)}, 202
    )
    response.headers["Retry-After"] = "1"
    return response


@routes.post(
    "/matches/{id}/share",
    "Share a match that has ended",
    access=PLAYER,
    answer=ShareCode,
    refusals=["match_not_found", "match_unfinished"],
)
async def share(request: web.Request, player: Player, path: MatchPath) -> Json:
    new_code = request.app[GATEWAY].wiring.random_hex(12)
    return await write_once(
        request, player.id, lambda db: {"share_code": history.share(db, player.id, path.id, new_code)}
    )


@routes.post(
    "/matches/{id}/rematch",
    "Open the successor of a match that has ended, or join it",
    access=PLAYER,
    answer=Rematched,
    refusals=[
        *("match_not_found", "match_unfinished", "no_rematch", "already_seated", "insufficient_cards", "bad_options"),
        *("room_full", "room_not_found", "kicked", "room_fault", *OPENING_REFUSALS),
        *(*SEATING_REFUSALS, "kept_apart"),
    ],
)
async def rematch(request: web.Request, player: Player, path: MatchPath, body: RematchWishes) -> Json:
    key = request_key(request, player.id)
    return await request.app[GATEWAY].rooms.rematch(player.id, path.id, body.bots, key, network_of(request), body.price)


@open_routes.get(
    "/shared/{share_code}",
    "A match that a player has shared",
    access=ANYONE_WITH_GUESSES_LEFT,
    answer=Match,
    cost=SLOW,
    refusals=["match_not_found"],
)
async def shared_match(request: web.Request, path: SharedMatchPath) -> Json:
    with guessing_is_limited(request):
        return await whole_match(request, lambda db: history.shared_match(db, path.share_code.lower()))


@open_routes.get(
    "/shared/{share_code}/hands/{n}/replay",
    "One of its hands, step by step",
    access=ANYONE_WITH_GUESSES_LEFT,
    answer=Replay,
    cost=VERY_SLOW,
    refusals=["match_not_found", "not_found"],
)
async def shared_replay(request: web.Request, path: SharedHandPath) -> web.Response:
    with guessing_is_limited(request):
        return await replayed_hand(request, lambda db: history.shared_match(db, path.share_code.lower()), path.n)


async def whole_match(request: web.Request, find: Callable[[Connection], Json]) -> Json:
    return await read_slowly(request, lambda db: history.with_hands(db, find(db)))


async def replayed_hand(request: web.Request, find: Callable[[Connection], Json], number: int) -> web.Response:
    """Access is checked and the record read each time. Only the steps are kept, under a hash of that very record."""
    record = await read_slowly(request, lambda db: history.hand_record(db, find(db)["id"], number))

    async def make() -> bytes:
        replayer = Replayer(record)
        steps = await computed_in_pieces(request, map(encoded, replayer.steps()))
        # orjson's own result may take twice the memory that its length tells.
        return bytes(memoryview(encoded(replayer.answer([orjson.Fragment(step) for step in steps]))))

    answer = await request.app[GATEWAY].replays.get(sha256(encoded(record)).digest(), make)
    return json_response(orjson.Fragment(answer))
