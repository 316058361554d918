"""A spectator's way to a table, through its match and back."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.halls import Circle, desk, expect_desks, tap
from tests.browser.layout import check_layout
from tests.browser.watching import MARKUP_NAME, watch
from tests.support.playing import play, table

pytestmark = pytest.mark.usefixtures("long_hand")

_FACES_ARE = """async (cards) => {
    const { cardName } = await import("/static/table/poker.js");
    const faces = [...document.querySelectorAll(".poker, .card-in-text")].map((one) => one.getAttribute("aria-label"));
    return [faces.sort(), cards.map(cardName).sort()];
}"""


async def deal(clients):
    await asyncio.gather(*(client.ready() for client in clients))
    await asyncio.gather(*(client.until(lambda state: state["view"]) for client in clients))


async def expect_only_faces(spectator, cards):
    """Anywhere on the page, hidden or not. Nor has its socket been sent a hand."""
    await expect(spectator.page.locator(".felt.watching .seat")).to_have_count(3)
    await expect(spectator.page.locator(".poker")).to_have_count(len(cards))
    found, wanted = await spectator.page.evaluate(_FACES_ARE, cards)
    assert found == wanted
    await expect(spectator.page.locator(".pick, [data-act=hint], [data-act=chat]")).to_have_count(0)
    views = [frame["view"] for frame in spectator.frames if frame.get("view")]
    assert views
    assert [view for view in views if "hand" in view] == []


async def test_a_friend_watches_by_the_invitation_through_a_reload_to_the_final_scores(cluster, visit):
    async with table(cluster.url, spectators=True) as clients:
        code = clients[0].state["room"]
        spectator = await watch(visit, code, MARKUP_NAME)
        page = spectator.page
        await expect(page).to_have_url(f"{spectator.url}/r/{code}#watch")
        await deal(clients)
        await expect(page.locator("[data-phase=playing]")).to_be_visible()
        await expect_only_faces(spectator, [])
        (move,) = await play(clients, moves=1)
        await expect_only_faces(spectator, move["cards"])
        await page.reload()
        await expect_only_faces(spectator, move["cards"])
        await check_layout(page, "watching")

        await play(clients)
        await spectator.press("settlement", "summary")
        seats, sheet = clients[0].state["seats"], spectator.dialog("settlement")
        await expect(sheet.locator(".standing .name")).to_have_text([seat["name"] for seat in seats])
        await expect(sheet.locator(".standing .points")).to_have_text(
            [f"{seat['score']:+}".replace("-", "−").replace("+0", "0") for seat in seats]
        )
        await check_layout(page, "watched-settlement")
        await spectator.press("lobby", "settlement")
        await expect(page.locator(".lobby")).to_be_visible()
        await expect(page).to_have_url(f"{spectator.url}/")


async def test_a_member_watches_from_the_hall_is_seen_by_the_table_and_returns_at_the_end(cluster, visit):
    circle = await Circle.found(cluster, cards=9)
    preset = await circle.preset(spectators=True)
    spectator, player = await circle.visitor(visit, MARKUP_NAME), await circle.visitor(visit, "阿强")
    async with await circle.member("老王") as one, await circle.member("小芳") as two:
        code = await circle.table(preset, one, two)
        await tap(player, desk(player, code).locator("[data-act=sit]"))
        await player.press("ready")
        await deal([one, two])
        button = desk(spectator, code).locator("[data-act=watch]")
        await tap(spectator, button)
        await expect_only_faces(spectator, [])
        await player.press("spectators")
        await expect(player.dialog("spectators").locator(".name")).to_have_text([MARKUP_NAME])

        await spectator.press("stop-watching")
        await circle.shown_to(spectator)
        await expect(player.dialog("spectators")).to_contain_text("没有人观战")
        await tap(spectator, button)
        await expect_only_faces(spectator, [])
        await spectator.page.reload()
        await expect_only_faces(spectator, [])
        ending = {"charge": False, "reason": "测试"}
        await cluster.admin.request("POST", f"/admin/rooms/{one.state['match']}/end", ending)
        await spectator.press("lobby", "settlement")
    await circle.shown_to(spectator)
    await expect_desks(spectator, preset)
