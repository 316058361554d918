"""What the API accepts and refuses, and which refusal wins. Released clients may rely on each row."""

import aiohttp
import orjson
import pytest
from yarl import URL

from tests.support.local_cluster import LocalCluster

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
TOO_LARGE = b"{" * 70_000
LONG_KEY = {"Idempotency-Key": "k" * 201}
WAV = {"Content-Type": "audio/wav"}
CARDS = "POST /admin/players/{player}/cards"
BAD = "400 bad_request"

# The caller, the request, its body, its headers if any, and the status with the refusal's code.
ROWS = [
    # Types are strict.
    ("player", "POST /me/name", {"name": 5}, "400 bad_name"),
    ("player", "POST /me/tokens/revoke", {"id": 5}, BAD),
    *(("player", "POST /rooms", {"game": "laomazi", "hands": n}, "400 bad_options") for n in (True, "5", 5.0, 0, 33)),
    ("player", "POST /rooms", {"game": "huashui", "hands": 0}, "400 bad_options"),
    ("player", "POST /rooms", {"game": "laomazi", "pay": ["owner"]}, "400 bad_options"),
    ("player", "POST /rooms", {"game": "laomazi", "options": {"king_forces_ace": 1}}, "400 bad_options"),
    ("player", "POST /rooms", {"game": ["laomazi"]}, "400 unknown_game"),
    *(("admin", CARDS, {"amount": n, "reason": "a"}, BAD) for n in (True, "5", 5.0, 0, 10**9 + 1)),
    ("admin", "POST /admin/rooms/none/end", {"charge": 1}, BAD),
    ("admin", "POST /admin/tokens", {"name": "a", "read_only": "true"}, BAD),
    # Null is as good as left out, except inside the options. Unknown fields are ignored, except there too.
    ("admin", "POST /admin/players", {"name": "a", "cards": None, "external_id": None, "unknown": 1}, "200"),
    ("player", "POST /me/name", {"name": None}, "400 bad_name"),
    ("player", "POST /rooms", {"game": None}, "400 unknown_game"),
    ("player", "POST /rooms", {"game": "laomazi", "options": {"king_forces_ace": None}}, "400 bad_options"),
    ("player", "POST /rooms", {"game": "laomazi", "options": {"unknown": 1}}, "400 bad_options"),
    # Text is trimmed, then measured in characters.
    ("player", "POST /me/name", {"name": f"\u3000{'😀' * 24}\x1f\n"}, "200"),
    *(("player", "POST /me/name", {"name": name}, "400 bad_name") for name in ("x" * 25, " ", "a\nb", "\u200b")),
    ("player", "POST /rooms", {"game": " laomazi"}, "400 unknown_game"),
    ("admin", "POST /admin/players/{player}/unban", {"reason": ""}, "200"),
    ("admin", "POST /admin/players/{player}/unban", {"reason": " "}, BAD),
    ("admin", CARDS, {"amount": 1, "reason": ""}, BAD),
    ("admin", "POST /admin/players", {"name": "a", "external_id": ""}, BAD),
    # The body as a whole, also where the route reads no field of it.
    ("player", "POST /me/name", BYTE_ORDER_MARK + b'{"name": "a"}', "200"),
    ("player", "POST /me/name", b"", "400 bad_name"),
    *(("player", "POST /me/recovery-code", body, "200") for body in (b"", b" \n", BYTE_ORDER_MARK)),
    *(("player", "POST /me/recovery-code", body, BAD) for body in (b"{", b"[]", b"null", b"\xff")),
    ("player", "POST /me/recovery-code", TOO_LARGE, "413 too_large"),
    # Queries.
    *(("player", f"GET /matches?{query}", None, "200") for query in ("limit=007", "limit=1&limit=x", "before=0", "a=")),
    *(("player", f"GET /matches?limit={n}", None, BAD) for n in ("", "0", "101", "%2B1", "1.0", "%201", "%EF%BC%91")),
    ("player", f"GET /matches?before={'9' * 19}", None, BAD),
    ("admin", "GET /admin/rooms?q=%20&show=&game=&before=1.5_a", None, "200"),
    *(("admin", f"GET /admin/rooms?{query}", None, BAD) for query in ("show=%20all", "game=go", "before=1", "shard=")),
    ("admin", "GET /admin/export/usage.csv?days=367", None, BAD),
    *(("player", f"POST /rooms/1/voice?seconds={n}", b"RIFF", WAV, BAD) for n in ("", "15.01", "1e1", "nan", "-1")),
    ("player", "POST /rooms/1/voice?seconds=15.0", b"RIFF", WAV, "403 not_seated"),
    # A malformed id is an unknown one, and a malformed number is a bad request.
    ("player", "GET /matches/a%00b", None, "404 match_not_found"),
    ("nobody", "GET /rooms/12345x", None, "404 room_not_found"),
    ("nobody", "GET /games/a!", None, "404 not_found"),
    ("player", "GET /matches/none/hands/0/replay", None, BAD),
    ("admin", "POST /admin/shards/x/move", {}, BAD),
    # Of several faults, who is calling comes first.
    ("nobody", "POST /me/name", TOO_LARGE, LONG_KEY, "401 unauthorized"),
    ("nobody", "GET /matches/none/hands/0/replay", None, "401 unauthorized"),
    ("player", "GET /admin/rooms?limit=0", None, "401 unauthorized"),
    ("banned", "POST /rooms", b"{", "403 banned"),
    ("read-only", "POST /admin/players", b"{", "403 forbidden"),
    ("nobody", "POST /players", TOO_LARGE, "403 signup_closed"),
    # That only the admin token manages tokens is checked between the body's syntax and its fields.
    ("operator", "POST /admin/tokens", b"{", BAD),
    ("operator", "POST /admin/tokens", {}, "403 forbidden"),
    # The body's size comes before the path, fields go in their order, and all come before any look-up.
    ("admin", "POST /admin/shards/x/move", TOO_LARGE, "413 too_large"),
    ("player", "POST /rooms", {"pay": 1, "options": [], "game": "go"}, "400 unknown_game"),
    ("admin", "POST /admin/players", {"cards": -1, "name": ""}, "400 bad_name"),
    ("admin", "POST /admin/players/none/cards", {}, BAD),
    ("player", "POST /rooms/1/voice?seconds=x", b"", BAD),
    ("player", "POST /rooms/1/voice", b"", "415 bad_media_type"),
    # A player's fields are checked before the key, and an operator's after it.
    ("player", "POST /me/name", {}, LONG_KEY, "400 bad_name"),
    ("player", "POST /me/name", {"name": "a"}, LONG_KEY, BAD),
    ("admin", "POST /admin/players", {}, LONG_KEY, BAD),
    ("player", "POST /me/name", {"name": "a"}, {"Idempotency-Key": "k" * 200}, "200"),
    ("player", "POST /me/name", {"name": "a"}, {"Idempotency-Key": ""}, "200"),
]


@pytest.fixture(scope="module")
async def send(tmp_path_factory):
    async with (
        LocalCluster(tmp_path_factory.mktemp("data"), open_signup=False) as cluster,
        aiohttp.ClientSession() as http,
    ):
        admin, tokens = cluster.admin, {"nobody": "", "admin": cluster.admin_token}
        player, banned = [await admin.request("POST", "/admin/players", {"name": "阿强"}) for _ in range(2)]
        await admin.request("POST", f"/admin/players/{banned['id']}/ban")
        tokens |= {"player": player["token"], "banned": banned["token"]}
        for name in ("operator", "read-only"):
            made = await admin.request("POST", "/admin/tokens", {"name": name, "read_only": name == "read-only"})
            tokens[name] = made["token"]

        async def send(caller, request, body, headers=None):
            method, path = request.format(player=player["id"]).split()
            url = URL(f"{cluster.url}/api/v1{path}", encoded=True)
            data = orjson.dumps(body) if isinstance(body, dict) else body
            headers = {"Authorization": f"Bearer {tokens[caller]}", **(headers or {})}
            async with http.request(method, url, data=data, headers=headers) as response:
                return response.status, await response.json()

        yield send


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row[0]} {row[1]} {ascii(row[2])[:50]}")
async def test_status_and_code(send, row):
    *request, expected = row
    status, answer = await send(*request)
    assert (f"{status} {answer['error']['code']}" if "error" in answer else str(status)) == expected


async def test_a_key_is_bound_to_the_body_as_sent_and_not_as_validated(send):
    async def rename(body):
        return await send("player", "POST /me/name", body, {"Idempotency-Key": "once"})

    assert await rename(b'{"name": " a ", "more": 1}') == (200, {"name": "a"})
    assert await rename(b'{"more":1,"name":" a "}') == (200, {"name": "a"})
    for other in (b'{"name": "a", "more": 1}', b'{"name": " a "}'):
        assert (await rename(other))[1]["error"]["code"] == "idempotency_conflict"


async def test_the_limit_on_guessing_comes_before_a_bad_path(tmp_path):
    async with LocalCluster(tmp_path, wrong_codes_per_min=0.1) as cluster, aiohttp.ClientSession(cluster.url) as http:
        statuses = [(await http.get(f"/api/v1/shared/none/hands/{n}/replay")).status for n in (0, 1, 0)]
    assert statuses == [400, 404, 429]
