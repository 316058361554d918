"""Seeded nonsense at every route, frame, option and the judge: never a fault, a dead room or a change."""

import json
import re
from contextlib import asynccontextmanager
from functools import cache
from random import Random
from urllib.parse import quote

import aiohttp
import pytest
from sqlalchemy import select
from yarl import URL

from cluster.store import schema
from deploy.client import Client
from engine.judge import judge
from engine.registry import GAMES
from engine.room.snapshot import save_room
from gateway.http.api import ROUTES
from tests.support.local_cluster import LocalCluster
from tests.support.playing import first_of, play, table
from tests.support.raw import next_frame, raw_socket


class Raw(str):
    """JSON text that goes in as it is."""


TEXTS = ["", " ", "a\0b", "\ud800", "\uffff\u202e", "x" * 3000, "%_'; --", "../..", "*.>\r\n", "9" * 30, "-1", "１"]
NUMBERS = [0, -1, 2**31, 2**63 - 1, 2**64, -(2**63), 10**400, 1e308, 0.5]
TOO_DEEP = ["[" * 900 + "]" * 900, "[" * 5000 + "]" * 5000, '{"a":' * 400 + "1" + "}" * 400]
NONSENSE = [*TEXTS, *NUMBERS, *map(Raw, ["NaN", "1e999", *TOO_DEEP]), None, True, [], {}, [[]], [None], {"\0": {}}]


def encode(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{encode(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(encode, value)) + "]"
    return str(value) if isinstance(value, Raw) else json.dumps(value)


def spoilings(sound):
    """`sound` with each of its parts in turn left out, or replaced by each kind of nonsense."""
    yield from NONSENSE
    for key in sound if isinstance(sound, dict) else range(min(2, len(sound))) if isinstance(sound, list) else ():
        for part in spoilings(sound[key]):
            spoiled = sound.copy()
            spoiled[key] = part
            yield spoiled
        spoiled = sound.copy()
        del spoiled[key]
        yield spoiled


@asynccontextmanager
async def second_hand(folder, game="laomazi", **settings):
    """A cluster, and the client whose turn it is. Afterwards the hand must play to its end."""
    unlimited = dict.fromkeys(("wrong_codes_per_min", "signups_per_hour", "talk_per_min"), 10**6)
    async with LocalCluster(folder, **unlimited, **settings) as cluster, table(cluster.url, game, hands=2) as clients:
        await play(clients, until=lambda state: state["hand"] == 2 and state["legal"])
        mover = await first_of(clients, lambda state: state["legal"])
        yield cluster, mover
        await play(clients, until=lambda state: state["hand"] == 3)
        match = await mover.request("GET", f"/matches/{mover.state['match']}")
        flags = await cluster.database.read(lambda db: db.scalars(select(schema.rooms.c.flag)).all())
        assert (match["hands_played"], set(flags)) == (2, {None})


def stored(db):
    """All that a request could change, but for the memory of its own refusal and what the clock changes."""
    left_out = ("idempotency", "journal", "snapshots", "shards", "timeline", "retention_time", "retention_marks")
    return sorted(db.exec_driver_sql(_all_rows(left_out)).scalars())


# Whoever reads the feed gives its events their positions, and the vote supervisor fills the search index.
IN_PASSING = ("position", "searchable", "searchable_as")
DERIVED = ("search_names", "search_suffixes", "search_links", "daily_usage")


@cache
def _all_rows(left_out):
    """As one statement, since it runs after every request."""

    def as_text(table):
        cells = (f"coalesce(CAST(\"{each.name}\" AS TEXT), '-')" for each in table.c if each.name not in IN_PASSING)
        return f"SELECT '{table.name}|' || " + " || '|' || ".join(cells) + f" FROM {table.name}"

    return " UNION ALL ".join(
        as_text(table) for name, table in schema.metadata.tables.items() if name not in (*left_out, *DERIVED)
    )


SOUND_BODY = {
    "name": "阿强",
    "game": "laomazi",
    "options": {},
    "hands": 8,
    "pay": "owner",
    "hints": True,
    "seat": 1,
    "player": "abc",
    "kept": False,
    "bots": False,
    "level": "strong",
    "origin": "http://table.test",
    "recovery_code": "AAAA-BBBB",
    "id": "abc",
    "cards": 5,
    "external_id": "someone",
    "amount": 5,
    "reason": "a gift",
    "text": "hello",
    "charge": False,
    "read_only": True,
    "node": "node-9",
    "token": "abc",
    "sit": True,
    "spectators": True,
    "auto_play_s": 30,
    "notice": "今晚八点",
    "note": "我是老王",
    "remark": "表哥",
    "role": "member",
    "suspended": False,
    "low_cards": 5,
    "distinct_networks": True,
    "preset": "abc",
    "skip": ["abc"],
    "players": ["abc", "def"],
    "price": 3,
    "scope": "sign_in",
    "link": "abc",
    "next": "/r/123456",
    "expires_s": 60,
    "inside": True,
    "code": "abc",
    "state": "abc",
    "proof": "abc",
    "kind": "abuse",
    "confirm": True,
    "pins": ["A:111.7,29.03"],
    "lock": True,
    "remove_picture": True,
    "seconds": 60,
    "end_room": True,
    # Never valid, so that no webhook is called.
    "url": "hook",
}
SOUND_SETTINGS = {
    "games": {"baifen": {"open": True, "cards_per_seat": 1}},
    "free_period": {"from": 1, "until": 2},
    "notices": [{"text": "欢迎", "until": 2}],
    **dict.fromkeys(("cards_per_seat", "hands_per_card", "welcome_cards", "welcomes_per_address"), 8),
    **dict.fromkeys(("site_name", "operator_contact", "footer"), "茶馆"),
    "blocked_words": ["坏蛋"],
    "reserved_names": ["客服"],
    "open_signup": True,
    "maintenance": False,
    "practice": True,
    "sign_in_url": "https://club.example",
    "time_zone": "UTC",
}
DECLARED = {(route.method, route.path): route for route in ROUTES}


def fields_of(route, part):
    return list(route.models[part].rules()) if route and part in route.models else []


def test_the_sound_body_has_every_field_of_every_route():
    assert {name for route in ROUTES for name in fields_of(route, "body")} <= {*SOUND_BODY, *SOUND_SETTINGS}


def requests_for(rng, method, pattern, sound_id):
    """Paths with their queries, and bodies."""

    def escaped(text):
        return quote(text[:200].encode(errors="surrogatepass"), safe="")

    sound_path = re.sub(r"{\w+}", sound_id, pattern.replace("{n}", "1"))
    yield sound_path + "?unknown=%00", None
    for text in TEXTS:
        if "{" in pattern:
            yield re.sub(r"{\w+}", escaped(text), pattern), encode(SOUND_BODY)
        for key in fields_of(DECLARED.get((method, pattern)), "query"):
            yield f"{sound_path}?{key}={escaped(text)}", None
    if (method, pattern) == ("POST", "/api/v1/admin/settings"):
        # It refuses any key that it does not know, so each of its own is spoiled alone.
        spoiled = [{key: each} for key, sound in SOUND_SETTINGS.items() for each in spoilings(sound)]
        yield from ((sound_path, encode(body)) for body in rng.sample(spoiled, 300))
        yield sound_path, encode(dict.fromkeys(SOUND_SETTINGS))
    if method != "GET":
        for nonsense in NONSENSE:
            yield sound_path, encode(SOUND_BODY | dict.fromkeys(rng.sample(list(SOUND_BODY), 7), nonsense))
        yield from ((sound_path, body) for body in (b"\xff\xfe{", b"[]", b"{", TOO_DEEP[1]))


async def test_no_request_is_a_fault_and_a_refused_one_changes_nothing(tmp_path, database_url, monkeypatch):
    # Or each of some eighty unknown nodes is given seconds to turn up.
    monkeypatch.setattr("gateway.http.operators.cluster._NEW_NODE_S", 0.01)
    rng, statuses = Random(1), set()
    async with second_hand(tmp_path, database=database_url) as (cluster, _), aiohttp.ClientSession() as http:
        routes = [(route.method, route.resource.canonical) for route in cluster.runners[0].app.router.routes()]
        # The dashboard's stream never ends.
        for method, pattern in [route for route in routes if route[0] != "HEAD" and not route[1].endswith("/live")]:
            stranger = await Client.sign_up(cluster.url, "路人")
            token = cluster.admin_token if "/admin" in pattern or pattern == "/metrics" else stranger.token
            headers = {"Authorization": f"Bearer {token}"}
            before = await cluster.database.read(stored)
            for path, body in requests_for(rng, method, pattern, stranger.player_id):
                url = URL(cluster.url + path, encoded=True)
                async with http.request(method, url, data=body, headers=headers) as response:
                    answer = await response.read()
                statuses.add(response.status)
                assert response.status < 500, (method, path, body, answer)
                if response.status >= 400 and pattern.startswith("/api/"):
                    error = json.loads(answer)["error"]
                    # Formats keep their names. No other English word belongs in the Chinese message.
                    assert re.fullmatch("[^a-z]+", error["message"].replace("WebSocket", "")), error
                    # `not_found` is also the answer when a spoiled path leads to no route at all.
                    assert error["code"] in {*DECLARED[method, pattern].refusal_codes(), "not_found"}, (pattern, error)
                if method != "GET":
                    before, earlier = await cluster.database.read(stored), before
                    assert response.ok or before == earlier, (method, path, body)
            assert await cluster.database.read(stored) == before

    assert statuses >= {200, 400, 401, 404}


async def refusals_of(cluster, mover, sound_frames):
    """Sends every spoiling from the mover's seat. Only one that is acknowledged with a state may change the room."""
    shards = [actor._shard for actor in cluster.fleet.running.values() if actor._shard]
    [live] = [live for shard in shards if (live := shard._runner.rooms.get(mover.state["match"]))]
    frames, codes = [frame for sound in sound_frames for frame in spoilings({"id": "new", **sound})], set()
    await mover.close()
    async with raw_socket(cluster.url, mover.token) as socket:
        await next_frame(socket, "state")
        for number, frame in enumerate([b"\xff", b"{}", *frames]):
            before = save_room(live.room)
            if isinstance(frame, bytes):
                await socket.send_bytes(frame)
            else:
                await socket.send_str(encode(frame).replace('"new"', f'"fuzz-{number}"'))
            while (answer := await next_frame(socket))["t"] != "error" and "ack" not in answer:
                pass
            assert answer["t"] == "state" or save_room(live.room) == before, frame
            codes.add(answer.get("code"))
    await mover.__aenter__()
    return codes


async def test_no_command_is_a_fault_and_a_refused_one_changes_nothing(tmp_path):
    async with second_hand(tmp_path) as (cluster, mover):
        sound = [
            {"t": "ready", "entropy": "abc", "hand": 2, "room": mover.state["room"]},
            {"t": "vote", "vote": 1, "agree": True},
            {"t": "talk", "text": "hi"},
            {"t": "talk", "phrase": "hello"},
            {"t": "talk", "emoji": "😀"},
            {"t": "position", "lat": 1, "lon": 2},
            *({"t": kind} for kind in ("hint", "leave", "add_bot", "ping")),
        ]
        assert await refusals_of(cluster, mover, sound) == {None, "bad_frame", "stale", "wrong_phase"}


@pytest.mark.parametrize("game", GAMES)
async def test_no_move_option_or_record_is_a_fault(tmp_path, game):
    async with second_hand(tmp_path, game) as (cluster, mover), aiohttp.ClientSession() as http:
        # Well formed, and never legal, so that the hand stays where it is.
        moves = [
            {"do": mover.state["legal"][-1]["do"], "cards": ["x", "x"], "groups": [["x"]]},
            {"do": mover.state["legal"][0]["do"], "cards": ["x", "x"], "value": "x"},
        ]
        sound = [{"t": "move", "ask": mover.state["ask"], "move": move} for move in moves]
        codes = await refusals_of(cluster, mover, sound)
        assert codes > {"bad_frame", "bad_move", "stale"} and "room_fault" not in codes

        [hand] = (await mover.request("GET", f"/matches/{mover.state['match']}"))["hands"]
        for options in Random(1).sample(list(spoilings(hand["options"])), 60):
            body, headers = encode({"game": game, "options": options}), {"Authorization": f"Bearer {mover.token}"}
            async with http.post(f"{cluster.url}/api/v1/rooms", data=body, headers=headers) as response:
                # Sound options get as far as the store, where this player already has a seat.
                assert (await response.json())["error"]["code"] in ("bad_options", "bad_request", "already_seated")

        record = {key: hand[key] for key in ("game", "options", "carry", "deal")} | {"moves": hand["moves"][:2]}
        for spoiled in spoilings(record):
            answer = judge(spoiled)
            assert answer.get("error") or answer.get("reason") or "legal" in answer
            json.dumps(answer, ensure_ascii=False).encode()
