"""Reports, two players' matches, and all that is done on a player's page."""

import json
import re

import pytest
from playwright.async_api import expect

from cluster.store.accounts import importing
from deploy.client import Client
from tests.browser.console import allow_refusals, check_fit, confirm, open_page, sign_in
from tests.browser.layout import SIZES
from tests.operations.rig import through_wechat, use_link
from tests.support.local_cluster import LocalCluster
from tests.support.operating import get, logged, post
from tests.support.playing import play, table
from tests.support.stand_ins import WeChat

MARKUP = "<img src=x onerror=go()>"


@pytest.fixture
async def cluster(tmp_path):
    async with WeChat() as wechat, LocalCluster(tmp_path, **wechat.settings) as running:
        yield running


async def test_a_report_is_looked_into_and_resolved_on_a_phone(cluster, visit):
    async with table(cluster.url, hands=4) as clients:
        reporter, suspect, other = clients
        names = [seat["name"] for seat in reporter.state["seats"]]
        await play(clients, until=lambda state: state["hand"] == 2)
        await suspect.send({"t": "talk", "text": MARKUP})
        await other.send({"t": "talk", "text": "快点"})
        report = {"seat": 1, "kind": "collusion", "note": MARKUP}
        await reporter.request("POST", f"/matches/{reporter.state['match']}/report", report)

        operator = await sign_in(visit, cluster.admin_token, SIZES["upright"])
        page = operator.page
        await expect(page.locator(".nav-count")).to_have_text("1")
        await open_page(operator, "reports")
        said = [f"{names[1]}: {MARKUP}", f"{names[2]}: 快点"]
        await expect(page.locator(".quoted-chat li > span")).to_have_text(said)
        await expect(page.locator("[data-act=compare]")).to_have_text([names[0], names[2]])
        await operator.press("mute")
        await confirm(operator, "mute")
        await page.wait_for_selector("[data-act=unmute]")
        await check_fit(page, "reports")

        await page.locator("[data-act=compare]").last.click()
        await expect(page.locator("[data-panel=pair] h2")).to_have_text(f"{names[1]} and {names[2]}")
        await expect(page.locator("[data-panel=shared] tbody")).to_contain_text("One network")
        shared = await get(cluster, f"/players/{suspect.player_id}/with/{other.player_id}")
        scores = await page.locator("[data-panel=shared] .points").all_text_contents()
        assert [int(score.replace("−", "-")) for score in scores] == shared["scores"]
        await check_fit(page, "pair")
        await operator.press("way-back")

        await page.locator("h2 a.who").click()
        await expect(page.locator("[data-panel=their-reports]")).to_contain_text(MARKUP)
        await expect(page.locator("[data-panel=companions] [data-act=compare]")).to_have_count(2)
        await check_fit(page, "player-care")
        await operator.press("erase")
        await operator.dialog("erase").locator("[name=proof]").fill(suspect.player_id[-6:])
        await operator.press("confirm", "erase")
        await expect(page.locator("[data-note=advice] a")).to_have_text(reporter.state["room"])
        await check_fit(page, "erase-refused")
        await operator.press("cancel", "erase")
        await operator.press("way-back")

        await operator.press("ban")
        await operator.dialog("ban").locator("[value=true]").check()
        await confirm(operator, "ban")
        await reporter.until(lambda state: state["phase"] == "closed")
    await operator.press("resolve")
    await confirm(operator, "resolve", reason="banned")
    await expect(page.locator(".blank")).to_have_text("No report is waiting")
    await expect(page.locator(".nav-count")).to_have_count(0)
    await page.click("[data-value=resolved]")
    await expect(page.locator("[data-panel^=report-]")).to_contain_text(re.compile("Resolved by admin.*banned"))
    assert await logged(cluster) == ["mute", "ban", "end_room", "resolve_report"]
    assert await page.locator("img").count() == 0
    allow_refusals(operator, 409)


async def test_a_player_is_renamed_let_back_in_exported_and_erased(cluster, visit):
    player_id = (await through_wechat(cluster))["id"]
    await post(cluster, f"/players/{player_id}/mute", seconds=5400)
    operator = await sign_in(visit, cluster.admin_token)
    page, summary = operator.page, operator.page.locator("[data-panel=player]")
    async with page.expect_response("**/pictures/*") as picture:
        await page.goto(f"{operator.url}/admin#/players/{player_id}")
    assert (await picture.value).status == 200
    await expect(summary).to_contain_text("u-xiaoli")

    await operator.press("rename")
    await expect(operator.dialog("rename").locator("[name=name]")).to_have_value("微信小李")
    await confirm(operator, "rename", name=MARKUP)
    await expect(summary.locator(".badge")).to_have_text(["Offline", "Muted", "Name locked"])
    await operator.press("remove-picture")
    async with page.expect_response("**/pictures/*") as picture:
        await confirm(operator, "remove-picture")
    assert (await picture.value).status == 204
    await operator.press("unmute")
    await confirm(operator, "unmute")
    await operator.press("external-id")
    await confirm(operator, "external-id", external_id="user-1042")
    await expect(summary).to_contain_text("user-1042")

    async def lose_the_answer(route):
        await route.fetch()
        await route.fulfill(status=500, json={"error": {"code": "internal", "message": "坏了", "message_en": "Lost"}})

    await page.route("**/sign-in-link", lose_the_answer, times=1)
    await operator.press("sign-in-link")
    await operator.press("confirm", "sign-in-link")
    await page.wait_for_selector("[data-note=doubt]")
    await page.reload()
    await operator.press("repeat")
    await expect(operator.dialog("new-link")).to_contain_text(re.compile(r"works once, until \d{4}-"))
    signed_in = await use_link(cluster, {"url": await operator.dialog("new-link").locator(".code").text_content()})
    assert (await signed_in.request("GET", "/me"))["name"] == MARKUP
    await page.keyboard.press("Escape")

    await operator.press("export-player")
    async with page.expect_download() as download:
        await confirm(operator, "export-player")
    assert (await download.value).suggested_filename == f"paizhuo-player-{player_id}.json"
    assert json.loads((await (await download.value).path()).read_text())["player"]["external_id"] == "user-1042"
    await expect(page.locator("[data-panel=entries]")).to_contain_text(f"微信小李 → {MARKUP}")
    await check_fit(page, "player-desktop")

    await operator.press("erase")
    await operator.dialog("erase").locator("[name=proof]").fill("yes")
    await operator.press("confirm", "erase")
    await expect(operator.dialog("erase").locator("[name=proof]:invalid")).to_be_focused()
    await confirm(operator, "erase", proof=player_id[-6:])
    await expect(summary.locator(".badge")).to_have_text(["Erased"])
    await expect(page.locator("[data-panel=statement]")).to_contain_text("Taken back on erasure")
    await expect(page.locator(".leaf button")).to_have_text(["Export the whole statement"])

    await cluster.database.write(importing.open_log, cluster.now(), "command line", {"added": 1200, "finished": False})
    await (await Client.sign_up(cluster.url, "阿花")).request("POST", "/me/erase", {"confirm": True})
    await open_page(operator, "log")
    log = page.locator("[data-panel=log] tbody")
    await expect(log.locator("tr").first).to_contain_text("The playerErased their own account")
    await expect(log).to_contain_text("Imported playersadded 1,200unfinished")
    await expect(log).to_contain_text("90 minutes")
    assert not re.search("undefined|null|→|_|小李|1042", await log.text_content())
    allow_refusals(operator, 500)
