"""Signing up and in, and a player's own account."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts import ledger, players
from cluster.store.accounts.players import hash_secret
from engine.game import Json
from engine.room.texts import MOST_NAME_CHARACTERS
from engine.words import Refusal, Text
from gateway.http.access import (
    bearer,
    guessing_is_limited,
    hash_recovery_code,
    player_of,
    recovery_code_from,
    token_from,
)
from gateway.http.api import API, GATEWAY, address_of, answer, page, page_asked, read_json, text_field, write_once

routes = web.RouteTableDef()


@routes.post(f"{API}/players")
async def sign_up(request: web.Request) -> web.Response:
    gateway, address = request.app[GATEWAY], address_of(request)
    wiring, settings = gateway.wiring, gateway.settings
    if not settings.open_signup:
        raise Refusal("signup_closed", Text("暂不开放注册，请联系管理员", "Sign-up is closed; ask the operator"))
    name = text_field(await read_json(request), "name", MOST_NAME_CHARACTERS, "bad_name")
    gateway.limits.signups.take(address)
    player_id, nonce, now = wiring.random_hex(16), wiring.random_hex(32), wiring.clock()

    def create(db: Connection) -> Json:
        recovery_hash = hash_recovery_code(recovery_code_from(settings, nonce))
        players.create(db, now, player_id, name, settings.welcome_cards, "welcome", recovery_hash=recovery_hash)
        players.add_token(db, now, player_id, hash_secret(token_from(settings, nonce)))
        return {"id": player_id, "nonce": nonce}

    made = await write_once(request, f"address {address}", create)
    token, recovery_code = token_from(settings, made["nonce"]), recovery_code_from(settings, made["nonce"])
    return answer({"id": made["id"], "token": token, "recovery_code": recovery_code})


@routes.post(f"{API}/players/recover")
async def recover(request: web.Request) -> web.Response:
    wiring = request.app[GATEWAY].wiring
    recovery_hash = hash_recovery_code(text_field(await read_json(request), "recovery_code", 100))
    nonce, now = wiring.random_hex(32), wiring.clock()

    def add_token(db: Connection) -> Json:
        player_id = players.with_recovery_code(db, recovery_hash)
        players.add_token(db, now, player_id, hash_secret(token_from(wiring.settings, nonce)))
        return {"id": player_id, "nonce": nonce}

    with guessing_is_limited(request):
        made = await write_once(request, f"address {address_of(request)}", add_token)
    return answer({"id": made["id"], "token": token_from(wiring.settings, made["nonce"])})


@routes.get(f"{API}/me")
async def me(request: web.Request) -> web.Response:
    player = await player_of(request)
    return answer(
        {"id": player.id, "name": player.name, "cards": player.cards, "held": player.held, "room": player.room_code}
    )


@routes.post(f"{API}/me/name")
async def rename(request: web.Request) -> web.Response:
    player = await player_of(request)
    name = text_field(await read_json(request), "name", MOST_NAME_CHARACTERS, "bad_name")

    def change(db: Connection) -> Json:
        players.change(db, player.id, name=name)
        return {"name": name}

    return answer(await write_once(request, player.id, change))


@routes.get(f"{API}/me/statement")
async def statement(request: web.Request) -> web.Response:
    player, (before, limit) = await player_of(request), page_asked(request)
    entries = await request.app[GATEWAY].store.read(ledger.statement, player.id, before, limit + 1)
    return page("entries", [(entry["id"], entry) for entry in entries], limit)


@routes.post(f"{API}/me/recovery-code")
async def new_recovery_code(request: web.Request) -> web.Response:
    player, wiring = await player_of(request), request.app[GATEWAY].wiring
    await read_json(request)
    nonce = wiring.random_hex(32)

    def replace(db: Connection) -> Json:
        players.change(db, player.id, recovery_hash=hash_recovery_code(recovery_code_from(wiring.settings, nonce)))
        return {"nonce": nonce}

    made = await write_once(request, player.id, replace)
    return answer({"recovery_code": recovery_code_from(wiring.settings, made["nonce"])})


@routes.get(f"{API}/me/tokens")
async def tokens(request: web.Request) -> web.Response:
    player, current = await player_of(request), hash_secret(bearer(request))
    return answer({"tokens": await request.app[GATEWAY].store.read(players.list_tokens, player.id, current)})


@routes.post(f"{API}/me/tokens/revoke")
async def revoke(request: web.Request) -> web.Response:
    player, body = await player_of(request), await read_json(request)
    only_id = None if body.get("id") is None else text_field(body, "id", 64)
    keep_hash = hash_secret(bearer(request)) if only_id is None else None
    revoked = await write_once(
        request, player.id, lambda db: {"revoked": players.revoke_tokens(db, player.id, only_id, keep_hash)}
    )
    request.app[GATEWAY].recheck_everywhere(player.id)
    return answer(revoked)
