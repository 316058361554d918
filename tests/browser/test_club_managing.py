"""What a club's owner and managers do from a phone."""

import csv
import io
from datetime import date, timedelta
from typing import get_args

import pytest
from playwright.async_api import expect

from gateway.http.models.clubs import ClubLogEntry
from tests.browser.hosts import LONGEST, MARKUP, WECHAT, agree, found_club, lose_answers, manage, open_at, row_of
from tests.browser.layout import check_layout
from tests.browser.test_bad_networks import network  # noqa: F401
from tests.clubs.rig import crowd, unseated
from tests.rooms.rig import Cluster, purse, refused

DAY_S = 86_400


@pytest.fixture
async def cluster(tmp_path):
    async with Cluster(tmp_path) as running:
        yield running


async def roles(founded):
    return {each["name"]: each["role"] for each in (await founded.club.get("/members"))["members"]}


async def test_applications_arrive_with_a_badge_and_are_approved_refused_or_blocked(cluster, visit):
    owner = await visit("圈主", go=False)
    founded = await found_club(cluster, owner)
    menu = await manage(owner, founded)
    applicants = [await cluster.player(name) for name in (MARKUP, LONGEST, "老王", "小芳")]
    for applicant in applicants:
        await applicant.club(founded.id).apply("<i>我是老李的表弟</i>")
    await expect(menu.locator("[data-act=applications] .mark")).to_have_text("4")
    await check_layout(owner.page, "manage")
    await owner.press("applications", "manage")
    page = owner.dialog("manage-applications")
    await expect(row_of(page, applicants[0])).to_contain_text("<i>我是老李的表弟</i>")
    await check_layout(owner.page, "applications")

    # The second tap lands on the next applicant's button.
    first = row_of(page, applicants[0])
    await owner.double_tap(first.locator("[data-act=approve]"), lambda: expect(first).to_have_count(0))
    await row_of(page, applicants[1]).locator("[data-act=refuse]").click()
    await expect(row_of(page, applicants[1])).to_have_count(0)
    await row_of(page, applicants[2]).locator("[data-act=block]").click()
    await agree(owner, "不能再申请")
    await expect(page.locator("[data-player]")).to_have_count(1)
    assert await roles(founded) == {"圈主": "owner", MARKUP: "member", "老王": "blocked", "小芳": "applicant"}
    await owner.page.reload()
    await expect(page.locator("[data-player]")).to_have_count(1)
    await owner.page.go_back()
    await expect(page).to_have_count(0)
    await expect(menu.locator("[data-act=applications] .mark")).to_have_text("1")


async def test_an_approval_on_a_cut_network_says_so_and_arrives_later(cluster, network, visit):  # noqa: F811
    owner = await visit("圈主", go=False, url=network.url)
    founded = await found_club(cluster, owner)
    await (await cluster.player("老王")).club(founded.id).apply()
    page = await manage(owner, founded, "applications")
    await owner.page.wait_for_load_state("networkidle")
    network.up.clear()
    network.close("browser", "gateway")
    await expect(owner.page.locator(".hall-lost")).to_have_count(1)
    assert await owner.toast_after("approve", "manage-applications") == "网络断了，正在重试…"
    network.up.set()
    await expect(page).to_contain_text("没有待处理的申请")
    assert await roles(founded) == {"圈主": "owner", "老王": "member"}


async def test_one_member_of_a_thousand_is_found_remarked_suspended_appointed_blocked_and_kept_apart(cluster, visit):
    owner = await visit("圈主", go=False)
    founded = await found_club(cluster, owner, [LONGEST, MARKUP])
    long, markup = founded.members
    await crowd(cluster, founded.id, 997)
    await manage(owner, founded)
    await owner.press("members", "manage")
    page, member = owner.dialog("manage-members"), owner.dialog("member")
    await expect(page.locator("[data-tab=all]")).to_have_text("全部 1000")
    await owner.press("more", "manage-members")
    await expect(page.locator("[data-player]")).to_have_count(80)
    await page.locator("[name=search]").fill("群众９９６")
    await expect(page.locator(".person .name")).to_have_text(["群众996"])
    await page.locator("[name=search]").fill(long.player_id)
    await row_of(page, long).click()

    owner.expect_refusal(400)
    await member.locator("[name=remark]").fill("长" * 51)
    await owner.press("save-remark", "member")
    await expect(member.locator(".problem")).to_contain_text("最多 50 个字")
    await expect(member.locator("[name=remark]")).to_have_value("长" * 51)
    await member.locator("[name=remark]").fill("二楼张姐")
    await owner.press("save-remark", "member")
    await expect(member.locator(".profile")).to_contain_text("二楼张姐")
    await owner.press("suspend", "member")
    await expect(member.locator(".mark")).to_have_text("已暂停")
    assert await refused(founded.sit(long)) == "member_suspended"
    await check_layout(owner.page, "member")
    await owner.press("reinstate", "member")
    await owner.press("appoint", "member")
    await agree(owner, "当管理员")
    await expect(member.locator(".mark")).to_have_text(["管理员"])
    await owner.close("member")
    await page.locator("[name=search]").fill("")
    await check_layout(owner.page, "members")
    await page.locator("[name=search]").fill("张姐")
    await row_of(page, long).click()
    await owner.press("demote", "member")
    await expect(member.locator(".mark")).to_have_count(0)
    await owner.close("member")
    await owner.close("manage-members")

    await owner.press("apart", "manage")
    await owner.choose("distinct_networks", True)
    await owner.press("add", "manage-apart")
    picker = owner.dialog("manage-group")
    for query, client in (("张姐", long), ("<B>", markup)):
        await expect(picker.locator("[data-act=save]")).to_be_disabled()
        await picker.locator("[name=search]").fill(query)
        await row_of(picker, client).click()
    await check_layout(owner.page, "new-group")
    await owner.press("save", "manage-group")
    await expect(picker).to_have_count(0)
    await check_layout(owner.page, "apart")
    assert (await founded.club.get())["distinct_networks"]
    (group,) = (await founded.club.get("/apart"))["groups"]
    assert {each["name"] for each in group["players"]} == {LONGEST, MARKUP}
    await owner.press("remove", "manage-apart")
    await agree(owner, "可以同桌")
    await expect(owner.dialog("manage-apart")).to_contain_text("还没有分组")
    await owner.close("manage-apart")

    await owner.press("members", "manage")
    for act, client in (("remove", long), ("block", markup)):
        await row_of(page, client).click()
        await owner.press(act, "member")
        await agree(owner, "正在打的牌局不受影响")
        await expect(member).to_have_count(0)
    await expect(page.locator(".tab")).to_have_text(["全部 998", "已暂停 0", "黑名单 1"])
    await page.locator("[data-tab=blocked]").click()
    await row_of(page, markup).click()
    await owner.press("unblock", "member")
    await expect(page.locator("[data-tab=blocked]")).to_have_text("黑名单 0")


async def test_cards_go_into_the_fund_once_through_a_double_tap_lost_answers_and_a_reload(cluster, visit):
    owner = await visit("圈主", go=False)
    founded = await found_club(cluster, owner, cards=0)
    page = await manage(owner, founded, "fund")
    await expect(page.locator(".low")).to_contain_text("开不了新桌")
    for typed, problem in (("1.5", "至少1张"), ("21", "你只有20张房卡")):
        await page.locator("[name=amount]").fill(typed)
        await owner.press("deposit", "manage-fund")
        await expect(page.locator(".problem")).to_contain_text(problem)
    await page.locator("[name=amount]").fill("5")
    await owner.double_tap(page.locator("[data-act=deposit]"))
    await expect(owner.dialog("confirm")).to_contain_text("永远不能取回")
    await check_layout(owner.page, "deposit")
    await owner.double_tap(owner.dialog("confirm").locator("[data-act=confirm]"))
    await expect(page.locator(".low")).to_contain_text("少于10张房卡")
    await expect(page.locator(".list .points")).to_have_text(["+5"])
    await check_layout(owner.page, "fund")

    await lose_answers(owner.page, "/fund")
    await page.locator("[name=amount]").fill("7")
    await owner.press("deposit", "manage-fund")
    await agree(owner, "7张房卡")
    await expect(page.locator("[data-unsettled]")).to_contain_text("重试不会重复扣卡")
    await check_layout(owner.page, "unsettled")
    await owner.page.reload()
    assert await owner.toast_after("retry-deposit", "manage-fund") == "已存入7张房卡"
    assert (await founded.fund(), await purse(owner.api)) == ((12, 0), (8, 0))
    await expect(page.locator(".low")).to_have_count(0)

    await page.locator("[name=low_cards]").fill("11")
    assert await owner.toast_after("save-threshold", "manage-fund") == "已保存"
    await founded.sit(await founded.admit(await cluster.player()))
    await expect(page.locator(".low")).to_contain_text("少于11张房卡")
    await expect(page.locator(".facts dd")).to_have_text(["9", "3"])
    newest = (await open_at(owner, "/", "cards", "statement")).locator(".line").first
    await expect(newest).to_contain_text("存入亲友圈基金")
    await expect(newest).to_contain_text(f"亲友圈 {founded.id}")
    await expect(newest.locator(".points")).to_have_text("−7")


async def test_presets_are_added_renamed_changed_and_removed(cluster, visit):
    owner = await visit("圈主", go=False)
    founded = await found_club(cluster, owner, ["老王"], auto_play_s=45)
    await founded.sit(*founded.members)
    page, form = await manage(owner, founded, "presets"), owner.dialog("preset")
    await owner.press("add", "manage-presets")
    await form.locator("[name=name]").fill("快局")
    for field, value in {"game": "paohuzi", "hands": 16, "spectators": True, "auto_play_s": 60}.items():
        await owner.choose(field, value)
    await expect(form.locator("[name=pay], [name=sit]")).to_have_count(0)
    owner.expect_refusal(409)
    await owner.press("save", "preset")
    await expect(form.locator(".problem")).to_have_text("已经有同名的玩法")
    await check_layout(owner.page, "preset")
    await form.locator("[name=name]").fill(MARKUP)
    await owner.press("save", "preset")
    await expect(form).to_have_count(0)
    await expect(page.locator(".card-name")).to_have_text(["快局", MARKUP])
    added = (await founded.club.get())["presets"][1]
    assert [added[key] for key in ("game", "hands", "spectators", "auto_play_s")] == ["paohuzi", 16, True, 60]
    await check_layout(owner.page, "presets")

    await owner.press("edit", "manage-presets")
    await form.locator("[name=name]").fill(LONGEST)
    await owner.press("save", "preset")
    await expect(form).to_have_count(0)
    renamed = (await founded.club.get())["presets"][0]
    assert (renamed["id"], renamed["name"]) == (founded.preset, LONGEST)
    await owner.press("edit", "manage-presets")
    await owner.choose("auto_play_s", 0)
    await owner.press("save", "preset")
    await agree(owner, "还没开局的牌桌会被清空")
    await unseated(*founded.members)
    await expect(form).to_have_count(0)
    await owner.press("remove", "manage-presets")
    await agree(owner, LONGEST)
    await expect(page.locator(".card-name")).to_have_text([MARKUP])


async def test_the_owner_edits_reads_the_log_and_hands_over_and_the_heir_closes(cluster, visit):
    owner, heir = await visit("Ann", locale="en-GB", go=False), await visit("小芳", go=False)
    founded = await found_club(cluster, owner, ["Bob"])
    (bob,) = founded.members
    await founded.admit(heir.api, "manager")
    code = await founded.sit(bob)
    await owner.api.request("POST", f"/rooms/{code}/kick", {"seat": 0, "player": bob.player_id})
    menu = await manage(heir, founded)
    await expect(menu.locator("[data-act=log]")).to_have_count(0)
    await heir.press("settings", "manage")
    await heir.page.fill("[name=notice]", "今晚八点\n<b>开桌</b>")
    await expect(heir.page.locator("[name=name], [data-act=close-club]")).to_have_count(0)
    assert await heir.toast_after("save-notice", "manage-settings") == "已保存"

    await manage(owner, founded)
    await owner.press("settings", "manage")
    await expect(owner.page.locator("[name=notice]")).to_have_value("今晚八点\n<b>开桌</b>")
    await owner.page.fill("[name=name]", MARKUP)
    assert await owner.toast_after("save-name", "manage-settings") == "Saved"
    await check_layout(owner.page, "club-settings")
    await owner.close("manage-settings")
    await owner.press("log", "manage")
    await expect(owner.dialog("manage-log").locator(".line p:first-child")).to_have_text(
        [
            f"Ann renamed the club “{MARKUP}”",
            "小芳 set the notice to “今晚八点 <b>开桌</b>”",
            f"Ann removed Bob from table {code}",
            "Ann made 小芳 a manager",
            "Ann approved Bob",
            "Ann added the preset “快局”",
            "Ann put 12 room cards into the fund",
            "Ann founded the club “老友会”",
        ]
    )
    await check_layout(owner.page, "club-log")
    worded = await owner.page.evaluate(
        "import('/static/clubs/manage/log.js').then((log) => Object.keys(log.SENTENCES))"
    )
    assert set(get_args(ClubLogEntry.model_fields["action"].annotation)) - set(worded) == {"settings"}
    await owner.close("manage-log")

    await owner.press("settings", "manage")
    await owner.press("hand-over", "manage-settings")
    await row_of(owner.dialog("manage-heir"), heir.api).click()
    await agree(owner, "cannot take it back")
    await expect(owner.page.locator("[data-act=close-club]")).to_have_count(0)
    await heir.press("close-club", "manage-settings")
    closing = heir.dialog("close-club")
    await expect(closing).to_contain_text("12张房卡不会退给任何人")
    await expect(closing.locator("[data-act=confirm]")).to_be_disabled()
    await closing.locator("[name=club]").fill(founded.id)
    await check_layout(heir.page, "close-club")
    for player in 6 * (owner, heir):
        player.expect_refusal(404)
    await heir.press("confirm", "close-club")
    for player in (owner, heir):
        await expect(player.page.locator("dialog[data-name^=manage], [data-name=close-club]")).to_have_count(0)
    assert await refused(founded.club.get()) == "club_not_found"


async def test_a_report_counts_the_sites_days_and_leads_to_matches_replays_and_files(cluster, visit):
    # The site's today is ten days ahead of this phone's, whose zone is far from the site's too.
    owner = await visit("圈主", go=False, timezone_id="Pacific/Honolulu")
    founded = await found_club(cluster, owner, [MARKUP, LONGEST, "=1+1", "老王"])
    markup, long, formula, wang = founded.members
    await founded.club.post(f"/members/{wang.player_id}/remark", remark="二楼的")
    cluster.skip(9 * DAY_S + (4 * 3600 - cluster.now()) % DAY_S)
    await founded.play_a_match(markup, long, formula)
    cluster.skip(DAY_S)
    await founded.play_a_match(markup, formula, wang)
    today = date.fromisoformat((await founded.club.report())["to"])
    page = await open_at(owner, f"/c/{founded.id}", "report", "report")

    for tab, first, last, figures in (("yesterday", 1, 1, "133"), ("month", 29, 0, "246"), ("week", 6, 0, "246")):
        days = [str(today - timedelta(back)) for back in (first, last)]
        await page.locator(f"[data-tab={tab}]").click()
        await expect(page.locator(".days")).to_have_text(" 至 ".join(dict.fromkeys(days)))
        await expect(page.locator(".facts dd")).to_have_text(list(figures))
    week = (await founded.club.report(*days))["members"]
    await expect(page.locator(".people .points")).to_have_text(
        [f"{each['total']:+}".replace("-", "−").replace("+0", "0") for each in week]
    )
    await expect(page.locator(".people .ranking > :nth-child(3)")).to_have_text(
        [f"大赢家{each['top']}" for each in week]
    )
    await expect(row_of(page, wang)).to_contain_text("二楼的")
    await check_layout(owner.page, "report")

    async def downloaded(file):
        await owner.press(f"export-{file}", "report")
        async with owner.page.expect_download() as download:
            await owner.press("download", "export")
        await owner.close("export")
        return list(csv.DictReader(io.StringIO((await (await download.value).path()).read_text("utf-8-sig"))))

    assert [int(row["total"]) for row in await downloaded("report")] == [each["total"] for each in week]
    await row_of(page, long).click()
    await expect(page.locator("[data-act=match]")).to_have_count(1)
    assert [row["name"] for row in await downloaded("matches")] == [MARKUP, LONGEST, "'=1+1"]
    await owner.press("match", "report")
    await owner.press("replay", "match")
    await owner.page.wait_for_selector(".replay")
    await owner.page.reload()
    await owner.page.click(".replay [data-act=back]")
    await owner.close("match")
    await expect(page.locator("[name=player]")).to_have_value(long.player_id)
    await page.locator("[name=player]").select_option("")
    await expect(page.locator("[data-act=match]")).to_have_count(2)

    await page.locator("[data-tab=dates]").click()
    await check_layout(owner.page, "report-matches")
    owner.expect_refusal(400)
    for back, problem in ((-1, "不能晚于"), (366, "最多查 366 天")):
        await page.locator("[name=from]").fill(str(today - timedelta(back)))
        await owner.press("look", "report")
        await expect(page.locator(".problem")).to_contain_text(problem)
    await page.locator("[name=from]").fill(str(today))
    await owner.press("look", "report")
    await expect(page.locator("[data-act=match]")).to_have_count(1)

    member = await visit(go=False, user_agent=WECHAT, permissions=["clipboard-read", "clipboard-write"])
    member.api = wang
    await wang.close()
    own = await open_at(member, f"/c/{founded.id}", "report=week", "report")
    await expect(own.locator(".facts dt")).to_have_text(["场次", "大赢家", "总分"])
    await expect(own.locator("[data-act=match]")).to_have_count(1)
    await expect(own).not_to_contain_text("二楼的")
    await check_layout(member.page, "own-report")
    await member.press("export-matches", "report")
    await expect(member.dialog("export")).to_contain_text("微信里不能下载")
    await expect(member.page.locator("[data-act=download]")).to_have_count(0)
    await check_layout(member.page, "export")
    assert await member.toast_after("copy", "export") == "已复制"
    lines = (await member.page.evaluate("navigator.clipboard.readText()")).split("\n")
    assert [line.split("\t")[5] for line in lines] == ["成员", MARKUP, "'=1+1", "老王"]
