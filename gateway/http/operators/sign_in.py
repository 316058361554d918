"""Sign-in links and external ids."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts import links, players
from cluster.store.accounts.players import hash_secret
from engine.game import Json
from gateway.http.context import GATEWAY, site_url_of
from gateway.http.credentials import link_from
from gateway.http.models.operators.players import PlayerPath
from gateway.http.models.operators.sign_in import AttachedId, LinkWish, NewExternalId, SignInLink, SiteSignIn
from gateway.http.operators.actions import OPERATOR_ACTION, SIGN_IN_ACTION, OperatorAction
from gateway.http.routing import ADMIN_API, RouteGroup

OF_A_PLAYER = ("player_not_found", "player_erased")

routes = RouteGroup("operators: access", ADMIN_API)


@routes.post(
    "/sign-in",
    "A one-time link for a user of your own site, who becomes a player if they are new",
    access=SIGN_IN_ACTION,
    answer=SignInLink,
    refusals=["banned"],
)
async def sign_in(request: web.Request, action: OperatorAction, body: SiteSignIn) -> Json:
    wiring, live = action.gateway.wiring, await action.gateway.live.read()
    new_id, nonce = wiring.random_hex(16), wiring.random_hex(32)

    def add(db: Connection) -> Json:
        player_id = players.with_external_id(db, body.external_id) or players.create(
            db, action.now, new_id, live.name_from(body.name, new_id), live.welcome_cards, "welcome", body.external_id
        )
        return _add_link(db, action, player_id, nonce, body.expires_s)

    made = await (action.unlogged(add) if action.operator.scope else action.in_store(action.entry("sign_in_link"), add))
    return _shown(request, made, body.next)


@routes.post(
    "/players/{id}/sign-in-link",
    "A one-time link that signs this player in",
    access=OPERATOR_ACTION,
    answer=SignInLink,
    refusals=[*OF_A_PLAYER, "banned"],
)
async def sign_in_link(request: web.Request, action: OperatorAction, path: PlayerPath, body: LinkWish) -> Json:
    nonce, entry = action.gateway.wiring.random_hex(32), action.entry("sign_in_link", path.id, reason=body.reason)
    made = await action.in_store(entry, lambda db: _add_link(db, action, path.id, nonce, body.expires_s))
    return _shown(request, made, body.next)


@routes.post(
    "/players/{id}/external-id",
    "Say which user of your own site this player is",
    access=OPERATOR_ACTION,
    answer=AttachedId,
    refusals=[*OF_A_PLAYER, "external_id_taken"],
)
async def attach_external_id(action: OperatorAction, path: PlayerPath, body: NewExternalId) -> Json:
    def attach(db: Connection) -> Json:
        players.attach_external_id(db, path.id, body.external_id)
        return {}

    await action.in_store(
        action.entry("attach_external_id", path.id, external_id=body.external_id, reason=body.reason), attach
    )
    return {"external_id": body.external_id}


def _add_link(db: Connection, action: OperatorAction, player_id: str, nonce: str, lifetime_s: int) -> Json:
    links.add(db, player_id, hash_secret(link_from(action.gateway.settings, nonce)), action.now + lifetime_s)
    return {"id": player_id, "nonce": nonce, "expires_at": action.now + lifetime_s}


def _shown(request: web.Request, made: Json, place: str) -> Json:
    """The secret follows the #, so that neither a log nor a chat's preview gets it."""
    path = f"{place}#link={link_from(request.app[GATEWAY].settings, made['nonce'])}"
    return {"id": made["id"], "url": site_url_of(request) + path, "path": path, "expires_at": made["expires_at"]}
