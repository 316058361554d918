"""The operator's live settings on an open page."""

from datetime import datetime
from zoneinfo import ZoneInfo

import aiohttp
import pytest
from playwright.async_api import expect

from tests.browser.halls import LONG, MARKUP, RICH, Circle
from tests.browser.layout import check_layout
from tests.browser.seating import take_over
from tests.support.playing import play, table
from tests.support.stand_ins import PNG

pytestmark = pytest.mark.parametrize("cluster", [RICH], indirect=True)


async def change(cluster, **settings):
    await cluster.admin.request("POST", "/admin/settings", settings)


async def unheard_site_frames(player):
    """From the next load on, as if each were still on its way. Returns the page's sockets."""
    sockets = []

    def between(socket):
        sockets.append(socket)
        socket.connect_to_server().on_message(lambda data: '"t":"site"' in str(data) or socket.send(data))

    await player.page.route_web_socket("**/socket", between)
    return sockets


async def test_the_lobby_follows_the_site_and_no_notice_covers_a_table(cluster, visit):
    player = await visit("阿强")
    page = player.page
    await expect(page.locator(".avatar-picture")).to_have_count(0)
    headers = {"Authorization": f"Bearer {cluster.admin_token}", "Content-Type": "image/png"}
    async with aiohttp.request("POST", f"{cluster.url}/api/v1/admin/settings/logo", data=PNG, headers=headers) as sent:
        assert sent.status == 200
    notices = [{"text": MARKUP + LONG * 3}, {"text": "今晚维护", "from": cluster.now() + 3600}]
    await change(
        cluster,
        site_name="老街坊棋牌室",
        footer="湘ICP备12345678号",
        operator_contact="微信 laojiefang",
        notices=notices,
        games={"baifen": {"open": False}},
        free_period={"until": cluster.now() + 1800},
    )
    await expect(page).to_have_title("老街坊棋牌室")
    await expect(page.locator(".brand h1")).to_have_text("老街坊棋牌室")
    await page.wait_for_function("() => document.querySelector('.brand img').naturalWidth")
    await expect(page.locator(".site-footer")).to_have_text("联系：微信 laojiefang湘ICP备12345678号")
    await expect(page.locator(".site-state")).to_contain_text("开房免费")
    await expect(page.locator("[data-game=baifen]")).to_be_disabled()
    await expect(page.locator(".site-notice")).to_contain_text(MARKUP)
    await check_layout(page, "site-lobby")
    await player.press("dismiss")
    await page.reload()
    await expect(page.locator(".site-state")).to_be_visible()
    await expect(page.locator(".site-notice")).to_have_count(0)

    await page.click("[data-game=laomazi]")
    await expect(player.dialog("create").locator(".price")).to_have_text("限时免费")
    await change(cluster, maintenance=True)
    await expect(player.dialog("create").locator("[data-act=create]")).to_be_disabled()
    await expect(page.locator(".site-state")).to_contain_text("维护中")
    await change(cluster, maintenance=False)
    await player.press("create", "create")
    await page.wait_for_selector(".at-table")
    await change(cluster, notices=[{"text": "今晚维护"}])
    await expect(page.locator("[data-act=menu].dotted")).to_be_visible()
    await expect(page.locator("dialog")).to_have_count(0)
    await player.press("menu")
    await player.press("sound", "menu")
    await expect(player.dialog("notices")).to_contain_text("今晚维护")
    await player.press("ok", "notices")
    await expect(page.locator("[data-act=menu].dotted")).to_have_count(0)


async def test_a_price_that_was_not_shown_takes_another_tap(cluster, visit):
    player = await visit("阿强", go=False)
    page, sockets = player.page, await unheard_site_frames(player)
    await player.open()
    await page.wait_for_load_state("networkidle")
    await page.click("[data-game=laomazi]")
    price = player.dialog("create").locator(".price b")
    await expect(price).to_have_text("3张房卡")
    await change(cluster, games={"laomazi": {"cards_per_seat": 2}})
    await sockets[-1].close()
    await expect(price).to_have_text("6张房卡")

    await change(cluster, games={"laomazi": {"cards_per_seat": 3}})
    player.expect_refusal(409)
    await player.double_tap(player.dialog("create").locator("[data-act=create]"), player.dialog("confirm").wait_for)
    await expect(player.dialog("confirm")).to_contain_text("现在是9张房卡")
    await player.close("confirm")
    await expect(price).to_have_text("9张房卡")
    assert (await player.api.request("GET", "/me"))["held"] == 0
    await player.press("create", "create")
    await page.wait_for_selector(".at-table")
    assert (await player.api.request("GET", "/me"))["held"] == 9


async def test_a_clubs_hall_and_report_follow_the_settings(cluster, visit):
    circle = await Circle.found(cluster)
    preset = await circle.preset()
    members = [await circle.member(name) for name in ("甲", "乙", "丙")]
    async with members[0], members[1], members[2]:
        await circle.table(preset, *members)
        await play(members)
    player = await visit("阿强", go=False, timezone_id="Asia/Tokyo")
    page = player.page
    await circle.admit(player.api, "manager")
    await circle.enter(player)
    empty = page.locator(f"[data-empty='{preset}'] [data-act=sit]")
    await change(cluster, games={"laomazi": {"open": False}}, notices=[{"text": "今晚维护"}])
    await expect(empty).to_be_disabled()
    await expect(page.locator("[data-act=quick-seat]")).to_contain_text("暂未开放")
    await check_layout(page, "site-hall")
    await player.press("notices")
    await player.press("ok", "notices")
    await player.press("report")
    await change(cluster, games={"laomazi": {"open": True}}, time_zone="America/New_York")
    (match,) = (await members[0].request("GET", "/matches"))["matches"]
    ended = datetime.fromtimestamp(match["closed_at"], ZoneInfo("America/New_York"))
    await page.click("[data-tab=week]")
    await page.click("[data-tab=matches]")
    await expect(player.dialog("report")).to_contain_text("按北美东部")
    await expect(page.locator(".played-match")).to_contain_text(f"{ended.month}月{ended.day}日 {ended:%H:%M}")
    await player.close("report")
    await circle.shown_to(player)

    await unheard_site_frames(player)
    await page.reload(wait_until="networkidle")
    await page.click(f"[data-tab='{preset}']")
    await expect(page.locator(".hall-price")).to_contain_text("3张房卡")
    await change(cluster, cards_per_seat=2)
    player.expect_refusal(409)
    await player.press("quick-seat")
    await expect(player.dialog("confirm")).to_contain_text("现在是6张房卡")
    await player.press("confirm", "confirm")
    await page.wait_for_selector(".at-table")


async def test_a_rematch_asks_again_when_each_share_has_changed(cluster, visit):
    async with table(cluster.url, pay="split") as clients:
        await play(clients)
        player = await take_over(visit, clients[0])
    await player.page.goto(f"{player.url}/#match={clients[1].state['match']}")
    await expect(player.dialog("match")).to_contain_text("每人1张房卡")
    await change(cluster, cards_per_seat=2)
    player.expect_refusal(409)
    await player.press("rematch", "match")
    await expect(player.dialog("confirm")).to_contain_text("现在是每人2张房卡")
    await player.press("confirm", "confirm")
    await player.page.wait_for_selector("[data-phase=waiting]")
    assert player.state["price"] == 6
