"""Signing in by a one-time link, and through the operator's own site."""

import pytest
from aiohttp import web
from playwright.async_api import expect

from deploy.client import Client
from tests.browser.halls import Circle
from tests.browser.layout import check_layout
from tests.support.playing import table
from tests.support.stand_ins import StandIn


class Site(StandIn):
    """The operator's page, which knows every visitor as 小李."""

    admin = None

    async def answer(self, request):
        raise web.HTTPFound((await link_for(self.admin, next=request.query["next"]))["url"])


async def link_for(admin, external_id="user-1", name="小李", **more):
    return await admin.request("POST", "/admin/sign-in", {"external_id": external_id, "name": name, **more})


@pytest.fixture
async def site(cluster):
    async with Site() as running:
        running.admin = cluster.admin
        changes = {"open_signup": False, "sign_in_url": f"{running.url}/login?from=pai"}
        await cluster.admin.request("POST", "/admin/settings", changes)
        yield running


@pytest.fixture
async def code(cluster):
    async with table(cluster.url, people=1) as (owner,):
        yield owner.state["room"]


@pytest.fixture
async def circle(cluster):
    return await Circle.found(cluster, cards=0)


async def test_the_operators_site_leads_back_to_the_invitation(code, circle, site, visit):
    player = await visit(path=f"/r/{code}")
    page = player.page
    await player.press("sit", "invitation")
    await check_layout(page, "sign-in-closed")
    await player.press("site", "sign-in")
    await expect(page.locator(".player")).to_contain_text("小李")
    await expect(page).to_have_url(f"{player.url}/r/{code}")
    assert site.calls == [("/login", {"from": "pai", "next": f"/r/{code}"})]
    await expect(page.locator(".reminder")).to_have_count(0)
    await expect(player.dialog("invitation")).to_be_visible()

    other = await visit(path=f"/c/{circle.id}")
    await other.press("site", "application")
    await expect(other.page.locator(".player")).to_contain_text("小李")
    await other.press("apply", "application")
    await expect(other.dialog("application")).to_contain_text("已申请")
    await expect(other.page).to_have_title("亲友圈 · 老友会")


async def test_a_spent_link_offers_a_way_on_and_another_account_is_asked_about(cluster, code, site, visit):
    spent = await link_for(cluster.admin, next=f"/r/{code}")
    await Client(cluster.url).request("POST", "/players/sign-in", {"link": spent["path"].partition("=")[2]})
    player = await visit(go=False)
    page = player.page
    player.expect_refusal(401)
    await page.goto(spent["url"])
    await expect(player.dialog("not-signed-in")).to_contain_text("已用过或已过期")
    await expect(player.dialog("invitation")).to_be_attached()
    await check_layout(page, "spent-link")
    await player.press("again", "not-signed-in")
    await player.press("site", "sign-in")
    await expect(page.locator(".player")).to_contain_text("小李")

    player.expect_refusal(401)
    await page.goto("about:blank")
    await page.goto(spent["url"])
    await expect(player.dialog("invitation")).to_be_visible()
    await expect(page.locator("dialog")).to_have_count(1)

    await page.goto((await link_for(cluster.admin, "user-2", "老王"))["url"])
    await expect(player.dialog("confirm")).to_contain_text("从“小李”切换到“老王”")
    assert "link" not in page.url
    await player.close("confirm")
    await expect(page.locator(".player")).to_contain_text("小李")
    await page.goto((await link_for(cluster.admin, "user-2", "老王"))["url"])
    await player.press("confirm", "confirm")
    await expect(page.locator(".player")).to_contain_text("老王")


async def test_sign_up_that_closes_behind_the_form_leaves_the_other_way_in(cluster, visit):
    player = await visit()
    await player.press("sign-in")
    await player.page.fill("[name=entered]", "阿强")
    changes = {"open_signup": False, "sign_in_url": f"{cluster.url}/healthz"}
    await cluster.admin.request("POST", "/admin/settings", changes)
    player.expect_refusal(403)
    await player.press("enter", "sign-in")
    await expect(player.dialog("sign-in").locator("[data-act=site]")).to_be_visible()


async def test_a_link_whose_answer_is_lost_outlives_a_reload(cluster, visit):
    player = await visit(go=False)
    page, swallowed = player.page, []

    async def swallow(route):
        swallowed.append(await route.fetch())

    await page.route("**/players/sign-in", swallow, times=1)
    await page.goto((await link_for(cluster.admin))["url"])
    await expect(player.dialog("signing-in")).to_be_visible()
    assert "link" not in page.url
    await page.reload()
    await expect(page.locator(".player")).to_contain_text("小李")
    assert [answer.status for answer in swallowed] == [200]
