"""From the lobby or a link into a club, and out of it."""

import pytest
from playwright.async_api import expect

from deploy.client import Client
from tests.browser.halls import LONG, MARKUP, RICH, Circle, followed, seated_at, tap
from tests.browser.layout import check_layout, layout_faults

pytestmark = pytest.mark.parametrize("cluster", [RICH], indirect=True, ids=[""])


async def test_a_stranger_applies_by_the_link_and_the_hall_opens_on_approval(cluster, visit):
    circle = await Circle.found(cluster, MARKUP)
    await circle.preset()
    player = await visit(path=f"/c/{circle.id}")
    page, application = player.page, player.dialog("application")
    await expect(application.locator(".club-name")).to_have_text(MARKUP)
    await expect(application).to_contain_text("捉老麻子")
    await check_layout(page, "club-application")

    await application.locator("input").fill("我" * 51)
    await player.press("apply", "application")
    await player.dialog("sign-in").locator("input").fill("小芳")
    player.expect_refusal(400)
    await player.press("enter", "sign-in")
    await player.close("recovery")
    await expect(application.locator(".problem")).to_contain_text("50")
    await expect(application.locator("input")).to_have_value("我" * 51)
    await application.locator("input").fill("我是老王的妹妹")
    await player.press("apply", "application")
    await expect(application).to_contain_text("等待管理员审核")
    (applicant,) = [each for each in (await circle.club.get("/members"))["members"] if each["role"] == "applicant"]
    assert (applicant["name"], applicant["note"]) == ("小芳", "我是老王的妹妹")

    await circle.club.set_role(applicant["player"], None)
    await expect(application.locator(".problem")).to_have_text("申请没有通过。")
    await player.press("apply", "application")
    await expect(application).to_contain_text("等待管理员审核")
    await page.reload()
    await expect(application).to_contain_text("等待管理员审核")
    await circle.club.set_role(applicant["player"], "member")
    await circle.shown_to(player)
    await expect(page.locator("dialog")).to_have_count(0)

    await player.press("more")
    await player.press("leave", "about")
    await player.press("confirm", "confirm")
    await expect(page.locator(".club-chip.broad")).to_have_count(2)
    await expect(page.locator("dialog")).to_have_count(0)
    assert (await circle.club.get())["members"] == 1


async def test_a_player_finds_a_club_withdraws_and_founds_their_own(cluster, visit):
    other = await Circle.found(cluster)
    player = await visit("阿强")
    page, finding = player.page, player.dialog("find-club")
    await player.press("clubs")
    await player.press("find", "clubs")
    player.expect_refusal(404)
    for typed, problem in (("123456", "七位数字"), ("0000000", "不存在")):
        await finding.locator("input").fill(typed)
        await player.press("enter", "find-club")
        await expect(finding.locator(".problem")).to_contain_text(problem)
        await expect(finding.locator("input")).to_have_value(typed)
    await finding.locator("input").fill(f"电话 7654321 https://pai.example/c/{other.id}")
    await player.press("enter", "find-club")
    await player.press("apply", "application")
    await expect(page.locator(".my-clubs")).to_have_text("老老友会待审核")
    await player.close("application")
    await player.press("withdraw", "clubs")
    await expect(page.locator("[data-club]")).to_have_count(0)
    assert (await other.club.get())["applications"] == 0

    await player.press("found", "clubs")
    await expect(page).to_have_url(f"{player.url}/#clubs/new-club")
    await page.reload()
    await player.dialog("new-club").locator("input").fill(LONG)
    await player.double_tap(player.dialog("new-club").locator("[data-act=enter]"))
    await expect(page.locator(".hall-blank")).to_contain_text("还没有玩法")
    (mine,) = (await player.api.request("GET", "/me/clubs"))["clubs"]
    assert (mine["name"], mine["role"]) == (LONG, "owner")
    await expect(page.locator("[data-act=quick-seat]")).to_be_disabled()

    await player.press("share")
    await expect(player.dialog("club-share")).to_contain_text(f"{player.url}/c/{mine['id']}")
    await page.wait_for_function("() => document.querySelector('img.qr').naturalWidth > 0")
    await check_layout(page, "club-share")


async def test_the_lobby_marks_a_managers_clubs_and_each_is_two_taps_from_a_seat(cluster, visit):
    player = await visit("阿强", locale="en-GB")
    page = player.page
    circles = [await Circle.found(cluster, name) for name in (LONG, MARKUP, "三")]
    presets = [await circle.preset() for circle in circles]
    for circle in circles:
        await circle.admit(player.api, "manager" if circle is circles[0] else "member")
    for circle in circles[:2]:
        await (await Client.sign_up(cluster.url, "小芳")).club(circle.id).apply()
        await circle.club.post("/settings", low_cards=500)
    await expect(page.locator(".my-clubs button")).to_have_text([f"{LONG}1 newLow", MARKUP, "三"])
    await check_layout(page, "lobby-with-clubs")
    await page.set_viewport_size({"width": 360, "height": 640})
    assert await layout_faults(page) == []
    await expect(page.locator(".game-tile").last).to_be_in_viewport(ratio=0.99)

    await page.tap(f"[data-club='{circles[2].id}']")
    await tap(player, page.locator("[data-act=quick-seat]:enabled"))
    code = await seated_at(player)
    assert [(table["code"], table["preset"]) for table in (await circles[2].club.get())["tables"]] == [
        (code, presets[2])
    ]


async def test_reload_back_and_forward_keep_to_the_hall(cluster, visit):
    circle = await Circle.found(cluster)
    preset = await circle.preset()
    player = await visit("阿强")
    page, address = player.page, f"{player.url}/c/{circle.id}"
    await circle.admit(player.api)
    await page.click("[data-club]")
    await page.click(f"[data-tab='{preset}']")
    await player.press("online")
    await expect(page).to_have_url(f"{address}#online")
    await page.reload()
    await expect(player.dialog("online").locator("li")).to_have_text(["阿阿强在线"])
    await expect(page.locator(".hall-tab[aria-pressed=true]")).to_have_text("快局")

    await page.go_back()
    await expect(page.locator("dialog")).to_have_count(0)
    await circle.shown_to(player)
    await page.go_back()
    await expect(page.locator(".lobby")).to_be_visible()
    await page.go_forward()
    await circle.shown_to(player)
    assert followed(player) == circle.id
    await page.go_forward()
    await expect(player.dialog("online")).to_be_visible()

    await page.goto(f"{address}#manage=fund")
    await circle.shown_to(player)
    await expect(page.locator("dialog")).to_have_count(0)
    player.expect_refusal(404)
    await page.goto(f"{player.url}/c/0000000")
    await expect(player.dialog("no-club")).to_contain_text("不存在")
    await expect(page).to_have_url(f"{player.url}/")


async def test_a_hall_that_does_not_load_says_so_and_a_reload_mends_it(cluster, visit):
    circle = await Circle.found(cluster)
    player = await visit("阿强")
    await circle.admit(player.api)
    await player.page.route("**/clubs/hall.js", lambda route: route.fulfill(status=503), times=1)
    player.expect_refusal(503)
    await player.page.click("[data-club]")
    await expect(player.dialog("confirm")).to_contain_text("没有加载成功")
    async with player.page.expect_navigation(wait_until="load"):
        await player.press("confirm", "confirm")
    await player.page.click("[data-club]")
    await circle.shown_to(player)
