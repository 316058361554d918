"""The Settings page."""

from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.async_api import expect

from tests.browser.console import allow_refusals, check_fit, confirm, open_page, sign_in
from tests.browser.layout import SIZES
from tests.support.operating import get, logged, post
from tests.support.stand_ins import PNG

MARKUP = "<b>x</b>"


def setting(page, path):
    return page.locator(f'[data-setting="{path}"]')


async def save(operator):
    """The body that was sent."""
    await operator.press("save")
    async with operator.page.expect_request(lambda request: request.method == "POST") as sent:
        await confirm(operator, "settings")
    await expect(operator.page.locator(".save-bar")).to_have_count(0)
    return (await sent.value).post_data_json


async def test_only_what_was_typed_is_sent_and_nothing_wipes_it(cluster, visit):
    await post(cluster, "/settings", time_zone="America/New_York", welcome_cards=7)
    operator = await sign_in(visit, cluster.admin_token)
    page = operator.page
    await open_page(operator, "settings")
    await expect(setting(page, "welcome_cards")).to_contain_text("Default: 20Changed")
    await expect(page.locator("[data-panel=services] .badge")).to_have_text(["Not set up"] * 3)

    await page.uncheck('[name="games.baifen.open"]')
    await page.fill('[name="games.paohuzi.cards_per_seat"]', "1")
    await setting(page, "welcome_cards").locator("[data-act=restore]").click()
    await operator.press("add-notice")
    await setting(page, "notices").locator("[name=text]").fill(MARKUP)
    await setting(page, "notices").locator("[name=from]").fill("2099-07-01T20:00")
    await page.fill("[name=site_name]", "Mine")
    await page.fill("[name=blocked_words]", "坏蛋，bad word, 坏蛋\n\nworse,")
    await post(cluster, "/settings", footer="theirs", site_name="Theirs")
    await expect(page.locator("[name=footer]")).to_have_value("theirs")
    await expect(setting(page, "site_name").locator("[data-note=overtaken]")).to_be_visible()
    await expect(page.locator("[name=blocked_words]")).to_be_focused()
    await page.reload()
    await expect(page.locator("[name=blocked_words]")).to_have_value("坏蛋，bad word, 坏蛋\n\nworse,")
    await check_fit(page, "settings")

    await page.fill("[name=time_zone]", "Mars/Base")
    await operator.press("save")
    await operator.press("confirm", "settings")
    await expect(operator.dialog("settings").get_by_role("alert")).to_contain_text("time zone")
    await check_fit(page, "settings-refused")
    await page.go_back()
    await setting(page, "time_zone").locator("[data-act=undo]").click()
    evening = datetime(2099, 7, 1, 20, tzinfo=ZoneInfo("America/New_York")).timestamp()
    assert await save(operator) == {
        "games": {"baifen": {"open": False}, "paohuzi": {"cards_per_seat": 1}},
        "welcome_cards": None,
        "notices": [{"text": MARKUP, "from": evening, "until": None}],
        "site_name": "Mine",
        "blocked_words": ["坏蛋", "bad word", "worse"],
    }
    await expect(page.locator("[name=blocked_words]")).to_have_value("坏蛋\nbad word\nworse")

    await open_page(operator, "log")
    await expect(page.locator("[data-change=welcome_cards]").first).to_have_text("Welcome cards: 7 → default")
    await expect(page.locator("[data-change=notices]")).to_contain_text(f"{MARKUP} (from 2099-07-01 20:00)")
    await expect(page.locator("[data-change=blocked_words]")).to_contain_text("added bad word, worse, 坏蛋")
    await check_fit(page, "settings-log")
    allow_refusals(operator, 400)


async def test_maintenance_the_logo_and_a_free_period_on_a_phone_and_for_a_read_only_token(cluster, visit):
    operator = await sign_in(visit, cluster.admin_token, SIZES["upright"], "zh-CN")
    page = operator.page
    await open_page(operator, "settings")
    await page.check("[name=free_period]")
    await setting(page, "free_period").locator("[name=until]").fill("2099-01-01T08:00")
    await operator.press("begin-maintenance")
    await confirm(operator, "maintenance")
    assert (await get(cluster, "/settings"))["changed"] == ["maintenance"]
    await check_fit(page, "settings-phone")
    await operator.press("save")
    await operator.double_tap(operator.dialog("settings").locator("[data-act=confirm]"))
    await expect(setting(page, "free_period")).to_contain_text("已修改")

    await page.set_input_files("[name=logo]", {"name": "a.png", "mimeType": "image/png", "buffer": b"no picture"})
    await operator.press("confirm", "logo")
    await expect(operator.dialog("logo").get_by_role("alert")).to_contain_text("只支持 PNG")
    await operator.press("cancel", "logo")
    await page.set_input_files("[name=logo]", {"name": "a.png", "mimeType": "image/png", "buffer": PNG})
    await confirm(operator, "logo")
    await expect(setting(page, "logo").locator("img")).to_have_js_property("naturalWidth", 1)

    reader = await sign_in(visit, (await post(cluster, "/tokens", name="小李", read_only=True))["token"])
    await expect(reader.page.locator("[data-note=maintenance]")).to_be_visible()
    await open_page(reader, "settings")
    await expect(reader.page.locator("[name=until]")).to_have_value("2099-01-01T08:00")
    assert await reader.page.locator(".leaf button, .leaf :read-write, .leaf [type=checkbox]:enabled").count() == 0

    await operator.press("remove-logo")
    await confirm(operator, "remove-logo")
    await open_page(operator, "players")
    await operator.press("end-maintenance")
    await confirm(operator, "maintenance")
    await expect(page.locator("[data-note=maintenance]")).to_have_count(0)
    assert (await get(cluster, "/settings"))["changed"] == ["free_period"]
    assert (await logged(cluster)).count("change_settings") == 3
    allow_refusals(operator, 415)
