"""JSON responses, and the HTTP status of each refusal."""

import math

import orjson
from aiohttp import web

from engine.words import Refusal
from gateway.limits import RateLimited

PRIVATE_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

_STATUSES = {
    401: ("unauthorized", "bad_recovery_code", "bad_link", "bad_state"),
    402: ("insufficient_cards",),
    403: (
        "signup_closed",
        "banned",
        "forbidden",
        "not_seated",
        "not_owner",
        "kicked",
        *("muted", "name_locked", "wechat_snapshot"),
        *("not_member", "not_manager", "not_club_owner", "blocked", "member_suspended", "club_suspended", "kept_apart"),
    ),
    405: ("method_not_allowed",),
    409: (
        "room_full",
        "already_seated",
        "match_unfinished",
        "idempotency_conflict",
        "room_fault",
        "name_taken",
        "node_closed",
        "unsupported",
        "wrong_phase",
        "stale",
        "seat_empty",
        "cannot_kick_host",
        "no_rematch",
        *("practice_off", "practice_room", "no_search"),
        *("price_changed", "game_closed", "maintenance", "external_id_taken", "wechat_taken", "wechat_refused"),
        *("player_erased", "player_in_room", "already_resolved", "too_many_webhooks", "too_many_reports"),
        *("too_many_rooms", "too_many_clubs", "too_many_applications", "too_many_presets", "too_many_groups"),
        *("club_full", "owner_must_stay", "preset_name_taken", "member_offline", "member_seated"),
    ),
    410: ("cursor_expired",),
    413: ("too_large",),
    415: ("bad_media_type",),
    429: ("rate_limited",),
    500: ("internal",),
    502: ("wechat_failed", "map_failed"),
    503: ("unavailable", "cluster_full", "too_slow", "search_away", "search_busy"),
}
_STATUS_OF = {code: status for status, codes in _STATUSES.items() for code in codes}


def status_of(code: str) -> int:
    return 404 if code.endswith("not_found") else _STATUS_OF.get(code, 400)


def encoded(body: object) -> bytes:
    # SQLAlchemy names a row's columns with a subclass of str.
    return orjson.dumps(body, option=orjson.OPT_NON_STR_KEYS)


def json_response(body: object, status: int = 200) -> web.Response:
    return web.Response(body=encoded(body), status=status, content_type="application/json", headers=PRIVATE_HEADERS)


def refusal_response(refusal: Refusal) -> web.Response:
    response = json_response({"error": refusal.json()}, status_of(refusal.code))
    if isinstance(refusal, RateLimited):
        response.headers["Retry-After"] = str(math.ceil(refusal.retry_after_s))
    return response
