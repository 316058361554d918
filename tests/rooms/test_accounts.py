"""Signing up, signing in elsewhere, and revoking."""

import pytest
import segno

from cluster.store import schema
from deploy.client import Client
from tests.rooms.rig import http, purse, refused

NAMES = ["阿强", "مريم", "Zoë O'Neil", "👨‍👩‍👧‍👦", "𠮷" * 24, '<b>"; DROP TABLE players;--', "a.b.* >"]
NOT_NAMES = ["", "   ", "\u200b", "\u3164", "字" * 25, "a\nb", "a\0b", "\u202eevil", 7, None, ["x"]]


async def test_a_name_may_be_any_script_and_must_be_one_visible_line(cluster_on_both):
    for name in NAMES:
        player = await cluster_on_both.player(name[:24])
        await player.create_room("laomazi")
        assert (await player.request("GET", "/me"))["name"] == player.state["seats"][0]["name"] == name[:24]
    for name in NOT_NAMES:
        assert await refused(Client.sign_up(cluster_on_both.url, name)) == "bad_name"


async def test_a_recovery_code_signs_in_a_second_device_however_it_is_typed(cluster):
    made = await Client(cluster.url).request("POST", "/players", {"name": "阿强"})
    first, stranger = Client(cluster.url, made["token"]), Client(cluster.urls[1])
    room = await first.create_room("laomazi")

    def recover(code):
        return stranger.request("POST", "/players/recover", {"recovery_code": code})

    code = made["recovery_code"]
    for typed in (code, f" {code.lower().replace('-', ' ')} ", "".join(chr(ord(each) + 0xFEE0) for each in code)):
        second = await recover(typed)
        assert (second["id"], second["token"] != made["token"]) == (made["id"], True)
    assert (await (await cluster.socket(second["token"])).state())["room"] == room
    assert await purse(first) == (20, 3)

    newer = (await first.request("POST", "/me/recovery-code"))["recovery_code"]
    assert await refused(recover(code)) == "bad_recovery_code"
    assert (await recover(newer))["id"] == made["id"]
    stored = str([await cluster.rows(table) for table in (schema.players, schema.tokens, schema.idempotency)])
    assert not [secret for secret in (made["token"], second["token"], code, newer) if secret in stored]


async def test_a_check_passes_only_the_players_own_current_recovery_code(cluster):
    made, others = [await Client(cluster.url).request("POST", "/players", {"name": name}) for name in ("阿强", "小芳")]
    player, code = Client(cluster.url, made["token"]), made["recovery_code"]

    def check(code, origin="https://pai.example"):
        return player.request("POST", "/me/recovery-code/check", {"recovery_code": code, "origin": origin})

    qr = [list(row) for row in segno.make_qr(f"https://pai.example/#recover={code}", error="m").matrix]
    assert await check(code.lower().replace("-", " ")) == {"current": True, "qr": qr}
    assert await check(code, origin=None) == {"current": True, "qr": None}
    assert await refused(check(code, origin="javascript:alert(1)")) == "bad_request"
    assert await check(others["recovery_code"]) == {"current": False, "qr": None}
    await player.request("POST", "/me/recovery-code")
    assert await check(code) == {"current": False, "qr": None}
    assert code not in str(await cluster.rows(schema.idempotency))


@pytest.mark.parametrize("by_id", [True, False], ids=["one token", "all the others"])
async def test_a_revoked_token_stops_working_and_its_socket_closes(cluster, by_id):
    made = await Client(cluster.url).request("POST", "/players", {"name": "阿强"})
    kept = Client(cluster.url, made["token"])
    lost = (await kept.request("POST", "/players/recover", made))["token"]
    socket = await cluster.socket(lost, gateway=1)
    [other] = [token["id"] for token in (await kept.request("GET", "/me/tokens"))["tokens"] if not token["current"]]
    assert await (await cluster.player()).request("POST", "/me/tokens/revoke", {"id": other}) == {"revoked": 0}

    assert await kept.request("POST", "/me/tokens/revoke", {"id": other} if by_id else {}) == {"revoked": 1}
    assert await socket.ending() == ("unauthorized", 4001)
    assert (await http("GET", cluster.url, "/me", lost))[0] == 401
    assert await purse(kept) == (20, 0)


async def test_an_operator_can_use_their_own_sign_in(start_cluster):
    cluster = await start_cluster(open_signup=False)
    assert await refused(Client.sign_up(cluster.url, "阿强")) == "signup_closed"

    body = {"name": "阿强", "cards": 5, "external_id": "wechat:42"}
    first, again = [await cluster.admin.request("POST", "/admin/players", body) for _ in range(2)]
    assert (again["id"], again["token"] != first["token"]) == (first["id"], True)
    assert [await purse(Client(cluster.url, made["token"])) for made in (first, again)] == [(5, 0)] * 2
    assert (await http("POST", cluster.url, "/admin/players", first["token"], json=body))[0] in (401, 403)
