"""Who may call the players' routes, and the limit on guessing codes."""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

from aiohttp import web
from sqlalchemy import Connection

from cluster import refusals
from cluster.store.accounts.players import Player, hash_secret, signed_in
from cluster.store.db.statements import single_trip
from cluster.store.rooms import listing
from engine.game import Json
from engine.words import Refusal, Text
from gateway.http.context import GATEWAY, address_of
from gateway.http.models.rooms import RoomCodePath
from gateway.http.routing import Access


class Guest(NamedTuple):
    player: Player
    room: Json | None
    """The open room with the path's code. Let the caller tell whether there is one only in `guessing_is_limited`."""


def bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise refusals.unauthorized()
    return token.strip()


def guessing_is_limited(request: web.Request, player_id: str | None = None) -> AbstractContextManager[None]:
    return request.app[GATEWAY].limits.guessing(player_id, address_of(request))


async def _signed_in_player(request: web.Request) -> Player:
    gateway = request.app[GATEWAY]
    player = await gateway.store.read(signed_in, hash_secret(bearer(request)))
    await gateway.live.catch_up(player.settings_version)
    return player


async def _signed_in_guest(request: web.Request) -> Guest:
    try:
        code = RoomCodePath.parse(request.match_info).code
    except Refusal:
        # The route refuses it too, but only once the caller has signed in.
        code = ""
    return await request.app[GATEWAY].store.read(_guest_of, hash_secret(bearer(request)), code)


@single_trip
def _guest_of(db: Connection, token_hash: str, code: str) -> Guest:
    room = listing.ask_for_room(db, code)
    return Guest(signed_in(db, token_hash), next((row._asdict() for row in room), None))


async def _check_signup_is_open(request: web.Request) -> None:
    if not (await request.app[GATEWAY].live.read()).open_signup:
        raise Refusal("signup_closed", Text("暂不开放注册，请联系管理员", "Sign-up is closed; ask the operator"))


async def _check_guesses_are_left(request: web.Request) -> None:
    request.app[GATEWAY].limits.wrong_codes_of_address.check(address_of(request))


PLAYER = Access(_signed_in_player, parameter="player", tokens=["player"], refusals=["unauthorized", "banned"])
GUEST = replace(PLAYER, check=_signed_in_guest, parameter="guest")
"""As `PLAYER`, and looks up a room in the same round trip."""
ANYONE_IF_SIGNUP_IS_OPEN = Access(_check_signup_is_open, refusals=["signup_closed"])
ANYONE_WITH_GUESSES_LEFT = Access(_check_guesses_are_left, refusals=["rate_limited"])
"""For a route that is opened by a code alone. Its handler counts wrong codes with `guessing_is_limited`."""
