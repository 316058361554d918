"""The title and the card that a chat shows for a link to this site. They tell no more than the invitation does."""

import asyncio
import re
from contextlib import suppress
from html import escape
from typing import NamedTuple

from aiohttp import web

from cluster.store.clubs import hall
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms import listing
from engine.game import Json
from engine.room.texts import read_code
from engine.words import Refusal
from gateway.http.auth import guessing_is_limited
from gateway.http.context import GATEWAY, address_of, site_url_of
from gateway.http.models.common import GAME_NAMES

_STORE_S = 1
_DEFAULT_IMAGE = "/static/styles/share.png"
_HEAD = re.compile(r'<meta name="description" content="([^"]*)">\s*<title>([^<]*)</title>')


class Preview(NamedTuple):
    title: str
    description: str


async def with_preview(request: web.Request, page: str) -> str:
    live, found = request.app[GATEWAY].live.current, _HEAD.search(page)
    assert found is not None
    site = live.site_name or found[2]
    title, description = await _of_invitation(request) or Preview(site, found[1])
    card = {"title": title, "description": description, "site_name": site, "type": "website"}
    card["image"] = site_url_of(request) + (live.logo or _DEFAULT_IMAGE)
    tags = "".join(f'<meta property="og:{key}" content="{escape(value)}">' for key, value in card.items())
    head = f'<meta name="description" content="{escape(description)}"><title>{escape(title)}</title>{tags}'
    return page[: found.start()] + head + page[found.end() :]


async def _of_invitation(request: web.Request) -> Preview | None:
    """The page itself must load whatever the code is, and however the store is."""
    gateway, named = request.app[GATEWAY], request.match_info
    if "code" in named or "club_id" in named:
        with suppress(Refusal, StoreUnavailable, TimeoutError), guessing_is_limited(request):
            gateway.limits.requests.take(address_of(request))
            async with asyncio.timeout(_STORE_S):
                if "code" in named:
                    return _of_room(await gateway.store.read(listing.invitation, read_code(named["code"], 6)))
                club_id = read_code(named["club_id"], 7)
                return _of_club(await gateway.store.read(hall.invitation, club_id, gateway.live.seat_prices()))
    return None


def _of_room(room: Json) -> Preview:
    host = room["club"]["name"] if room["club"] else room["host"]
    pay = "亲友圈支付" if room["club"] else "AA支付" if room["pay"] == "split" else "房主支付"
    terms = [f"{len(room['seats'])}人", room["hands"] and f"{room['hands']}局", pay]
    title = f"{GAME_NAMES.get(room['game'], room['game'])} · 房间 {room['code']}"
    return Preview(title, f"{host}邀请你来一桌：{'，'.join(filter(None, terms))}")


def _of_club(club: Json) -> Preview:
    return Preview(f"亲友圈 · {club['name']}", f"{club['owner']}邀请你加入，已有 {club['members']} 人")
