"""Players and their cards, for operators."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts import ledger, players
from cluster.store.accounts.players import hash_secret
from cluster.store.operators import directory, reports
from engine.game import Json
from engine.room.texts import MOST_NAME_CHARACTERS
from gateway.core import Gateway
from gateway.http.access import token_from
from gateway.http.api import (
    API,
    GATEWAY,
    answer,
    bad_request,
    number_field,
    number_in,
    page,
    page_asked,
    path_id,
    text_field,
)
from gateway.http.operators.access import operator_of
from gateway.http.operators.acting import act_of
from gateway.http.operators.asking import choice_asked, page_of_places, place_asked, words_asked

_MOST_CARDS_AT_ONCE = 10**9
_DEFAULT_DAYS, _MOST_DAYS = 30, 366

routes = web.RouteTableDef()


@routes.get(f"{API}/admin/players")
async def find_players(request: web.Request) -> web.Response:
    await operator_of(request)
    gateway, (before, limit) = request.app[GATEWAY], place_asked(request)
    words, banned_only = words_asked(request, "q"), choice_asked(request, "show", ["all", "banned"]) == "banned"
    found = await gateway.store.read(directory.find_players, words, banned_only, before, limit + 1)
    return page_of_places("players", [_shown(gateway, player) for player in found], limit)


@routes.get(f"{API}/admin/players/{{id}}")
async def one_player(request: web.Request) -> web.Response:
    await operator_of(request)
    gateway = request.app[GATEWAY]
    return answer(_shown(gateway, await gateway.store.read(directory.player_in_full, path_id(request, "id"))))


@routes.get(f"{API}/admin/players/{{id}}/statement")
async def statement(request: web.Request) -> web.Response:
    await operator_of(request)
    store, player_id, (before, limit) = request.app[GATEWAY].store, path_id(request, "id"), page_asked(request)
    if not (entries := await store.read(ledger.statement, player_id, before, limit + 1)):
        await store.read(directory.player_in_full, player_id)
    return page("entries", [(entry["id"], entry) for entry in entries], limit)


@routes.get(f"{API}/admin/usage")
async def usage(request: web.Request) -> web.Response:
    await operator_of(request)
    return answer({"days": await usage_asked(request)})


@routes.post(f"{API}/admin/players")
async def add_player(request: web.Request) -> web.Response:
    act = await act_of(request)
    body, wiring = act.body, act.gateway.wiring
    name = text_field(body, "name", MOST_NAME_CHARACTERS, "bad_name")
    cards = 0 if body.get("cards") is None else number_field(body, "cards", 0, _MOST_CARDS_AT_ONCE)
    external_id = None if body.get("external_id") is None else text_field(body, "external_id", 200)
    new_id, nonce = wiring.random_hex(16), wiring.random_hex(32)
    entry = act.entry("add_player", external_id=external_id)

    def create(db: Connection) -> Json:
        player_id = players.create(db, act.now, new_id, name, cards, "welcome", external_id)
        players.add_token(db, act.now, player_id, hash_secret(token_from(wiring.settings, nonce)))
        entry.detail.update({"amount": cards} if player_id == new_id else {"known": True})
        return {"id": player_id, "nonce": nonce}

    made = await act.in_store(entry, create)
    return answer({"id": made["id"], "token": token_from(wiring.settings, made["nonce"])})


@routes.post(f"{API}/admin/players/{{id}}/cards")
async def grant_cards(request: web.Request) -> web.Response:
    act, player_id = await act_of(request), path_id(request, "id")
    amount = number_field(act.body, "amount", -_MOST_CARDS_AT_ONCE, _MOST_CARDS_AT_ONCE)
    if amount == 0:
        raise bad_request("amount 不能是 0", "`amount` must not be 0")
    reason = act.reason()
    entry = act.entry("grant_cards" if amount > 0 else "correct_cards", player_id, amount=amount, reason=reason)
    return answer(await act.in_store(entry, lambda db: {"cards": ledger.grant(db, act.now, player_id, amount, reason)}))


@routes.post(f"{API}/admin/players/{{id}}/ban")
async def ban(request: web.Request) -> web.Response:
    return await _set_banned(request, True)


@routes.post(f"{API}/admin/players/{{id}}/unban")
async def unban(request: web.Request) -> web.Response:
    return await _set_banned(request, False)


@routes.post(f"{API}/admin/players/{{id}}/tokens/revoke")
async def revoke_tokens(request: web.Request) -> web.Response:
    act, player_id = await act_of(request), path_id(request, "id")

    def revoke(db: Connection) -> Json:
        directory.player_in_full(db, player_id)
        return {"revoked": players.revoke_tokens(db, player_id)}

    revoked = await act.in_store(act.entry("revoke_player_tokens", player_id, reason=act.note()), revoke)
    act.gateway.recheck_everywhere(player_id)
    return answer(revoked)


async def usage_asked(request: web.Request) -> list[Json]:
    gateway, days = request.app[GATEWAY], days_asked(request) or _DEFAULT_DAYS
    return await gateway.store.read(reports.usage, gateway.wiring.clock(), days)


def days_asked(request: web.Request) -> int | None:
    return number_in(request.query.get("days"), "days", 1, _MOST_DAYS)


async def _set_banned(request: web.Request, banned: bool) -> web.Response:
    act, player_id = await act_of(request), path_id(request, "id")

    def change(db: Connection) -> Json:
        players.change(db, player_id, banned=banned)
        return {"banned": banned}

    changed = await act.in_store(act.entry("ban" if banned else "unban", player_id, reason=act.note()), change)
    act.gateway.recheck_everywhere(player_id)
    return answer(changed)


def _shown(gateway: Gateway, player: Json) -> Json:
    """A gateway that died never noted that its sockets closed."""
    held_by = player.pop("gateway")
    return {
        **player,
        "online": held_by == gateway.id or held_by in gateway.heartbeats.fresh(gateway.heartbeats.gateways),
    }
