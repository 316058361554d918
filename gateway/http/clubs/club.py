"""Founding a club, looking at it, its settings, and its owner's own business."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts.players import Player
from cluster.store.clubs import hall, lifecycle, reports
from cluster.store.clubs.access import Membership
from engine.game import Json
from gateway.http.auth import ANYONE_WITH_GUESSES_LEFT, PLAYER, guessing_is_limited
from gateway.http.clubs.common import (
    CLUBS_CHANGED,
    MANAGERS_ONLY,
    MEMBERS_ONLY,
    OWNER_ONLY,
    read_as,
    write_as,
)
from gateway.http.context import GATEWAY
from gateway.http.idempotency import write_once
from gateway.http.models.clubs import (
    ChosenMember,
    Club,
    ClubInvitation,
    ClubLog,
    ClubPath,
    ClubSettings,
    Created,
    MyClubs,
    NewClub,
)
from gateway.http.models.common import Empty, PageQuery
from gateway.http.paging import page_by_id
from gateway.http.routing import RouteGroup

_IDS_TO_TRY = 20

open_routes = RouteGroup("open to all")
routes = RouteGroup("clubs")


@routes.post("/clubs", "Found a club", access=PLAYER, answer=Created, refusals=["too_many_clubs"])
async def create(request: web.Request, player: Player, body: NewClub) -> Json:
    gateway = request.app[GATEWAY]
    (await gateway.live.read()).must_allow_name(body.name)
    gateway.limits.new_clubs.take(player.id)
    now, ids = gateway.wiring.clock(), [str(gateway.wiring.rng.randrange(10**6, 10**7)) for _ in range(_IDS_TO_TRY)]
    return await write_once(request, player.id, lambda db: {"id": lifecycle.create(db, now, player.id, body.name, ids)})


@routes.get("/me/clubs", "The player's clubs and applications", access=PLAYER, answer=MyClubs)
async def mine(request: web.Request, player: Player) -> Json:
    gateway = request.app[GATEWAY]
    return {"clubs": await gateway.store.read(hall.of_player, player.id, gateway.live.seat_prices())}


@routes.get("/clubs/{id}", "A club, its presets and its tables", access=PLAYER, answer=Club, refusals=MEMBERS_ONLY)
async def look(request: web.Request, player: Player, path: ClubPath) -> Json:
    seat_price = request.app[GATEWAY].live.seat_prices()
    return await read_as(request, player, path.id, "member", lambda db, member: hall.whole(db, member, seat_price))


@open_routes.get(
    "/clubs/{id}/invitation",
    "What a club's link shows",
    access=ANYONE_WITH_GUESSES_LEFT,
    answer=ClubInvitation,
    refusals=["club_not_found"],
)
async def invitation(request: web.Request, path: ClubPath) -> Json:
    gateway = request.app[GATEWAY]
    with guessing_is_limited(request):
        return await gateway.store.read(hall.invitation, path.id, gateway.live.seat_prices())


@routes.post(
    "/clubs/{id}/settings",
    "Change the settings that are given",
    access=PLAYER,
    answer=Empty,
    refusals=[*MANAGERS_ONLY, "not_club_owner"],
)
async def change_settings(request: web.Request, player: Player, path: ClubPath, body: ClubSettings) -> Json:
    wanted, live = body.model_dump(exclude_none=True), await request.app[GATEWAY].live.read()
    if body.name is not None:
        live.must_allow_name(body.name)
    if body.notice is not None:
        wanted["notice"] = live.word_list.masked(body.notice)
    return await write_as(
        request, player, path.id, "manager", lambda db, now, by: lifecycle.change_settings(db, now, by, wanted)
    )


@routes.post(
    "/clubs/{id}/owner",
    "Hand the club over to a member",
    access=PLAYER,
    answer=Empty,
    refusals=[*OWNER_ONLY, "member_not_found"],
)
async def hand_over(request: web.Request, player: Player, path: ClubPath, body: ChosenMember) -> Json:
    def change(db: Connection, now: float, owner: Membership) -> None:
        lifecycle.hand_over(db, now, owner, body.player)

    return await write_as(request, player, path.id, "owner", change, player.id, body.player)


@routes.post("/clubs/{id}/close", "Close the club for good", access=PLAYER, answer=Empty, refusals=OWNER_ONLY)
async def close(request: web.Request, player: Player, path: ClubPath) -> Json:
    gone: list[str] = []
    await write_as(request, player, path.id, "owner", lambda db, now, by: gone.extend(lifecycle.close(db, now, by)))
    request.app[GATEWAY].tell_players(gone, CLUBS_CHANGED)
    return {}


@routes.get(
    "/clubs/{id}/log", "What the managers have done, newest first", access=PLAYER, answer=ClubLog, refusals=OWNER_ONLY
)
async def log(request: web.Request, player: Player, path: ClubPath, query: PageQuery) -> Json:
    entries = await read_as(
        request, player, path.id, "owner", lambda db, _: reports.log(db, path.id, query.before, query.limit + 1)
    )
    return page_by_id("entries", entries, query.limit)
