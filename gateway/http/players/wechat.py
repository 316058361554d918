"""Signing in through WeChat. Nothing is stored until WeChat has named the visitor."""

import hmac
import re

from aiohttp import web
from sqlalchemy import Connection

from cluster import refusals
from cluster.live_settings import LiveSettings
from cluster.store.accounts import identities, pictures, players, welcomes
from cluster.store.accounts.players import hash_secret
from cluster.store.db import idempotency
from cluster.store.db.idempotency import RequestKey
from engine.game import Json
from engine.words import Refusal, Text
from gateway.http.auth import bearer
from gateway.http.context import GATEWAY, address_of, network_of, site_url_of
from gateway.http.credentials import proof_from, token_from
from gateway.http.models.wechat import (
    Signature,
    SignatureQuery,
    WeChatFinish,
    WeChatFinished,
    WeChatStart,
    WeChatStarted,
)
from gateway.http.routing import ANYONE, RouteGroup
from gateway.wechat import SDK_URL, Visitor

RETURN_PATH = "/wechat"

_STATE_S = 900
# Inside or outside WeChat, when it expires, and a nonce. WeChat allows only letters and digits.
_STATE = re.compile(r"([io])([0-9]{1,12})x[0-9a-f]{32}")
_OF_A_LINK = ("unauthorized", "banned", "wechat_not_found")

routes = RouteGroup("open to all")


@routes.post("/wechat/start", "Begin to sign in with WeChat", access=ANYONE, answer=WeChatStarted, refusals=_OF_A_LINK)
async def start(request: web.Request, body: WeChatStart) -> Json:
    gateway = request.app[GATEWAY]
    app, expires_at = gateway.wechat.app(body.inside), int(gateway.wiring.clock() + _STATE_S)
    state = f"{'i' if body.inside else 'o'}{expires_at}x{gateway.wiring.random_hex(32)}"
    return {
        "url": gateway.wechat.authorising_url(app, (body.origin or site_url_of(request)) + RETURN_PATH, state),
        "state": state,
        "proof": proof_from(gateway.settings, state, await _linking(request, body.link)),
    }


@routes.post(
    "/wechat/finish",
    "Trade WeChat's code for a token. A repeat gets the same one",
    access=ANYONE,
    answer=WeChatFinished,
    refusals=[*_OF_A_LINK, "bad_state", "wechat_refused", "wechat_snapshot", "wechat_taken", "wechat_failed"],
)
async def finish(request: web.Request, body: WeChatFinish) -> Json:
    gateway, linked_id = request.app[GATEWAY], await _linking(request, body.link)
    state, proof = _STATE.fullmatch(body.state), proof_from(gateway.settings, body.state, linked_id)
    if not (
        state and hmac.compare_digest(body.proof.encode(), proof.encode()) and gateway.wiring.clock() < int(state[2])
    ):
        why = Text(
            "登录已超时，或不是在这个浏览器里发起的，请重新登录",
            "This sign-in has expired, or began in another browser",
        )
        raise Refusal("bad_state", why)
    # WeChat takes a code once, but a reload or Back brings it here again.
    key = RequestKey(hash_secret(f"wechat {body.state} {body.code}"), "")
    if (made := await gateway.store.read(idempotency.recall, key)) is None:
        gateway.limits.wechat.take(address_of(request))
        try:
            visitor = await gateway.wechat.visitor(gateway.wechat.app(state[1] == "i"), body.code)
        except Refusal:
            if (made := await gateway.store.read(idempotency.recall, key)) is None:
                raise
        else:
            made = await _sign_in(request, key, visitor, linked_id)
    return {"id": made["id"], "token": token_from(gateway.settings, made["nonce"]), "created": made["created"]}


@routes.get(
    "/wechat/signature",
    "What a page inside WeChat needs to set its share card",
    access=ANYONE,
    answer=Signature,
    refusals=["bad_request", "wechat_not_found", "wechat_failed"],
)
async def signature(request: web.Request, query: SignatureQuery) -> Json:
    gateway = request.app[GATEWAY]
    signed = await gateway.wechat.signature(query.url, gateway.wiring.clock(), gateway.wiring.random_hex(16))
    return {**signed, "sdk_url": SDK_URL}


async def _linking(request: web.Request, link: bool) -> str | None:
    return (await request.app[GATEWAY].store.read(players.signed_in, hash_secret(bearer(request)))).id if link else None


async def _sign_in(request: web.Request, key: RequestKey, visitor: Visitor, linked_id: str | None) -> Json:
    gateway, network = request.app[GATEWAY], network_of(request)
    wiring, live = gateway.wiring, await gateway.live.read()
    new_id, nonce, now = wiring.random_hex(16), wiring.random_hex(32), wiring.clock()

    def sign_in(db: Connection) -> Json:
        if linked_id is not None:
            identities.link(db, visitor.user, linked_id)
        player_id = identities.find(db, visitor.user) or _create(db, now, live, new_id, visitor, network)
        if (player := players.locked(db, player_id)).banned:
            raise refusals.banned()
        identities.remember(db, visitor.user, player_id)
        if visitor.picture is not None and not player.name_locked:
            pictures.save(db, player_id, visitor.picture)
        players.add_token(db, now, player_id, hash_secret(token_from(wiring.settings, nonce)))
        return {"id": player_id, "nonce": nonce, "created": player_id == new_id}

    return await gateway.store.write(idempotency.once, now, key, sign_in)


def _create(db: Connection, now: float, live: LiveSettings, player_id: str, visitor: Visitor, network: str) -> str:
    name = live.name_from(visitor.nickname, player_id)
    return players.create(db, now, player_id, name, welcomes.take(db, now, live, network), "welcome")
