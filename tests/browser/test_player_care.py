"""Reports, mutes and locked names, and a player's own data."""

import json

from playwright.async_api import expect

from tests.browser.halls import MARKUP, Circle
from tests.browser.layout import check_layout
from tests.browser.seating import take_over
from tests.support.playing import table

WECHAT = "Mozilla/5.0 (Linux; Android 13) Chrome/116.0 Mobile MicroMessenger/8.0.47"


async def test_a_seat_is_reported_and_a_mute_and_a_rename_are_explained(cluster, visit):
    async def reports():
        return (await cluster.admin.request("GET", "/admin/reports"))["reports"]

    async with table(cluster.url) as (host, rude, third):
        player = await take_over(visit, host)
        page, care = player.page, f"/admin/players/{host.player_id}"
        await rude.send({"t": "talk", "text": "笨蛋"})
        await player.press("menu")
        await player.press("warning", "menu")
        await expect(player.dialog("seat-report")).to_contain_text("聊天记录会一并提交")
        await player.press("send", "seat-report")
        await expect(player.dialog("seat-report")).to_contain_text("请选择")
        await page.fill("[name=note]", MARKUP)
        await player.choose("seat", 1)
        await player.choose("kind", "abuse")
        await check_layout(page, "seat-report")
        assert "已提交" in await player.toast_after("send", "seat-report")
        (report,) = await reports()
        assert (report["player"], report["kind"], report["note"]) == (rude.player_id, "abuse", MARKUP)
        assert report["chat"][0]["text"] == "笨蛋"

        await cluster.admin.request("POST", f"{care}/mute", {"seconds": 3600})
        await player.press("chat")
        await page.fill("[name=text]", "你才是")
        await player.press("send", "chat")
        await expect(player.dialog("chat").locator(".problem")).to_contain_text("禁言到")
        await expect(page.locator("[name=text]")).to_have_value("你才是")
        await check_layout(page, "muted")
        await player.close("chat")
        await cluster.admin.request("POST", f"{care}/name", {"name": "好好说话", "lock": True})
        await expect(page.locator(".toast")).to_contain_text("改成了“好好说话”")
        await expect(page.locator(".plate", has_text="好好说话")).to_be_visible()
        await player.press("menu")
        await player.press("user", "menu")
        await expect(player.dialog("account")).to_contain_text("已锁定你的昵称")
        await expect(player.dialog("account")).to_contain_text("禁言到")
        await expect(player.dialog("account").locator("[data-act=rename]")).to_have_count(0)

        await player.press("erase", "account")
        await page.fill("[name=word]", "注销")
        player.expect_refusal(409)
        await player.press("erase", "erase")
        await expect(player.dialog("erase")).to_contain_text("你还有座位")
        await player.press("keep", "erase")

        await page.goto(f"{player.url}/r/{third.state['room']}#match={third.state['match']}")
        await player.press("report-seat", "match")
        await player.choose("seat", 2)
        await player.choose("kind", "collusion")
        assert "已提交" in await player.toast_after("send", "seat-report")
        assert (await reports())[0]["player"] == third.player_id


async def test_a_player_takes_their_data_and_erases_the_account_though_the_answer_is_lost(cluster, visit):
    player = await visit("阿强")
    page, circle = player.page, await Circle.found(cluster, cards=0, owner=player.api)
    await player.press("account")
    await player.press("export", "account")
    async with page.expect_download() as download:
        await player.press("download", "my-data")
    assert json.loads((await (await download.value).path()).read_text())["player"]["name"] == "阿强"
    await player.close("my-data")

    await player.press("erase", "account")
    await page.fill("[name=word]", "注")
    await expect(player.dialog("erase").locator("[data-act=erase]")).to_be_disabled()
    await page.fill("[name=word]", "注销")
    player.expect_refusal(409)
    await player.press("erase", "erase")
    await expect(player.dialog("erase")).to_contain_text("转让或解散")
    await check_layout(page, "erase")

    await circle.club.post("/close")
    await page.route("**/me/erase", lambda route: route.fetch())
    await player.press("erase", "erase")
    await expect(player.dialog("erased")).to_be_visible()
    await expect(page.locator("dialog")).to_have_count(1)
    await expect(page.locator("#app [data-act=sign-in]")).to_be_attached()


async def test_in_wechat_the_data_is_copied(visit):
    player = await visit("阿强", user_agent=WECHAT, permissions=["clipboard-read", "clipboard-write"])
    await player.press("account")
    await player.press("export", "account")
    await expect(player.dialog("my-data")).to_contain_text("微信里不能下载")
    await expect(player.page.locator("[data-act=download]")).to_have_count(0)
    await check_layout(player.page, "my-data")
    assert await player.toast_after("copy", "my-data") == "已复制"
    assert json.loads(await player.page.evaluate("navigator.clipboard.readText()"))["player"]["name"] == "阿强"
