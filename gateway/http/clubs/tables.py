"""Presets, sitting down, and calling a member to a table."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts.players import Player
from cluster.store.clubs import hall, presets
from cluster.store.clubs.access import Membership
from engine.game import Json
from engine.registry import find_game
from gateway.http.auth import PLAYER, guessing_is_limited
from gateway.http.clubs.common import (
    MANAGERS_ONLY,
    MEMBERS_ONLY,
    OPENING_REFUSALS,
    SEATING_REFUSALS,
    write_as,
)
from gateway.http.context import GATEWAY, network_of
from gateway.http.idempotency import request_key, write_once
from gateway.http.models.clubs import ChosenMember, ClubPath, Created, NewPreset, PresetPath, Seated, SeatWish
from gateway.http.models.common import Empty
from gateway.http.routing import RouteGroup

_OF_A_PRESET = [*MANAGERS_ONLY, "preset_name_taken"]

routes = RouteGroup("clubs")


@routes.post(
    "/clubs/{id}/presets", "Add a preset", access=PLAYER, answer=Created, refusals=[*_OF_A_PRESET, "too_many_presets"]
)
async def add_preset(request: web.Request, player: Player, path: ClubPath, body: NewPreset) -> Json:
    (await request.app[GATEWAY].live.read()).must_allow_name(body.name)
    setup, new_id = body.setup(), request.app[GATEWAY].wiring.random_hex(16)

    def add(db: Connection, now: float, by: Membership) -> Json:
        return {"id": presets.add(db, now, by, new_id, body.name, setup, find_game(setup.game).seats(setup.options))}

    return await write_as(request, player, path.id, "manager", add)


@routes.post(
    "/clubs/{id}/presets/{preset}",
    "Replace a preset. Other terms give it a new id, and clear its tables that have not started",
    access=PLAYER,
    answer=Created,
    refusals=[*_OF_A_PRESET, "preset_not_found"],
)
async def change_preset(request: web.Request, player: Player, path: PresetPath, body: NewPreset) -> Json:
    (await request.app[GATEWAY].live.read()).must_allow_name(body.name)
    setup, new_id = body.setup(), request.app[GATEWAY].wiring.random_hex(16)

    def change(db: Connection, now: float, by: Membership) -> Json:
        seats = find_game(setup.game).seats(setup.options)
        return {"id": presets.change(db, now, by, path.preset, new_id, body.name, setup, seats)}

    return await write_as(request, player, path.id, "manager", change)


@routes.post(
    "/clubs/{id}/presets/{preset}/remove",
    "Remove a preset, and clear its tables that have not started",
    access=PLAYER,
    answer=Empty,
    refusals=[*MANAGERS_ONLY, "preset_not_found"],
)
async def remove_preset(request: web.Request, player: Player, path: PresetPath) -> Json:
    return await write_as(
        request, player, path.id, "manager", lambda db, now, by: presets.remove(db, now, by, path.preset)
    )


@routes.post(
    "/clubs/{id}/sit",
    "Sit at the preset's fullest table that the member may join, or at a new one",
    access=PLAYER,
    answer=Seated,
    refusals=[*SEATING_REFUSALS, "already_seated", "insufficient_cards", "bad_options", *OPENING_REFUSALS],
)
async def sit(request: web.Request, player: Player, path: ClubPath, body: SeatWish) -> Json:
    key, network = request_key(request, player.id), network_of(request)
    with guessing_is_limited(request, player.id):
        return await request.app[GATEWAY].quick_seat.sit(
            player.id, path.id, body.preset, key, network, body.skip, body.price
        )


@routes.post(
    "/clubs/{id}/invite",
    "Call a member to the table at which the caller waits",
    access=PLAYER,
    answer=Empty,
    refusals=[*MEMBERS_ONLY, "not_seated", "room_full", "member_not_found", "member_offline", "member_seated"],
)
async def invite(request: web.Request, player: Player, path: ClubPath, body: ChosenMember) -> Json:
    gateway, frames = request.app[GATEWAY], list[Json]()
    gateway.limits.talk.take(player.id)
    live = gateway.live_gateways()

    def check(db: Connection) -> Json:
        frames.append(hall.call_to_table(db, path.id, player.id, body.player, live))
        return {}

    with guessing_is_limited(request, player.id):
        await write_once(request, player.id, check)
    # A repeat of the request calls nobody again.
    for frame in frames:
        gateway.tell_players([body.player], {"t": "club_invitation", **frame})
    return {}
