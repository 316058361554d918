"""Operators' own tokens, and the audit log."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts.players import hash_secret
from cluster.store.operators import audit_log, tokens
from cluster.store.operators.tokens import Operator
from engine.game import Json
from engine.room.texts import MOST_NAME_CHARACTERS
from engine.words import Refusal, Text
from gateway.http.access import token_from
from gateway.http.api import API, GATEWAY, answer, page, page_asked, text_field
from gateway.http.operators.access import ADMIN, NAMED_PREFIX, operator_of
from gateway.http.operators.acting import Act, act_of
from gateway.http.operators.asking import words_asked

routes = web.RouteTableDef()


@routes.get(f"{API}/admin/me")
async def me(request: web.Request) -> web.Response:
    operator = await operator_of(request)
    return answer({**operator._asdict(), "manages_tokens": operator is ADMIN})


@routes.get(f"{API}/admin/tokens")
async def list_tokens(request: web.Request) -> web.Response:
    await operator_of(request)
    return answer({"tokens": await request.app[GATEWAY].store.read(tokens.list_tokens)})


@routes.post(f"{API}/admin/tokens")
async def add_token(request: web.Request) -> web.Response:
    act, name = await _act_on_token(request)
    wiring, operator = act.gateway.wiring, Operator(name, act.switch("read_only"))
    if name.casefold() == ADMIN.name:
        raise tokens.name_taken()
    nonce = wiring.random_hex(32)

    def add(db: Connection) -> Json:
        tokens.add_token(db, act.now, operator, hash_secret(NAMED_PREFIX + token_from(wiring.settings, nonce)))
        return {"nonce": nonce}

    made = await act.in_store(act.entry("add_token", name, read_only=operator.read_only), add)
    return answer({**operator._asdict(), "token": NAMED_PREFIX + token_from(wiring.settings, made["nonce"])})


@routes.post(f"{API}/admin/tokens/revoke")
async def revoke_token(request: web.Request) -> web.Response:
    act, name = await _act_on_token(request)

    def revoke(db: Connection) -> Json:
        tokens.revoke_token(db, name)
        return {}

    return answer(await act.in_store(act.entry("revoke_token", name), revoke))


@routes.get(f"{API}/admin/log")
async def read_log(request: web.Request) -> web.Response:
    await operator_of(request)
    target, skip, (before, limit) = words_asked(request, "target"), words_asked(request, "skip"), page_asked(request)
    entries = await request.app[GATEWAY].store.read(audit_log.read_log, target, skip, before, limit + 1)
    return page("entries", [(entry["id"], entry) for entry in entries], limit)


async def _act_on_token(request: web.Request) -> tuple[Act, str]:
    """Otherwise whoever holds a named token could outlast its revocation."""
    act = await act_of(request)
    if act.operator is not ADMIN:
        raise Refusal("forbidden", Text("只有管理员令牌能管理令牌", "Only the admin token manages tokens"))
    return act, text_field(act.body, "name", MOST_NAME_CHARACTERS, "bad_name")
