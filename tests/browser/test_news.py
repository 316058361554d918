"""What reaches an open page from the operator: announcements, bans, room cards and new releases."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from gateway.http import pages
from tests.browser.layout import check_layout
from tests.support.playing import table


async def operate(cluster, path, **body):
    return await cluster.admin.request("POST", f"/admin{path}", body)


@pytest.mark.usefixtures("long_hand")
async def test_announcements_outlast_the_end_of_a_room_and_a_reload_until_they_are_read(cluster, visit):
    player = await visit("阿强")
    page, notes = player.page, ["今晚十点维护", "<b>改到十一点</b>"]
    await player.create_room("laomazi")
    await player.start_with_bots()
    await player.turn()
    for count, note in enumerate(notes, 1):
        await operate(cluster, "/announcements", text=note)
        await expect(page.locator(".announced")).to_have_text(notes[:count])
    await operate(cluster, f"/rooms/{player.state['match']}/end", charge=False, reason="维护")
    for _ in range(2):
        await expect(player.dialog("settlement")).to_be_visible()
        await expect(page.locator("dialog[open]").last.locator(".announced")).to_have_text(notes)
        await page.reload()
    await player.press("ok", "announcement")
    await player.press("lobby", "settlement")
    await page.reload()
    await player.press("settings")
    await expect(player.dialog("announcement")).to_have_count(0)


async def test_an_unbanned_player_is_back_in_the_seat_whether_or_not_they_reloaded(cluster, visit):
    player = await visit("阿强", go=False)
    page, path = player.page, f"/players/{player.api.player_id}"
    await page.clock.install()
    await player.open()
    code = await player.create_room("laomazi")
    # The page asks again for as long as the ban lasts.
    for _ in range(100):
        player.expect_refusal(403)
    for reloads in (False, True):
        await operate(cluster, f"{path}/ban", reason="误封")
        await expect(player.dialog("banned")).to_be_visible()
        if reloads:
            await page.reload()
            await expect(player.dialog("banned")).to_be_visible()
        await page.keyboard.press("Escape")
        async with page.expect_response(lambda response: response.status == 403):
            await page.clock.fast_forward(5000)
        await check_layout(page, "banned")
        await page.evaluate("window.samePage = true")
        await operate(cluster, f"{path}/unban", reason="误封")
        await page.clock.fast_forward(5000)
        await expect(page.locator(f"[data-room='{code}']")).to_be_visible()
        await expect(player.dialog("banned")).to_have_count(0)
        assert await page.evaluate("window.samePage")


@pytest.mark.parametrize("cluster", [{"welcome_cards": 2, "operator_contact": "微信 paizhuo"}], indirect=True)
async def test_an_invitation_says_what_is_missing_and_the_balance_follows_a_grant(cluster, visit):
    player = await visit("小芳")
    page, cards = player.page, f"/players/{player.api.player_id}/cards"
    await player.press("statement")
    await expect(player.dialog("statement")).to_contain_text("每人每8局1张房卡")
    await operate(cluster, cards, amount=-2, reason="发错了")
    await expect(player.dialog("statement").locator("li b")).to_have_text(["更正", "获得"])
    await expect(player.dialog("statement").locator("dd").first).to_have_text("0")
    await player.close("statement")
    await expect(page.locator(".balance")).to_have_text("房卡0不足")
    await check_layout(page, "lobby-no-cards")

    async with table(cluster.url, hands=16, people=1, pay="split") as (owner,):
        await player.open(f"/r/{owner.state['room']}")
        invitation = player.dialog("invitation")
        for words in ("你需支付2张房卡", "你有0张房卡，还差2张", "微信 paizhuo"):
            await expect(invitation).to_contain_text(words)
        await check_layout(page, "invitation-short")
        player.expect_refusal(402)
        await player.press("sit", "invitation")
        await expect(player.dialog("too-few-cards").locator("dd")).to_have_text(["2张房卡", "0张房卡", "2张房卡"])
        await player.close("too-few-cards")
        await operate(cluster, cards, amount=5, reason="充值")
        await expect(invitation).to_contain_text("你有5张房卡")
        await expect(invitation).not_to_contain_text("还差")
        await expect(page.locator(".balance")).to_have_text("房卡5")
        await player.press("sit", "invitation")
        await expect(page.locator("[data-room]")).to_be_visible()


async def test_a_new_release_is_loaded_in_the_lobby_and_never_at_a_table_or_over_a_dialog(
    cluster, visit, tmp_path, monkeypatch
):
    player = await visit("阿强", go=False)
    page = player.page
    await page.clock.install()
    await player.open()
    await player.create_room("laomazi")
    release = page.locator("meta[name=release]")
    old = await release.get_attribute("content")

    upgraded = shutil.copytree(pages.WEB, tmp_path / "web")
    with (upgraded / "main.js").open("a") as main:
        main.write("// A later release.\n")
    monkeypatch.setattr(pages, "WEB", upgraded)
    port = urlsplit(cluster.url).port
    await cluster.runners.pop().cleanup()
    await cluster.start_gateway(port)

    async def stays():
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        await page.clock.run_for(4000)
        # A reload begins by asking for this, so once a later request is answered, none has begun.
        await page.evaluate("fetch('/healthz')")
        assert f"{player.url}/site.json" not in asked
        assert await release.get_attribute("content") == old

    await player.press("menu")
    await expect(player.dialog("menu").locator("[data-act=refresh]")).to_be_visible()
    await player.close("menu")
    await stays()
    await player.press("menu")
    await player.press("exit", "menu")
    await player.press("confirm", "confirm")
    await expect(player.dialog("closed")).to_be_visible()
    await stays()
    await player.press("ok", "closed")
    await page.clock.run_for(3400)
    await expect(release).not_to_have_attribute("content", old)
    await expect(page.locator(".player .name")).to_have_text("阿强")
    player.errors[:] = [error for error in player.errors if "WebSocket connection" not in error]
