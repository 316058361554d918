"""Operators' own tokens, and the audit log."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store import operators
from cluster.store.operators import Operator
from cluster.store.players import hash_secret
from engine.game import Json
from engine.room.texts import MOST_NAME_CHARACTERS
from engine.words import Refusal, Text
from gateway.access import token_from
from gateway.admin.access import ADMIN, NAMED_PREFIX, operator_of
from gateway.admin.acting import Act, act_of
from gateway.admin.asking import words_asked
from gateway.api import API, GATEWAY, answer, page, page_asked, text_field

routes = web.RouteTableDef()


@routes.get(f"{API}/admin/me")
async def me(request: web.Request) -> web.Response:
    operator = await operator_of(request)
    return answer({**operator._asdict(), "manages_tokens": operator is ADMIN})


@routes.get(f"{API}/admin/tokens")
async def tokens(request: web.Request) -> web.Response:
    await operator_of(request)
    return answer({"tokens": await request.app[GATEWAY].store.read(operators.list_tokens)})


@routes.post(f"{API}/admin/tokens")
async def add_token(request: web.Request) -> web.Response:
    act, name = await _act_on_token(request)
    wiring, operator = act.gateway.wiring, Operator(name, act.switch("read_only"))
    if name.casefold() == ADMIN.name:
        raise operators.name_taken()
    nonce = wiring.random_hex(32)

    def add(db: Connection) -> Json:
        operators.add_token(db, act.now, operator, hash_secret(NAMED_PREFIX + token_from(wiring.settings, nonce)))
        return {"nonce": nonce}

    made = await act.in_store(act.deed("add_token", name, read_only=operator.read_only), add)
    return answer({**operator._asdict(), "token": NAMED_PREFIX + token_from(wiring.settings, made["nonce"])})


@routes.post(f"{API}/admin/tokens/revoke")
async def revoke_token(request: web.Request) -> web.Response:
    act, name = await _act_on_token(request)

    def revoke(db: Connection) -> Json:
        operators.revoke_token(db, name)
        return {}

    return answer(await act.in_store(act.deed("revoke_token", name), revoke))


@routes.get(f"{API}/admin/log")
async def audit_log(request: web.Request) -> web.Response:
    await operator_of(request)
    target, skip, (before, limit) = words_asked(request, "target"), words_asked(request, "skip"), page_asked(request)
    entries = await request.app[GATEWAY].store.read(operators.read_log, target, skip, before, limit + 1)
    return page("entries", [(entry["id"], entry) for entry in entries], limit)


async def _act_on_token(request: web.Request) -> tuple[Act, str]:
    """Otherwise whoever holds a named token could outlast its revocation."""
    act = await act_of(request)
    if act.operator is not ADMIN:
        raise Refusal("forbidden", Text("只有管理员令牌能管理令牌", "Only the admin token manages tokens"))
    return act, text_field(act.body, "name", MOST_NAME_CHARACTERS, "bad_name")
