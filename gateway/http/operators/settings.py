"""The live settings, and the site's logo."""

from collections.abc import Callable
from hashlib import sha256

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts import pictures
from cluster.store.operators import live_settings
from cluster.store.operators.audit_log import AuditEntry
from engine.game import Json
from engine.room import capabilities
from engine.room.refusals import refusal
from engine.words import Refusal, Text
from gateway.core import Gateway
from gateway.http.bodies import RAW_BODY, read_json
from gateway.http.context import GATEWAY
from gateway.http.models.operators.settings import Logo, SettingChanges, ShownSettings
from gateway.http.operators.actions import OPERATOR_ACTION, PICTURE_ACTION, SETTINGS_ACTION, OperatorAction
from gateway.http.operators.auth import OPERATOR
from gateway.http.routing import ADMIN_API, RouteGroup

_WORD_LISTS = ("blocked_words", "reserved_names")

routes = RouteGroup("operators: settings", ADMIN_API)


@routes.get("/settings", "The live settings, beside their defaults", access=OPERATOR, answer=ShownSettings)
async def settings(request: web.Request) -> Json:
    return await _shown(request.app[GATEWAY])


@routes.post(
    "/settings",
    "Change some of them. They are in force everywhere once this answers",
    access=SETTINGS_ACTION,
    answer=ShownSettings,
    refusals=["unsupported"],
)
async def change_settings(request: web.Request, action: OperatorAction, body: SettingChanges) -> Json:
    wanted, entry = body.by_path(await read_json(request)), action.entry("change_settings")

    def change(db: Connection) -> None:
        before = live_settings.change(db, wanted)
        entry.detail["changes"] = {path: _logged(path, before.get(path), value) for path, value in wanted.items()}

    await _put_in_force(action, entry, change)
    return await _shown(action.gateway)


@routes.post(
    "/settings/logo",
    "Set the site's logo",
    access=PICTURE_ACTION,
    upload="image/*",
    answer=Logo,
    refusals=["bad_media_type", "unsupported"],
)
async def set_logo(request: web.Request, action: OperatorAction) -> Json:
    if (picture := pictures.as_picture(request[RAW_BODY])) is None:
        raise Refusal("bad_media_type", Text("只支持 PNG、JPEG、GIF 或 WEBP 图片", "A logo is PNG, JPEG, GIF or WebP"))
    path = f"/pictures/{pictures.LOGO}?v={sha256(picture.image).hexdigest()[:12]}"

    def save(db: Connection) -> None:
        live_settings.change(db, {"logo": path})
        pictures.save(db, pictures.LOGO, picture)

    await _put_in_force(action, action.entry("set_logo"), save)
    return {"logo": path}


@routes.post("/settings/logo/remove", "Remove the logo", access=OPERATOR_ACTION, answer=Logo, refusals=["unsupported"])
async def remove_logo(action: OperatorAction) -> Json:
    def remove(db: Connection) -> None:
        live_settings.change(db, {"logo": None})
        pictures.remove(db, pictures.LOGO)

    await _put_in_force(action, action.entry("remove_logo"), remove)
    return {"logo": None}


async def _put_in_force(action: OperatorAction, entry: AuditEntry, change: Callable[[Connection], None]) -> None:
    def work(db: Connection) -> Json:
        change(db)
        return {}

    gateway = action.gateway
    if not gateway.offers(capabilities.LIVE_SETTINGS):
        raise refusal("unsupported")
    await action.in_store(entry, work)
    await gateway.live.spread(gateway.live_gateways())


async def _shown(gateway: Gateway) -> Json:
    current = await gateway.live.read()
    return {
        **current.model_dump(),
        "defaults": gateway.live.defaults.model_dump(),
        "changed": sorted(gateway.live.changed),
    }


def _logged(path: str, before: list[str] | None, after: list[str] | None) -> Json:
    """Null stands for the default. A word list may be long, so only its difference is logged."""
    if path not in _WORD_LISTS:
        return {"from": before, "to": after}
    old, new = set(before or ()), set(after or ())
    return {"added": sorted(new - old), "removed": sorted(old - new)}
