"""Every page of the dashboard, on a cluster in this process."""

import re

import pytest
from playwright.async_api import expect

from gateway.http.pages import WEB
from tests.browser.console import check_fit, confirm, open_page, sign_in
from tests.browser.layout import SIZES
from tests.support.operating import database_away, get, logged, post
from tests.support.playing import play, table

MARKUP = "<img src=x onerror=go()>"


def test_replays_have_all_of_the_players_styles():
    players, operators = (
        re.findall(r'href="(\S+\.css)"', (WEB / page).read_text()) for page in ("index.html", "admin/index.html")
    )
    assert operators[: len(players)] == players


@pytest.mark.parametrize("cluster", [{"nodes": 2}], indirect=True)
async def test_an_operator_settles_a_dispute_on_a_phone_in_chinese(cluster, visit):
    async with table(cluster.url, "huashui") as clients:
        await play(clients, until=lambda state: state["hand"] == 2)
        await clients[1].send({"t": "dissolve"})
        await clients[1].request("POST", "/me/name", {"name": MARKUP})
        heard = []
        clients[0].on_frame = heard.append
        operator = await sign_in(visit, cluster.admin_token, SIZES["upright"], "zh-CN")
        page = operator.page
        await expect(page.locator(".health h2")).to_have_text("一切正常")
        await check_fit(page, "overview")
        await operator.press("announce")
        await confirm(operator, "announce", text=MARKUP)

        await open_page(operator, "cluster")
        await page.click("[data-shard]")
        await operator.press("move", "shard")
        await confirm(operator, "move")
        await expect(page.locator("[data-event=move]")).to_contain_text("管理员指定")
        await check_fit(page, "cluster")

        await open_page(operator, "rooms")
        await page.fill("[name=q]", "nobody")
        await expect(page.locator(".blank")).to_have_text("没有符合条件的房间")
        await page.fill("[name=q]", "老王")
        await page.wait_for_selector(".data")
        await check_fit(page, "rooms")
        await page.click(f"text={clients[0].state['room']}")
        await expect(page.locator("[data-panel=seats]")).to_contain_text("小芳 发起了解散投票")
        await operator.press("replay")
        await operator.press("next")
        await expect(page.locator(".transport output")).to_contain_text("1/")
        await operator.press("back")
        await check_fit(page, "room")
        await operator.press("end-room")
        await operator.dialog("end-room").locator("[value=true]").check()
        await confirm(operator, "end-room", reason="有争议")
        await expect(page.locator("[data-panel=room]")).to_contain_text("已扣卡")
        assert (await clients[0].until(lambda state: state["phase"] == "closed"))["paid"] == [4, 0, 0, 0]
        assert {"t": "announcement", "text": MARKUP} in heard

    await open_page(operator, "players")
    await expect(page.locator("a.who", has_text=MARKUP)).to_be_visible()
    await check_fit(page, "players")
    async with page.expect_download() as download:
        await operator.press("export-players")
    assert (await (await download.value).path()).read_bytes().startswith(b"\xef\xbb\xbfid,name")
    await page.click("a.who:has-text('img')")
    await operator.press("ban")
    await confirm(operator, "ban")
    await page.wait_for_selector("[data-act=unban]")
    await check_fit(page, "player")
    for path, shown in (
        ("cards", "[data-panel=days] .data"),
        ("log", "tbody >> text=封禁玩家"),
        ("access", "[data-panel=tokens]"),
    ):
        await open_page(operator, path)
        await page.wait_for_selector(shown)
        await check_fit(page, path)
    assert await logged(cluster) == ["announce", "move_shard", "end_room", "ban"]
    assert await page.locator("img").count() == 0


async def test_a_read_only_token_sees_what_is_down_and_is_signed_out_when_revoked(cluster, visit):
    async with table(cluster.url):
        token = (await post(cluster, "/tokens", name="小李", read_only=True))["token"]
        operator = await sign_in(visit, token)
        page = operator.page
        line = page.locator("[data-panel=players] .plot-line")
        await expect(line).to_have_attribute("d", re.compile("M"))
        first_at = (await get(cluster, "/history"))["points"][0][0]
        await page.reload()
        await page.wait_for_selector("[data-live]")
        assert (
            await page.evaluate("import('/static/admin/feed.js').then(({feed}) => feed.history.points[0][0])")
            == first_at
        )

        await open_page(operator, "cluster")
        await page.wait_for_selector("[data-shard]")
        assert await page.locator("[data-act=drain], [data-act=rebalance], [data-act=announce]").count() == 0
        cluster.buses["gateway-0"].disconnect()
        with database_away(cluster):
            await expect(page.locator("[data-problem=nats_down]")).to_contain_text("1 room · 3 players")
            await expect(page.locator("[data-problem=store_down]")).to_be_visible()
            await expect(page.locator("[data-panel=map] > header .badge")).to_have_text("Stale")
            await expect(page).to_have_title(re.compile("Players are affected"))
            await check_fit(page, "down")
        cluster.buses["gateway-0"].reconnect()
        await expect(page.locator(".is-stale")).to_have_count(0)

    await post(cluster, "/tokens/revoke", name="小李")
    await page.fill("[name=token]", token)
    await operator.press("sign-in")
    await expect(page.get_by_role("alert")).to_have_text("That token is wrong, or has been revoked")
    # How many requests meet the outage or the revocation depends on when they come.
    operator.errors[:] = [error for error in operator.errors if not re.search("status of (401|503)", error)]
