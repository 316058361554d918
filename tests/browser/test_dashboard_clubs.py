"""The dashboard's pages for clubs."""

import pytest
from playwright.async_api import expect

from tests.browser.console import check_fit, confirm, open_page, sign_in
from tests.browser.layout import SIZES
from tests.clubs.rig import crowd, found
from tests.rooms.rig import Cluster
from tests.support.operating import post

MARKUP = "<img src=x onerror=go()>"
WIDE = "W" * 24


@pytest.fixture
async def cluster(tmp_path):
    async with Cluster(tmp_path, gateway_drain_s=0) as running:
        yield running


async def test_an_operator_finds_a_club_grants_to_its_fund_and_suspends_it(cluster, visit):
    club = await found(cluster, spectators=True, auto_play_s=600)
    await club.club.post("/settings", name=MARKUP, notice=f"{MARKUP}\n八点开桌")
    await club.owner.request("POST", "/me/name", {"name": WIDE})
    await crowd(cluster, club.id, 12)
    await club.play_a_match(*club.members)
    code = await club.sit(club.members[0])
    await club.owner.request("POST", "/rooms", {"game": "huashui", "sit": False})
    await club.members[1].create_club("另一个" * 8)
    operator = await sign_in(visit, cluster.admin_token)
    page = operator.page

    async def fits(name):
        for size in ({"width": 360, "height": 640}, SIZES["desktop"]):
            await page.set_viewport_size(size)
            await check_fit(page, f"{name}-{size['width']}")

    await open_page(operator, "rooms")
    await expect(page.locator("td.named")).to_have_text([f"{WIDE}For others", MARKUP])
    await fits("hosted-rooms")
    await open_page(operator, "clubs")
    await expect(page.locator(".club-link")).to_have_count(2)
    await fits("clubs")
    await page.fill("[name=q]", "www")
    await expect(page.locator(".club-link")).to_have_text([MARKUP])
    await page.click(".club-link")
    await operator.press("grant")
    await confirm(operator, "cards", amount="8", reason="a prize")
    await expect(page.locator("[data-cards]")).to_have_text("35")
    await expect(page.locator("[data-panel=statement] td.num")).to_have_text(["+8", "(3)", "−3", "(3)", "+30"])
    await expect(page.locator("[data-panel=members] tbody tr")).to_have_count(10)
    await fits("club")
    await operator.press("all-members")
    await expect(page.locator("[data-panel=members] tbody tr")).to_have_count(16)

    await page.click(f"[data-panel=tables] a:text('{code}')")
    await expect(page.locator("[data-panel=room-cards] .club-link")).to_have_text(MARKUP)
    for term in ("The club's fund pays", "SpectatorsAllowed", "After 600 s"):
        await expect(page.locator("[data-panel=room]")).to_contain_text(term)
    await expect(page.locator("[data-panel=seats] .badge")).to_have_text(["Online"])
    await fits("club-table")
    await page.click("[data-panel=room] .club-link")
    await operator.press("suspend")
    await confirm(operator, "suspend", reason="a complaint")
    await expect(page.locator("[data-panel=tables]")).to_contain_text("No table is open")
    await operator.press("reinstate")
    await confirm(operator, "reinstate", reason="settled")
    logged = ["Reinstated a club", "Suspended a club", "Granted cards to a club"]
    await expect(page.locator("[data-panel=entries] tbody b")).to_have_text(logged)

    await page.click("[data-panel=club] a.who")
    await expect(page.locator("[data-panel=their-clubs] tbody")).to_contain_text(f"{MARKUP}Owner")
    await expect(page.locator("[data-panel=statement] tbody")).to_contain_text(f"Given to a club{MARKUP}−30")
    await fits("club-owner")
    assert await page.locator("img").count() == 0

    token = (await post(cluster, "/tokens", name="小李", read_only=True))["token"]
    reader = await sign_in(visit, token, SIZES["upright"], "zh-CN")
    await reader.page.goto(f"{reader.url}/admin#/clubs/{club.id}")
    await expect(reader.page.locator("[data-panel=days] .data")).to_be_visible()
    assert await reader.page.locator("[data-panel=club] button").count() == 0
    await check_fit(reader.page, "club-read-only")
