"""Players and their cards, for operators."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store import ledger, players
from cluster.store.players import hash_secret
from engine.game import Json
from engine.room.texts import MOST_NAME_CHARACTERS
from gateway.access import token_from
from gateway.admin.access import operator_of
from gateway.api import API, GATEWAY, answer, bad_request, number_field, path_id, read_json, text_field, write_once

_MOST_CARDS_AT_ONCE = 10**9

routes = web.RouteTableDef()


@routes.post(f"{API}/admin/players")
async def add_player(request: web.Request) -> web.Response:
    operator, body, wiring = await operator_of(request), await read_json(request), request.app[GATEWAY].wiring
    name = text_field(body, "name", MOST_NAME_CHARACTERS, "bad_name")
    cards = 0 if body.get("cards") is None else number_field(body, "cards", 0, _MOST_CARDS_AT_ONCE)
    external_id = None if body.get("external_id") is None else text_field(body, "external_id", 200)
    new_id, nonce, now = wiring.random_hex(16), wiring.random_hex(32), wiring.clock()

    def create(db: Connection) -> Json:
        player_id = players.create(db, now, new_id, name, cards, "welcome", external_id)
        players.add_token(db, now, player_id, hash_secret(token_from(wiring.settings, nonce)))
        return {"id": player_id, "nonce": nonce}

    made = await write_once(request, f"operator {operator}", create)
    return answer({"id": made["id"], "token": token_from(wiring.settings, made["nonce"])})


@routes.post(f"{API}/admin/players/{{id}}/cards")
async def grant_cards(request: web.Request) -> web.Response:
    operator, body, player_id = await operator_of(request), await read_json(request), path_id(request, "id")
    amount = number_field(body, "amount", -_MOST_CARDS_AT_ONCE, _MOST_CARDS_AT_ONCE)
    if amount == 0:
        raise bad_request("amount 不能是 0", "`amount` must not be 0")
    reason, now = text_field(body, "reason", 200), request.app[GATEWAY].wiring.clock()

    def grant(db: Connection) -> Json:
        return {"cards": ledger.grant(db, now, player_id, amount, reason)}

    return answer(await write_once(request, f"operator {operator}", grant))
