"""Creating, looking at, joining and hosting a room, and its voice clips."""

from hashlib import sha256

from aiohttp import web
from sqlalchemy import Connection

from cluster.bus import subjects
from cluster.messages.shard import PlayClip
from cluster.store.accounts.players import Player, must_not_be_muted
from cluster.store.db import idempotency
from cluster.store.rooms import clips, hosting, listing
from engine.game import Json
from engine.room import capabilities
from engine.room.refusals import refusal
from engine.words import Refusal, Text
from gateway.http.auth import ANYONE_WITH_GUESSES_LEFT, GUEST, PLAYER, Guest, guessing_is_limited
from gateway.http.bodies import read_bytes
from gateway.http.clubs.common import OPENING_REFUSALS, SEATING_REFUSALS
from gateway.http.context import GATEWAY, network_of
from gateway.http.idempotency import request_key, write_once
from gateway.http.models.common import Empty
from gateway.http.models.rooms import (
    ClipPath,
    ClipQuery,
    CreatedRoom,
    HostedRooms,
    Invitation,
    Joined,
    NewPractice,
    NewRoom,
    RoomCodePath,
    SeatToClear,
    SentClip,
)
from gateway.http.responses import PRIVATE_HEADERS
from gateway.http.routing import RouteGroup
from gateway.voice.shelf import Clip

MOST_CLIP_BYTES = 512 * 1024
_AUDIO_TYPES = ("audio/wav", "audio/mp4", "audio/mpeg", "audio/webm", "audio/ogg", "audio/flac")
_VOICE_TIMEOUT_S = 6
_HOSTS_REFUSALS = ["room_not_found", "not_owner", "wrong_phase", "room_fault", "unsupported"]
_HOSTS_REFUSALS += ["club_not_found", "not_member", "not_manager"]

open_routes = RouteGroup("open to all")
routes = RouteGroup("players")


@routes.post(
    "/rooms",
    "Create a room, and take seat 0 unless it is for others",
    access=PLAYER,
    answer=CreatedRoom,
    refusals=["already_seated", "insufficient_cards", "too_many_rooms", *OPENING_REFUSALS],
)
async def create(request: web.Request, player: Player, body: NewRoom) -> Json:
    key, looks_new = request_key(request, player.id), body.sit and player.room_id is None
    return await request.app[GATEWAY].rooms.create(player.id, body.setup(), key, body.sit, body.price, looks_new)


@routes.post(
    "/practice",
    "Open a free room for one hand against bots, with a coach",
    access=PLAYER,
    answer=CreatedRoom,
    refusals=["already_seated", "practice_off", "no_search", *(set(OPENING_REFUSALS) - {"price_changed"})],
)
async def practise(request: web.Request, player: Player, body: NewPractice) -> Json:
    gateway, key, looks_new = request.app[GATEWAY], request_key(request, player.id), player.room_id is None
    if looks_new:
        gateway.limits.practice.take(player.id)
    return await gateway.rooms.create(player.id, body.setup(), key, looks_new=looks_new, practice=body.level)


@routes.get("/me/rooms", "The open rooms that the player hosts, newest first", access=PLAYER, answer=HostedRooms)
async def hosted_rooms(request: web.Request, player: Player) -> Json:
    def shown(room: Json) -> Json:
        progress = {key: room[key] for key in ("totals", "hands_played", "created_at")}
        return {**listing.shown_terms(room), **progress, "match": room["id"], "seats": room["roster"]}

    return {"rooms": [shown(room) for room in await request.app[GATEWAY].store.read(hosting.open_rooms, player.id)]}


@open_routes.get(
    "/rooms/{code}",
    "What an invitation shows",
    access=ANYONE_WITH_GUESSES_LEFT,
    answer=Invitation,
    refusals=["room_not_found"],
)
async def invitation(request: web.Request, path: RoomCodePath) -> Json:
    with guessing_is_limited(request):
        return await request.app[GATEWAY].store.read(listing.invitation, path.code)


@routes.post(
    "/rooms/{code}/join",
    "Take a seat",
    access=GUEST,
    answer=Joined,
    refusals=[
        "room_not_found",
        "room_full",
        "already_seated",
        "insufficient_cards",
        "kicked",
        "room_fault",
        *SEATING_REFUSALS,
        "kept_apart",
    ],
)
async def join(request: web.Request, guest: Guest, path: RoomCodePath) -> Json:
    player = guest.player
    with guessing_is_limited(request, player.id):
        key = request_key(request, player.id)
        return await request.app[GATEWAY].rooms.join(player.id, path.code, key, network_of(request), guest.room)


@routes.post(
    "/rooms/{code}/kick",
    "Remove a guest or a bot before the start, or give up a kept seat",
    access=PLAYER,
    answer=Empty,
    refusals=[*_HOSTS_REFUSALS, "seat_empty", "cannot_kick_host", "stale", "practice_room"],
)
async def kick(request: web.Request, player: Player, path: RoomCodePath, body: SeatToClear) -> Json:
    with guessing_is_limited(request, player.id):
        key = request_key(request, player.id)
        await request.app[GATEWAY].rooms.kick(player.id, path.code, body.seat, body.player, body.kept, key)
    return {}


@routes.post(
    "/rooms/{code}/disband", "Close a room before the start", access=PLAYER, answer=Empty, refusals=_HOSTS_REFUSALS
)
async def disband(request: web.Request, player: Player, path: RoomCodePath) -> Json:
    with guessing_is_limited(request, player.id):
        await request.app[GATEWAY].rooms.disband(player.id, path.code, request_key(request, player.id))
    return {}


@routes.post(
    "/rooms/{code}/voice",
    "Send a voice clip to the table",
    access=PLAYER,
    upload="audio/*",
    answer=SentClip,
    cost=4,
    refusals=["bad_media_type", "not_seated", "room_not_found", "room_fault", "muted"],
)
async def speak(request: web.Request, player: Player, path: RoomCodePath, query: ClipQuery) -> Json:
    gateway, room_id, media_type, seconds = request.app[GATEWAY], player.room_id, request.content_type, query.seconds
    if media_type not in _AUDIO_TYPES:
        raise Refusal("bad_media_type", Text("不支持这种音频", f"A clip's type is one of: {', '.join(_AUDIO_TYPES)}"))
    if not (audio := await read_bytes(request, MOST_CLIP_BYTES)):
        raise Refusal("bad_request", Text("语音是空的", "The clip is empty"))
    key = request_key(request, player.id)
    earlier = None if key is None else await gateway.store.read(idempotency.recall, key)
    # The room commits the key with an empty answer. A repeat on any gateway works the id out again.
    clip_id = gateway.wiring.random_hex(32) if key is None else sha256(" ".join(key).encode()).hexdigest()[:32]
    if earlier == {}:
        return {"clip": clip_id}
    if room_id is None or player.shard_id is None or player.room_code != path.code:
        if earlier is None:
            raise refusal("not_seated")
        return earlier
    if earlier is None:
        must_not_be_muted(player.muted_until, gateway.wiring.clock())
        gateway.limits.talk.take(player.id)
    if earlier is None and gateway.offers(capabilities.CLIPS_IN_MEMORY):
        clip = Clip(room_id, player.id, network_of(request), media_type, audio, gateway.wiring.steady_clock())
        await gateway.clips.keep(clip_id, clip)
        message = PlayClip(room_id, player.id, clip_id, seconds, key)
    else:
        message = PlayClip(room_id, player.id, await _store_clip(request, player.id, room_id, clip_id, audio), seconds)
    await gateway.calls.call(subjects.shard(player.shard_id), message, _VOICE_TIMEOUT_S)
    return {"clip": message.clip_id}


async def _store_clip(request: web.Request, player_id: str, room_id: str, clip_id: str, audio: bytes) -> str:
    """During an upgrade from a release whose gateways find a clip nowhere else."""
    gateway, media_type = request.app[GATEWAY], request.content_type
    expires_at = gateway.wiring.clock() + gateway.settings.clip_expiry_s

    def keep(db: Connection) -> Json:
        clips.add_clip(db, clip_id, room_id, player_id, media_type, audio, expires_at)
        return {"clip": clip_id}

    return str((await write_once(request, player_id, keep)).get("clip", clip_id))


@routes.get(
    "/clips/{clip}",
    "A voice clip of the player's room",
    access=PLAYER,
    answer=None,
    media_type="audio/*",
    cost=2,
    refusals=["not_found"],
)
async def listen(request: web.Request, player: Player, path: ClipPath) -> web.Response:
    media_type, audio = await request.app[GATEWAY].clips.play(path.clip, player.room_id)
    return web.Response(body=audio, content_type=media_type, headers=PRIVATE_HEADERS)
