"""Creating, looking at and joining a room, and its voice clips."""

import re
import unicodedata

from aiohttp import web
from sqlalchemy import Connection

from cluster.bus import subjects
from cluster.store.db import idempotency
from cluster.store.rooms import clips, listing
from engine.game import Json
from engine.room.refusals import refusal
from engine.room.terms import read_setup
from engine.words import Refusal, Text
from gateway.http.access import guessing_is_limited, player_of
from gateway.http.api import API, GATEWAY, answer, bad_request, path_id, read_bytes, read_json, request_key, write_once

MOST_CLIP_BYTES = 512 * 1024
MOST_CLIP_S = 15
_AUDIO_TYPES = ("audio/wav", "audio/mp4", "audio/mpeg", "audio/webm", "audio/ogg")
_VOICE_PATIENCE_S = 6

routes = web.RouteTableDef()


@routes.post(f"{API}/rooms")
async def create(request: web.Request) -> web.Response:
    player, setup = await player_of(request), read_setup(await read_json(request))
    return answer(await request.app[GATEWAY].create_room(player.id, setup, request_key(request, player.id)))


@routes.get(f"{API}/rooms/{{code}}")
async def invitation(request: web.Request) -> web.Response:
    with guessing_is_limited(request):
        room = await request.app[GATEWAY].store.read(listing.open_room, _code(request))
    shown = {key: room[key] for key in ("code", "game", "options", "hands", "pay", "price", "started")}
    seats = [seat and {"name": seat["name"], "bot": seat["bot"]} for seat in room["roster"]]
    return answer({**shown, "share": room["price"] // len(seats), "seats": seats})


@routes.post(f"{API}/rooms/{{code}}/join")
async def join(request: web.Request) -> web.Response:
    player = await player_of(request)
    await read_json(request)
    with guessing_is_limited(request, player.id):
        return answer(await request.app[GATEWAY].join_room(player.id, _code(request), request_key(request, player.id)))


@routes.post(f"{API}/rooms/{{code}}/voice")
async def speak(request: web.Request) -> web.Response:
    gateway, player = request.app[GATEWAY], await player_of(request)
    room_id, media_type, seconds = player.room_id, request.content_type, _seconds(request)
    if media_type not in _AUDIO_TYPES:
        raise Refusal("bad_media_type", Text("不支持这种音频", f"A clip's type is one of: {', '.join(_AUDIO_TYPES)}"))
    if not (audio := await read_bytes(request, MOST_CLIP_BYTES)):
        raise bad_request("语音是空的", "The clip is empty")
    key = request_key(request, player.id)
    earlier = None if key is None else await gateway.store.read(idempotency.recall, key)
    if room_id is None or player.shard_id is None or player.room_code != _code(request):
        if earlier is None:
            raise refusal("not_seated")
        return answer(earlier)
    if earlier is None:
        gateway.limits.talk.take(player.id)
    clip_id, expires_at = gateway.wiring.random_hex(32), gateway.wiring.clock() + gateway.settings.clip_expiry_s

    def keep(db: Connection) -> Json:
        clips.add_clip(db, clip_id, room_id, player.id, media_type, audio, expires_at)
        return {"clip": clip_id}

    kept = await write_once(request, player.id, keep)
    message = {"t": "voice", "room": room_id, "player": player.id, "said": {**kept, "seconds": seconds}}
    await gateway.call(subjects.shard(player.shard_id), message, _VOICE_PATIENCE_S)
    return answer(kept)


@routes.get(f"{API}/clips/{{clip}}")
async def listen(request: web.Request) -> web.Response:
    gateway, player = request.app[GATEWAY], await player_of(request)
    now, clip_id = gateway.wiring.clock(), path_id(request, "clip")
    media_type, audio = await gateway.store.read(clips.read_clip, now, clip_id, player.room_id)
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return web.Response(body=audio, content_type=media_type, headers=headers)


def _code(request: web.Request) -> str:
    """As people paste it. Empty, and so the code of no room, unless it is six digits."""
    code = "".join(unicodedata.normalize("NFKC", request.match_info["code"]).split())
    return code if re.fullmatch("[0-9]{6}", code) else ""


def _seconds(request: web.Request) -> float | None:
    if (given := request.query.get("seconds")) is None:
        return None
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,20})?", given) or float(given) > MOST_CLIP_S:
        raise bad_request(f"语音最长 {MOST_CLIP_S} 秒", f"`seconds` must be a number from 0 to {MOST_CLIP_S}")
    return float(given)
