"""Operators' own tokens."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts.players import hash_secret
from cluster.store.operators import tokens
from cluster.store.operators.tokens import Operator
from engine.game import Json
from engine.words import Refusal, Text
from gateway.http.context import GATEWAY
from gateway.http.credentials import token_from
from gateway.http.models.common import Empty
from gateway.http.models.operators.tokens import CurrentOperator, IssuedToken, NamedTokenList, NewToken, TokenName
from gateway.http.operators.actions import ADMIN_ACTION, OperatorAction
from gateway.http.operators.auth import ADMIN, NAMED_PREFIX, OPERATOR, SCOPED_PREFIX
from gateway.http.routing import ADMIN_API, RouteGroup

routes = RouteGroup("operators: access", ADMIN_API)


@routes.get("/me", "Whose token this is", access=OPERATOR, answer=CurrentOperator)
async def me(operator: Operator) -> Json:
    return {"name": operator.name, "read_only": operator.read_only, "manages_tokens": operator is ADMIN}


@routes.get("/tokens", "The named tokens", access=OPERATOR, answer=NamedTokenList)
async def list_tokens(request: web.Request) -> Json:
    return {"tokens": await request.app[GATEWAY].store.read(tokens.list_tokens)}


@routes.post(
    "/tokens",
    "Make a named token; for the admin token only",
    access=ADMIN_ACTION,
    answer=IssuedToken,
    refusals=["name_taken"],
)
async def add_token(action: OperatorAction, body: NewToken) -> Json:
    wiring, operator = action.gateway.wiring, Operator(body.name, body.read_only, body.scope)
    if body.name.casefold() == ADMIN.name:
        raise tokens.name_taken()
    if body.scope is not None and body.read_only:
        raise Refusal("bad_request", Text("登录令牌不能是只读的", "A token with a `scope` cannot be `read_only`"))
    nonce, prefix = wiring.random_hex(32), NAMED_PREFIX if body.scope is None else SCOPED_PREFIX

    def add(db: Connection) -> Json:
        tokens.add_token(db, action.now, operator, hash_secret(prefix + token_from(wiring.settings, nonce)))
        return {"nonce": nonce}

    made = await action.in_store(action.entry("add_token", body.name, read_only=body.read_only, scope=body.scope), add)
    return {**operator._asdict(), "token": prefix + token_from(wiring.settings, made["nonce"])}


@routes.post(
    "/tokens/revoke",
    "Revoke a named token; for the admin token only",
    access=ADMIN_ACTION,
    answer=Empty,
    refusals=["token_not_found"],
)
async def revoke_token(action: OperatorAction, body: TokenName) -> Json:
    def revoke(db: Connection) -> Json:
        tokens.revoke_token(db, body.name)
        return {}

    return await action.in_store(action.entry("revoke_token", body.name), revoke)
