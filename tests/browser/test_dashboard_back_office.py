"""What an operator's own programs need: a sign-in token, webhooks, and the matches as CSV."""

import hmac

from aiohttp import web
from playwright.async_api import expect

from tests.browser.console import check_fit, confirm, open_page, sign_in
from tests.browser.layout import SIZES
from tests.support.operating import attempt, logged
from tests.support.playing import play, table
from tests.support.stand_ins import BackOffice


async def secret_in(operator, dialog):
    secret = await operator.dialog(dialog).locator(".code").text_content()
    await operator.page.keyboard.press("Escape")
    return secret


async def test_a_site_gets_its_token_and_a_failing_webhook_is_retried_and_removed(cluster, visit):
    operator = await sign_in(visit, cluster.admin_token, SIZES["upright"])
    page, hook = operator.page, operator.page.locator("[data-webhook]")
    await open_page(operator, "access")
    await expect(page.locator("[data-panel=feed] .code")).to_have_text(f"{operator.url}/api/v1/admin/events")
    await operator.press("add-token")
    await operator.dialog("add-token").locator("[value=sign_in]").check()
    await confirm(operator, "add-token", name="site")
    token = await secret_in(operator, "new-token")
    await expect(page.locator("[data-panel=tokens] .badge")).to_have_text("Sign-in only")

    async with BackOffice() as office:
        office.faults["/hook"] = lambda: web.Response(status=500)
        await operator.press("add-webhook")
        await confirm(operator, "add-webhook", url=f"{office.url}/hook")
        secret = await secret_in(operator, "new-webhook")
        assert (await attempt(cluster, "/sign-in", token=token, external_id="user-1"))[0] == 200
        await expect(hook).to_contain_text("status 500")
        await expect(hook.locator("[data-waiting]")).to_have_text("2")
        await check_fit(page, "webhooks")
        await operator.press("retry-webhook")
        office.faults.clear()
        await confirm(operator, "retry-webhook")
        await expect(hook.locator(".badge")).to_have_text("Working")
        headers, body = office.deliveries[0]
        signed = headers["Paizhuo-Timestamp"].encode() + b"." + body
        assert headers["Paizhuo-Signature"] == hmac.new(secret.encode(), signed, "sha256").hexdigest()
        await operator.press("remove-webhook")
        await confirm(operator, "remove-webhook")
        await expect(hook).to_have_count(0)
    assert await logged(cluster) == ["add_token", "add_webhook", "retry_webhook", "remove_webhook"]


async def test_the_matches_of_chosen_days_are_exported(cluster, visit):
    async with table(cluster.url) as clients:
        await play(clients)
    operator = await sign_in(visit, cluster.admin_token, SIZES["upright"])
    page = operator.page

    async def exported_rows():
        async with page.expect_download() as download:
            await operator.press("export-matches")
        return len((await (await download.value).path()).read_text().splitlines()) - 1

    await open_page(operator, "rooms")
    await page.fill("[name=from]", "2020-01-01")
    await expect(page.get_by_role("alert")).to_contain_text("1 to 366 days")
    await page.fill("[name=to]", "2020-12-31")
    assert await exported_rows() == 0
    await page.reload()
    assert await exported_rows() == 3
    await check_fit(page, "matches-export")
