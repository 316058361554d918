"""WeChat sign-in and Amap's pictures, against local stand-ins."""

import asyncio
from hashlib import sha1

import pytest
from aiohttp import web

from deploy.client import Client
from gateway import wechat as wechat_module
from tests.operations.rig import authorised, finish, page, tables_with, through_wechat
from tests.rooms.rig import http, refused
from tests.support.operating import get, post
from tests.support.stand_ins import APPS, PNG, TICKET, Amap, StandIn, as_wechat


@pytest.fixture
async def cluster(start_cluster, wechat):
    return await start_cluster(**wechat.settings)


async def everyone(cluster):
    return [player["name"] for player in (await get(cluster, "/players"))["players"]]


async def test_one_person_is_one_player_inside_wechat_and_outside_it(start_cluster, wechat, database_url):
    cluster = await start_cluster(**wechat.settings, open_signup=False, database=database_url)

    first, second = await asyncio.gather(through_wechat(cluster), through_wechat(cluster, inside=False))

    assert (first["id"], {first["created"], second["created"]}) == (second["id"], {True, False})
    me = await Client(cluster.url, second["token"]).request("GET", "/me")
    assert (me["name"], me["cards"]) == ("微信小李", 20)
    assert (await get(cluster, f"/players/{me['id']}"))["wechat"] == {
        "wxaccount": "o-wxaccount-xiaoli",
        "wxwebsite": "o-wxwebsite-xiaoli",
        "unionid": "u-xiaoli",
    }
    _, headers, picture = await page(cluster, f"/pictures/{me['id']}")
    assert (headers["Content-Type"], picture) == ("image/png", PNG)
    assert await tables_with(cluster, *APPS.values(), first["token"]) == set()


async def test_without_its_settings_there_is_no_wechat(start_cluster):
    anyone = Client((await start_cluster()).url)
    assert (await anyone.request("GET", "/info"))["wechat"] == {"inside": False, "outside": False}
    assert await refused(anyone.request("POST", "/wechat/start", {"inside": True})) == "wechat_not_found"


async def test_only_the_browser_that_began_can_finish_and_only_in_time(cluster, wechat):
    theirs, mine = await authorised(cluster), await authorised(cluster)
    guest = await cluster.player()
    for forged in ({"proof": mine["proof"]}, {"state": mine["state"][:-1] + "é"}, {"proof": "证明"}, {"link": True}):
        assert await refused(finish(cluster, theirs | forged, guest.token)) == "bad_state"
    cluster.skip(901)
    assert await refused(finish(cluster, theirs)) == "bad_state"
    assert [path for path, _ in wechat.calls if path.startswith("/sns")] == []


async def test_a_repeated_code_signs_in_only_the_browser_that_used_it(cluster):
    mine, theirs = await authorised(cluster), await authorised(cluster)
    made = await finish(cluster, mine)
    assert await finish(cluster, mine) == made
    assert await refused(finish(cluster, theirs | {"code": mine["code"]})) == "wechat_refused"
    assert await refused(finish(cluster, theirs | {"code": "made up"})) == "wechat_refused"
    assert await everyone(cluster) == ["微信小李"]


async def test_a_snapshot_user_gets_no_account(cluster, wechat):
    wechat.visitor = {"person": "virtual", "nickname": "微信用户", "snapshot": True}
    assert await refused(through_wechat(cluster)) == "wechat_snapshot"
    assert await everyone(cluster) == []


@pytest.mark.parametrize("path", ["/sns/oauth2/access_token", "/sns/userinfo"])
async def test_a_failure_of_wechats_makes_no_account_and_logs_no_secret(cluster, wechat, path, caplog, monkeypatch):
    for fault in (
        lambda: as_wechat(errcode=45011, errmsg="api minute-quota reach limit"),
        lambda: web.Response(status=502),
        lambda: web.Response(text="<html>"),
        lambda: web.Response(text="[]"),
        lambda: web.Response(status=302, headers={"Location": "/elsewhere"}),
        "hang",
    ):
        wechat.faults[path] = fault
        monkeypatch.setattr(wechat_module, "TIMEOUT_S", 0.5 if fault == "hang" else 60)
        assert await refused(through_wechat(cluster)) == "wechat_failed"
    assert await everyone(cluster) == []
    logged = [record.getMessage() for record in caplog.records if record.name.startswith("gateway")]
    assert "errcode 45011" in logged[0]
    assert APPS["wxaccount"] not in str(logged)


@pytest.mark.parametrize(
    ("nickname", "name"), [("\u3164", None), ("坏 蛋", None), ("小\x14李\ud83d", "小 李"), ("🌸" * 30, "🌸" * 24)]
)
async def test_a_nickname_is_cleaned_and_never_refused(cluster, wechat, nickname, name):
    await post(cluster, "/settings", blocked_words=["坏蛋"])
    wechat.visitor["nickname"] = nickname
    made = await through_wechat(cluster)
    assert await everyone(cluster) == [name or f"玩家{made['id'][-4:].upper()}"]


async def test_a_bad_picture_keeps_nobody_out_and_none_is_fetched_from_elsewhere(cluster, wechat):
    async with StandIn() as elsewhere:
        wechat.faults["/page"] = lambda: web.Response(text="<script>", content_type="image/png")
        wechat.faults["/huge"] = lambda: web.Response(body=PNG + bytes(10**6))
        wechat.faults["/moved"] = lambda: web.Response(status=302, headers={"Location": elsewhere.url})
        for url in ("", None, elsewhere.url, *(wechat.url + path for path in wechat.faults)):
            wechat.visitor["headimgurl"] = url
            made = await through_wechat(cluster)
            assert (await page(cluster, f"/pictures/{made['id']}"))[0] == 204
        assert elsewhere.calls == []


async def test_a_guest_links_wechat_and_keeps_the_account(cluster, wechat):
    guest, other = await cluster.player("游客"), await cluster.player("别人")

    assert (await through_wechat(cluster, token=guest.token))["id"] == guest.player_id

    assert (await guest.request("GET", "/me/account"))["wechat"]
    assert (await through_wechat(cluster, inside=False))["id"] == guest.player_id
    assert await refused(through_wechat(cluster, token=other.token)) == "wechat_taken"
    wechat.visitor = {"person": "another", "nickname": "另一个"}
    assert await refused(through_wechat(cluster, token=guest.token)) == "wechat_taken"
    assert await refused(finish(cluster, await authorised(cluster, token=guest.token), other.token)) == "bad_state"
    assert await everyone(cluster) == ["别人", "游客"]


async def test_signing_in_again_undoes_nothing_that_an_operator_did(cluster):
    player = f"/players/{(made := await through_wechat(cluster))['id']}"
    await post(cluster, f"{player}/name", name="已改名", lock=True, remove_picture=True)
    await through_wechat(cluster)
    assert (await everyone(cluster), (await page(cluster, f"/pictures/{made['id']}"))[0]) == (["已改名"], 204)
    await post(cluster, f"{player}/ban")
    assert await refused(through_wechat(cluster)) == "banned"


async def test_a_share_card_is_signed_with_a_ticket_that_is_fetched_once(cluster, wechat):
    for code in ("123456", "654321"):
        url = f"https://pai.example/r/{code}"
        got = await Client(cluster.url).request("GET", f"/wechat/signature?url={url}")
        signed = f"jsapi_ticket={TICKET}&noncestr={got['nonce']}&timestamp={got['timestamp']}&url={url}"
        assert (got["app_id"], got["signature"]) == ("wxaccount", sha1(signed.encode()).hexdigest())
    assert len(wechat.calls) == 2
    for agent, allowed in (("Chrome MicroMessenger/8.0", True), ("Chrome", False)):
        policy = (await page(cluster, "/", **{"User-Agent": agent}))[1]["Content-Security-Policy"]
        assert (got["sdk_url"] in policy) == allowed

    cluster.skip(7200)
    wechat.faults["/cgi-bin/stable_token"] = lambda: as_wechat(errcode=40164, errmsg="not in whitelist")
    for _ in range(2):
        assert await refused(Client(cluster.url).request("GET", f"/wechat/signature?url={url}")) == "wechat_failed"
    assert len(wechat.calls) == 3


async def test_the_gateway_fetches_the_map_and_keeps_the_key(start_cluster):
    async with Amap() as amap:
        cluster = await start_cluster(amap_key="the-key", amap_url=amap.url)
        player = await cluster.player()

        def draw(*pins):
            return http("POST", cluster.url, "/me/map", player.token, json={"pins": pins})

        info = await player.request("GET", "/info")
        assert (info["map"], "the-key" in str(info)) == (True, False)
        assert (await draw("A:116.4,39.9"))[0] == 403
        await player.create_room("laomazi")
        assert await draw("A:116.4,39.9", "B:116.5,39.9") == (200, PNG)
        assert (await draw("A:1,2&key=x"))[0] == 400
        markers = "mid,0xC5281C,A:116.4,39.9|mid,0xC5281C,B:116.5,39.9"
        assert amap.calls == [("/v3/staticmap", {"size": "600*320", "markers": markers, "key": "the-key"})]
        amap.faults["/v3/staticmap"] = lambda: web.json_response({"info": "INVALID_USER_KEY", "key": "the-key"})
        status, answer = await draw("A:116.4,39.9")
        assert (status, "the-key" in str(answer)) == (502, False)
