"""Signing in with WeChat, pictures and share cards, against a stand-in."""

import pytest
from playwright.async_api import expect

from gateway.wechat import SDK_URL
from tests.browser.halls import Circle
from tests.browser.layout import check_layout
from tests.operations.rig import through_wechat
from tests.support.local_cluster import LocalCluster
from tests.support.playing import table
from tests.support.stand_ins import WeChat, as_wechat

INSIDE = {"user_agent": "Mozilla/5.0 (Linux; Android 13) Chrome/116.0 Mobile MicroMessenger/8.0.47"}
SDK = """window.wx = {
    config(given) { window.configured = given; },
    ready: (then) => then(),
    error() {},
    updateAppMessageShareData(card) { window.card = card; },
    updateTimelineShareData() {},
};"""
TRADE = "/sns/oauth2/access_token"


@pytest.fixture
async def wechat():
    async with WeChat() as running:
        yield running


@pytest.fixture
async def cluster(tmp_path, wechat):
    async with LocalCluster(tmp_path, **wechat.settings) as running:
        yield running


@pytest.fixture
async def code(cluster):
    async with table(cluster.url, people=1) as (owner,):
        yield owner.state["room"]


async def inside(visit, path):
    player = await visit(go=False, **INSIDE)
    await player.page.context.route(SDK_URL, lambda route: route.fulfill(body=SDK, content_type="text/javascript"))
    await player.open(path)
    return player


def authorisations(wechat):
    return [path for path, _ in wechat.calls if path.startswith("/connect/")]


async def test_a_tap_on_the_invitation_signs_in_and_returns_to_it(cluster, wechat, code, visit):
    circle = await Circle.found(cluster, cards=0)
    await cluster.admin.request("POST", "/admin/settings", {"open_signup": False})
    player = await inside(visit, f"/r/{code}")
    page = player.page
    await page.wait_for_function("(link) => window.card?.link === link", arg=f"{player.url}/r/{code}")
    assert (await page.evaluate("card"))["title"] == await page.title() == f"捉老麻子 · 房间 {code}"
    assert (await page.evaluate("configured"))["appId"] == "wxaccount"
    await check_layout(page, "wechat-invitation")
    assert authorisations(wechat) == []

    await player.press("wechat", "invitation")
    await expect(page.locator(".player")).to_contain_text("微信小李")
    await expect(player.dialog("invitation")).to_be_visible()
    await expect(page).to_have_url(f"{player.url}/r/{code}")
    await expect(page.locator(".reminder")).to_have_count(0)
    assert authorisations(wechat) == ["/connect/oauth2/authorize"]
    await page.go_back()
    await expect(page).to_have_title("牌桌 Paizhuo")
    await page.wait_for_function("(link) => window.card?.link === link", arg=f"{player.url}/")

    # Back through WeChat's own page sends the browser here once more.
    state = next(query["state"] for path, query in wechat.calls if path.startswith("/connect/"))
    await page.goto(f"{player.url}/wechat?code=again&state={state}")
    await expect(player.dialog("invitation")).to_be_visible()
    await expect(page.locator("dialog")).to_have_count(1)
    async with page.expect_response(lambda answer: "/pictures/" in answer.url and answer.status == 204):
        await player.press("sit", "invitation")
    await expect(page.locator(".plate .avatar-picture")).to_have_count(2)
    await check_layout(page, "wechat-table")

    visitor = await inside(visit, f"/c/{circle.id}")
    await visitor.page.wait_for_function("() => window.card?.title === '亲友圈 · 老友会'")


async def test_each_failure_says_why_and_keeps_the_invitation(wechat, code, visit):
    player = await inside(visit, f"/r/{code}")
    page, failure, person = player.page, player.dialog("not-signed-in"), wechat.visitor
    wechat.visitor = None
    await player.press("wechat", "invitation")
    await expect(page.locator(".toast")).to_contain_text("没有同意")

    wechat.visitor = {**person, "snapshot": True}
    player.expect_refusal(403)
    await player.press("wechat", "invitation")
    await expect(failure).to_contain_text("完整服务")
    await expect(player.dialog("invitation")).to_be_attached()
    await check_layout(page, "wechat-snapshot")

    wechat.visitor = person
    wechat.faults[TRADE] = lambda: as_wechat(errcode=40163, errmsg="code been used")
    player.expect_refusal(409)
    async with page.expect_response("**/wechat/finish"):
        await player.press("again", "not-signed-in")
    await expect(player.dialog("invitation")).to_be_attached()

    wechat.faults[TRADE] = "hang"
    await player.press("again", "not-signed-in")
    await expect(player.dialog("signing-in")).to_be_visible()
    del wechat.faults[TRADE]
    await page.reload()
    await expect(page.locator(".player")).to_contain_text("微信小李")
    await expect(player.dialog("invitation")).to_be_visible()
    await expect(page).to_have_url(f"{player.url}/r/{code}")


async def test_a_guest_links_wechat_by_its_qr_code_unless_it_is_taken(cluster, wechat, visit):
    await through_wechat(cluster)
    player = await visit(go=False)
    page = player.page
    await page.goto(f"{player.url}/wechat?code=forwarded&state=elsewhere")
    await expect(player.dialog("not-signed-in")).to_contain_text("不是在这个浏览器里发起的")
    await player.press("again", "not-signed-in")
    await check_layout(page, "sign-in-wechat")
    await page.fill("[name=entered]", "阿强")
    await player.press("enter", "sign-in")
    await player.press("later", "recovery")
    await expect(page.locator(".reminder")).to_be_visible()

    await player.press("account")
    player.expect_refusal(409)
    await player.press("link-wechat", "account")
    await expect(player.dialog("not-signed-in")).to_contain_text("不能合并")
    await player.press("ok", "not-signed-in")
    wechat.visitor = {"person": "aqiang", "nickname": "别的昵称"}
    async with page.expect_response(lambda answer: "/pictures/" in answer.url and answer.status == 200):
        await player.press("link-wechat", "account")
    await expect(player.dialog("account").locator(".ways")).to_contain_text("已绑定")
    await expect(page.locator(".player")).to_contain_text("阿强")
    await expect(page.locator(".reminder")).to_have_count(0)
    await expect(player.dialog("account").locator("[data-act=revoke]")).to_have_count(0)
    await check_layout(page, "account-linked")
    assert authorisations(wechat)[1:] == ["/connect/qrconnect"] * 2
