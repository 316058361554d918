"""An action takes effect once and its outcome is told, whatever becomes of its answer, its dialog or the page."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.browser.console import check_fit, confirm, sign_in
from tests.browser.layout import SIZES
from tests.support.operating import get, post

FAILED = {"error": {"code": "internal", "message": "服务器出错了", "message_en": "The server failed"}}


class Desk:
    """An operator on a player's page, and the network between them and the server."""

    def __init__(self, cluster, operator, player_id):
        self.cluster, self.operator, self.page, self.player_id = cluster, operator, operator.page, player_id
        self.dialog = operator.dialog("cards")
        self.loses, self.may_pass = None, asyncio.Event()
        self.may_pass.set()

    async def carry(self, route):
        await self.may_pass.wait()
        loses, self.loses = self.loses, None
        if loses == "answer":
            await route.fetch()
        # The client does not retry this by itself, as it would a broken connection, so nothing has to be waited out.
        await (route.fulfill(status=500, json=FAILED) if loses else route.continue_())

    async def send(self, amount, loses=None, opens=None):
        self.loses = loses
        if opens:
            await self.operator.press(opens)
        await self.dialog.locator("[name=amount]").fill(str(amount))
        await self.dialog.locator("[name=reason]").fill("a prize")
        await self.operator.press("confirm", "cards")
        if loses:
            await self.notes("doubt", "may or may not")

    async def notes(self, kind, words):
        await expect(self.dialog.locator(f"[data-note={kind}]")).to_contain_text(words)

    async def cards(self):
        return (await get(self.cluster, f"/players/{self.player_id}"))["cards"]


@pytest.fixture
async def desk(cluster, visit):
    player_id = (await post(cluster, "/players", name="老王"))["id"]
    operator = await sign_in(visit, cluster.admin_token, SIZES["upright"])
    await operator.page.goto(f"{operator.url}/admin#/players/{player_id}")
    desk = Desk(cluster, operator, player_id)
    await operator.page.route("**/admin/players/*/cards", desk.carry)
    yield desk
    operator.errors[:] = [error for error in operator.errors if not re.search("status of (402|409|500)", error)]


async def test_a_grant_whose_answer_is_lost_is_paid_once_and_no_other_is_dropped(desk):
    await desk.send(1, loses="answer", opens="grant")
    await check_fit(desk.page, "doubt")
    await confirm(desk.operator, "cards")
    assert await desk.cards() == 1

    await desk.send(10, loses="answer", opens="grant")
    await desk.send(20)
    await desk.notes("settled", "+10 · a prize) had taken effect, so this one was not made")
    assert await desk.cards() == 11
    await confirm(desk.operator, "cards")
    assert await desk.cards() == 31

    await desk.send(7, loses="request", opens="grant")
    await confirm(desk.operator, "cards", amount="9")
    assert await desk.cards() == 40

    await desk.send(100, loses="answer", opens="grant")
    await desk.page.reload()
    await expect(desk.page.locator("[data-unsettled=unknown]")).to_contain_text("+100")
    await check_fit(desk.page, "unsettled")
    await desk.send(100, opens="grant")
    await desk.notes("settled", "has taken effect, once")
    assert await desk.cards() == 140
    await confirm(desk.operator, "cards")
    assert await desk.cards() == 240
    await expect(desk.page.locator("[data-unsettled]")).to_have_count(0)


async def test_closing_a_dialog_cancels_nothing_and_the_page_tells_the_outcome(desk):
    page, operator = desk.page, desk.operator
    desk.may_pass.clear()
    await desk.send(5, opens="grant")
    await desk.notes("sending", "too late to cancel")
    await expect(desk.dialog.locator("[data-act=cancel]")).to_have_text("Close")
    await operator.press("cancel", "cards")
    await expect(page.locator("[data-unsettled=sending]")).to_contain_text("+5")
    await operator.press("grant")
    await expect(desk.dialog.locator("[data-act=confirm]")).to_be_disabled()
    desk.may_pass.set()
    await desk.notes("settled", "has taken effect, once")
    await operator.press("cancel", "cards")

    desk.may_pass.clear()
    await desk.send(6, opens="correct")
    await operator.press("cancel", "cards")
    desk.may_pass.set()
    await expect(page.locator("[data-unsettled=failed]")).to_contain_text("Only 5 of the cards are free")
    await operator.press("dismiss")

    await desk.send(5, loses="answer", opens="correct")
    await operator.press("cancel", "cards")
    await operator.press("repeat")
    await expect(page.locator(".toast")).to_contain_text("Done: Take cards back")
    await expect(page.locator("[data-unsettled]")).to_have_count(0)
    assert await desk.cards() == 0
