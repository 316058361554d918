"""Who may call the players' routes, and the limit on guessing codes."""

from contextlib import AbstractContextManager

from aiohttp import web

from cluster import refusals
from cluster.store.accounts.players import Player, hash_secret, signed_in
from engine.words import Refusal, Text
from gateway.http.context import GATEWAY, address_of
from gateway.http.routing import Access


def bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise refusals.unauthorized()
    return token.strip()


def guessing_is_limited(request: web.Request, player_id: str | None = None) -> AbstractContextManager[None]:
    return request.app[GATEWAY].limits.guessing(player_id, address_of(request))


async def _signed_in_player(request: web.Request) -> Player:
    return await request.app[GATEWAY].store.read(signed_in, hash_secret(bearer(request)))


async def _check_signup_is_open(request: web.Request) -> None:
    if not (await request.app[GATEWAY].live.read()).open_signup:
        raise Refusal("signup_closed", Text("暂不开放注册，请联系管理员", "Sign-up is closed; ask the operator"))


async def _check_guesses_are_left(request: web.Request) -> None:
    request.app[GATEWAY].limits.wrong_codes_of_address.check(address_of(request))


PLAYER = Access(_signed_in_player, parameter="player", tokens=["player"], refusals=["unauthorized", "banned"])
ANYONE_IF_SIGNUP_IS_OPEN = Access(_check_signup_is_open, refusals=["signup_closed"])
ANYONE_WITH_GUESSES_LEFT = Access(_check_guesses_are_left, refusals=["rate_limited"])
"""For a route that is opened by a code alone. Its handler counts wrong codes with `guessing_is_limited`."""
