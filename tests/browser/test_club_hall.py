"""A club's hall: its tables as they change, the ways to a seat and back, and what a manager does there."""

import re

import pytest
from playwright.async_api import expect

from deploy.client import Client
from tests.browser.halls import LONG, MARKUP, RICH, Circle, desk, expect_desks, followed, leave_table, seated_at, tap
from tests.browser.layout import check_layout
from tests.browser.test_bad_networks import network  # noqa: F401
from tests.support.playing import play

pytestmark = pytest.mark.parametrize("cluster", [RICH], indirect=True, ids=[""])

_HEAR = "async (frame) => (await import('/static/app/frames.js')).passOn(frame, null)"


async def test_tables_come_and_go_and_one_tap_sits_and_one_returns(cluster, visit):
    circle = await Circle.found(cluster, LONG)
    quick, slow = await circle.preset(), await circle.preset(MARKUP, "baifen", 8)
    player = await circle.visitor(visit, "阿强")
    page = player.page
    await expect_desks(player, quick, slow)
    code = await circle.table(slow, MARKUP, LONG)
    await circle.club.post("/settings", notice=f"八点开桌 {MARKUP}")
    await expect_desks(player, code, quick, slow)
    await expect(desk(player, code).locator(".chair .name")).to_have_text([MARKUP, LONG, "", ""])
    await expect(desk(player, code)).to_contain_text("差2人")
    await expect(page.locator(".hall-notice")).to_have_text(f"八点开桌 {MARKUP}")
    await check_layout(page, "hall")
    await page.click(f"[data-tab='{slow}']")
    await expect_desks(player, code, slow)
    await expect(page.locator(".hall-terms")).to_contain_text("陕西打百分8局")

    await player.double_tap(page.locator(f"[data-empty='{slow}'] button"))
    assert await seated_at(player) != code
    await leave_table(player)
    await circle.shown_to(player)
    await expect_desks(player, code, slow)
    await tap(player, desk(player, code).locator("[data-act=sit]"))
    assert await seated_at(player) == code
    await page.reload()
    await leave_table(player)
    await circle.shown_to(player)
    await player.press("quick-seat")
    assert await seated_at(player) == code
    await player.press("ready")
    await expect(page.locator("[data-act=ready]")).to_have_count(0)
    assert followed(player) is None


async def test_a_match_is_watched_outlives_its_preset_and_keeps_seats_for_a_rematch(cluster, visit, long_hand):
    circle = await Circle.found(cluster)
    preset, doomed = await circle.preset(), await circle.preset("旧玩法", hands=2, spectators=True)
    player = await circle.visitor(visit, "阿强")
    page = player.page
    one, two, three = [await circle.member(name) for name in ("老王", "小芳", "老李")]
    async with one, two, three:
        code = await circle.table(doomed, one, two, three)
        for member in (one, two, three):
            await member.ready()
        await expect(desk(player, code)).to_contain_text("第1/2局")
        await page.click(f"[data-tab='{doomed}']")
        await circle.club.post(f"/presets/{doomed}/remove")
        await expect(page.locator(".hall-tab")).to_have_text(["全部", "快局"])
        await expect_desks(player, preset, code)
        await expect(desk(player, code).locator(".desk-name")).to_have_text("捉老麻子")

        await tap(player, desk(player, code).locator("[data-act=watch]"))
        await expect(page).to_have_url(f"{player.url}/r/{code}#watch")
        await page.reload()
        await expect(page.locator(".felt")).to_be_visible()
        await page.go_back()
        await circle.shown_to(player)
        await play([one, two, three])
        await expect_desks(player, preset)

        await circle.table(preset, one, two, three)
        await play([one, two, three])
        again = await one.rematch()
        await expect(desk(player, again).locator(".chair.kept .name")).to_have_text(["小芳", "老李"])
        await expect(desk(player, again).locator("[data-act=sit]")).to_have_count(0)


async def test_the_final_scores_lead_back_to_the_hall(cluster, visit):
    circle = await Circle.found(cluster)
    preset = await circle.preset()
    player = await circle.visitor(visit, "阿强")
    async with await circle.member("老王") as one, await circle.member("小芳") as two:
        code = await circle.table(preset, one, two)
        await tap(player, desk(player, code).locator("[data-act=sit]"))
        await player.press("ready")
        for member in (one, two):
            await member.ready()
        match = (await one.until(lambda state: state["view"]))["match"]
        await cluster.admin.request("POST", f"/admin/rooms/{match}/end", {"charge": False, "reason": "测试"})
        await player.press("lobby", "settlement")
    await circle.shown_to(player)
    await expect_desks(player, preset)


async def test_no_table_moves_under_a_finger_and_a_tap_just_after_a_move_is_refused(cluster, visit):
    circle = await Circle.found(cluster)
    preset = await circle.preset()
    first, second = await circle.table(preset, "老王"), await circle.table(preset, "小芳")
    player = await circle.visitor(visit, "阿强")
    page = player.page
    await expect_desks(player, first, second, preset)
    await desk(player, second).hover()
    await page.mouse.down()
    await circle.owner.disband(first)
    third = await circle.table(preset, "老李")
    await expect_desks(player, None, second, preset, third)

    # The finger comes down in the very task in which the tables move.
    await page.evaluate("""() => new MutationObserver((_, observer) => {
        observer.disconnect();
        const button = document.querySelector(".desk [data-act=sit]");
        for (const type of ["pointerdown", "pointerup", "click"])
            button.dispatchEvent(new PointerEvent(type, {bubbles: true, detail: 1}));
        window.told = document.querySelector(".toast")?.textContent ?? "nothing";
    }).observe(document.querySelector(".desks"), {childList: true})""")
    await page.mouse.move(1, 1)
    await page.mouse.up()
    await expect_desks(player, second, third, preset)
    assert "刚换了位置" in await page.evaluate("window.told")
    await tap(player, desk(player, third).locator("[data-act=sit]"))
    assert await seated_at(player) == third


async def test_a_member_is_called_to_a_table_and_sits_with_one_tap(cluster, visit):
    circle = await Circle.found(cluster)
    await circle.preset()
    host, guest = await circle.visitor(visit, MARKUP), await circle.visitor(visit, "小芳")
    await expect(host.page.locator("[data-act=online]")).to_have_text("在线2")
    await guest.press("back")
    await guest.press("settings")
    await host.press("quick-seat")
    code = await seated_at(host)
    await host.page.get_by_role("button", name="邀请成员").click()
    await expect(host.page).to_have_url(f"{host.url}/r/{code}#members")
    await host.page.reload()
    await host.press("call", "members")
    await expect(host.dialog("members").locator("li")).to_have_text(["小小芳已邀请"])
    await expect(guest.page.locator(".club-call")).to_contain_text(f"{MARKUP}邀你入座快局")
    await guest.page.tap(".club-call [data-act=accept]")
    assert await seated_at(guest) == code
    await expect(guest.page.locator(".club-call, dialog")).to_have_count(0)
    await expect(host.dialog("members").locator("li")).to_have_text(["小小芳等人中"])
    await circle.owner.join(code)
    await expect(host.dialog("members")).to_have_count(0)


async def test_a_manager_is_warned_and_clears_a_waiting_table(cluster, visit):
    circle = await Circle.found(cluster, cards=5)
    await circle.club.post("/settings", low_cards=0)
    preset = await circle.preset()
    player = await circle.visitor(visit, "阿强")
    page, sheet = player.page, player.dialog("club-table")
    code = await circle.table(preset, "老王", "小芳")
    await expect_desks(player, code, preset)
    await expect(page.locator(".hall-duties")).to_have_count(0)
    player.expect_refusal(402)
    await tap(player, page.locator("[data-empty] button"))
    await expect(page.locator(".toast")).to_contain_text("亲友圈房卡不足")
    await tap(player, desk(player, code).locator("[data-act=details]"))
    await expect(sheet.locator("button.button")).to_have_text(["入座"])

    await circle.club.set_role(player.api.player_id, "manager")
    await player.press("kick", "club-table")
    await player.press("confirm", "confirm")
    await expect(sheet.locator(".people .name")).to_have_text(["空位", "小芳", "空位"])
    await check_layout(page, "club-table")
    await expect(page.locator("[data-act=fund]")).to_have_text("基金不足2")
    await player.press("disband", "club-table")
    await player.press("confirm", "confirm")
    await expect_desks(player, preset)
    await expect(page.locator("[data-act=fund]")).to_have_text("基金5")

    await (await Client.sign_up(cluster.url, "新人")).club(circle.id).apply()
    await expect(page.locator("[data-act=applications] .mark")).to_have_text("1")
    await check_layout(page, "hall-of-a-manager")
    for act, step in (("applications", "manage=applications"), ("fund", "manage=fund"), ("report", "report")):
        await player.press(act)
        await expect(page).to_have_url(re.compile(f"/c/{circle.id}#{step}"))
        await page.reload()
        await expect(page.locator("dialog[open]")).to_be_visible()
        await page.go_back()
        await circle.shown_to(player)


async def test_the_hall_says_when_it_is_cut_off_suspended_or_gone(cluster, network, visit):  # noqa: F811
    circle, other = await Circle.found(cluster), await Circle.found(cluster, "二圈")
    preset = await circle.preset()
    player = await circle.visitor(visit, "阿强", url=network.url)
    page, member = player.page, f"/members/{player.api.player_id}"
    await page.wait_for_load_state("networkidle")
    network.up.clear()
    network.close("browser", "gateway")
    await expect(page.locator(".hall-lost")).to_have_text("正在重新连接…")
    code = await circle.table(preset, "老王")
    network.up.set()
    await expect_desks(player, code, preset)
    await expect(page.locator(".hall-lost")).to_have_count(0)

    seats = page.locator("[data-act=sit]:enabled, [data-act=quick-seat]:enabled")
    await circle.club.post(f"{member}/suspend", suspended=True)
    await expect(page.locator(".hall-warning")).to_contain_text("你已被暂停游戏")
    await expect(seats).to_have_count(0)
    await circle.club.post(f"{member}/suspend", suspended=False)
    await expect(seats).to_have_count(3)
    await cluster.admin.request("POST", f"/admin/clubs/{circle.id}/suspend", {"reason": "测试"})
    await expect(page.locator(".hall-warning")).to_contain_text("运营方已暂停")
    await expect(seats).to_have_count(0)

    await other.admit(player.api)
    await player.press("online")
    await circle.club.post(member, role=None)
    await expect(page.locator("dialog")).to_have_text([re.compile("你已不是“老友会”的成员")])
    await player.press("ok", "hall-closed")
    await expect(page.locator("[data-club]")).to_have_count(1)
    await page.click("[data-club]")
    await other.shown_to(player)
    await other.club.post("/close")
    await expect(player.dialog("hall-closed")).to_contain_text("“二圈”已经解散")
    await expect(page).to_have_url(f"{player.url}/")


async def test_among_200_tables_and_1000_members_a_change_touches_only_its_card(cluster, visit):
    circle = await Circle.found(cluster)
    preset = await circle.preset(game="baifen")
    player = await circle.visitor(visit, "阿强")
    page = player.page
    people = [{"player": f"p{number}", "name": f"群众{number}"} for number in range(999)]
    terms = {"preset": preset, "game": "baifen", "kept": None, "started": True, "hand": 1, "hands": 8}
    tables = [
        {"match": f"m{at}", "code": f"{at:06}", "seats": people[4 * at : 4 * at + 4], "created_at": at, **terms}
        for at in range(200)
    ]
    changes = {"t": "hall_changes", "club": circle.id}
    await page.evaluate(_HEAR, changes | {"tables": tables, "online": people})
    await expect(page.locator(".desk.playing")).to_have_count(200)
    await page.evaluate("""() => {
        const create = document.createElement.bind(document);
        window.made = 0;
        document.createElement = (tag) => (made++, create(tag));
    }""")
    made = await page.evaluate(
        f"async (frame) => {{ await import('/static/app/frames.js'); made = 0; await ({_HEAR})(frame); return made }}",
        changes | {"tables": [tables[7] | {"hand": 2}]},
    )
    await expect(desk(player, "000007")).to_contain_text("第2/8局")
    assert 0 < made < len(tables)

    await player.press("online")
    rows = player.dialog("online").locator("li")
    await expect(rows).to_have_count(50)
    await player.dialog("online").locator("input").fill("群众799")
    await expect(rows).to_have_text(["群群众799游戏中"])
    await page.evaluate(_HEAR, changes | {"offline": ["p799"]})
    await expect(rows).to_have_text(["群群众799已离线"])
