"""The vote to dissolve, as the players see it."""

import asyncio

import pytest
from playwright.async_api import expect

from engine.registry import GAMES
from tests.browser.layout import SIZES, check_layout
from tests.browser.seating import agree, mover_first, take_over
from tests.rooms.rig import closed, play_into_hand, purse
from tests.support.playing import play, table

# No seat times out, and a stall of a busy machine does not restart the clocks that these tests skip.
pytestmark = pytest.mark.parametrize("cluster", [{"claim_clock_s": 6000, "outage_s": 1000}], indirect=True, ids=[""])

_STRIP_FAULTS = """() => {
    const strip = document.querySelector(".vote-strip");
    const [box, felt] = [strip, document.querySelector(".felt")].map((each) => each.getBoundingClientRect());
    const cost = strip.querySelector(".vote-about > span");
    return [box.bottom > felt.top && "lies over the table", cost.scrollWidth > cost.clientWidth && "cuts the cost"]
        .filter(Boolean);
}"""


async def check_strip(page):
    before = page.viewport_size
    for name, size in SIZES.items():
        await page.set_viewport_size(size)
        assert await page.evaluate(_STRIP_FAULTS) == [], name
    await page.set_viewport_size(before)


@pytest.mark.parametrize("game", GAMES)
async def test_a_vote_leaves_the_hand_that_is_to_move_in_view_and_playable(cluster, visit, game):
    async with table(cluster.url, game) as clients:
        await play_into_hand(clients, 1)
        mover, proposer, *_ = mover_first(clients)
        player = await take_over(visit, mover)
        ask = await player.turn()
        await proposer.send({"t": "dissolve"})

        await expect(player.page.locator(".vote-strip")).to_contain_text("不扣房卡")
        await expect(player.page.locator("dialog")).to_have_count(0)
        await check_strip(player.page)
        await player.move(ask)
        assert any(command["t"] == "move" for command in player.sent)
        assert await player.toast_after("refuse") == "你拒绝了解散，牌局继续"
        await expect(player.page.locator(".vote-strip")).to_have_count(0)


async def test_the_dialog_gives_way_to_a_turn_and_the_table_hears_who_refused(cluster, visit):
    async with table(cluster.url) as clients:
        await play_into_hand(clients, 1)
        mover = mover_first(clients)[0]
        following, last = (clients[(mover.state["you"] + step) % 3] for step in (1, 2))
        name = last.state["seats"][last.state["you"]]["name"]
        player = await take_over(visit, following)
        await mover.send({"t": "dissolve"})
        await expect(player.dialog("vote")).to_contain_text("第一局还没打完，不扣房卡")
        await check_layout(player.page, "vote")

        await play([mover], moves=1)
        await player.turn()
        await expect(player.dialog("vote")).to_have_count(0)
        await check_layout(player.page, "vote-strip")
        await player.page.reload()
        await player.turn()
        await expect(player.page.locator(".vote-strip")).to_be_visible()
        await expect(player.dialog("vote")).to_have_count(0)

        told = expect(player.page.locator(".toast")).to_have_text(f"{name} 拒绝解散，牌局继续")
        await asyncio.gather(told, last.send({"t": "vote", "vote": 1, "agree": False}))


@pytest.mark.parametrize(
    ("pay", "seat", "brief", "in_full", "cards"),
    [
        ("owner", 0, "you pay 3 room cards", "you pay 3 room cards", 17),
        ("owner", 1, "host pays 3", "the host pays 3 room cards", 20),
        ("split", 1, "you pay 1 room card", "each player pays 1 room card", 19),
    ],
)
async def test_the_cost_that_a_vote_names_is_what_is_charged(cluster, visit, pay, seat, brief, in_full, cards):
    async with table(cluster.url, hands=2, pay=pay) as clients:
        await play_into_hand(clients, 2)
        others = [client for client in clients if client is not clients[seat]]
        player = await take_over(visit, clients[seat], locale="en-US")
        await player.press("menu")
        await player.press("exit", "menu")
        await expect(player.dialog("confirm")).to_contain_text(in_full)
        await player.press("confirm", "confirm")
        await expect(player.page.locator(".vote-strip")).to_contain_text(brief)
        await check_strip(player.page)

        await agree(*others)
        await closed(others, "dissolved")
        assert await purse(clients[seat]) == (cards, 0)


async def test_a_staller_cannot_refuse_and_the_others_get_out(cluster, visit):
    async with table(cluster.url) as clients:
        await play_into_hand(clients, 1)
        mover, proposer, other = mover_first(clients)
        cluster.skip(cluster.settings.stall_s)
        staller, waiting = await take_over(visit, mover, locale="en-US"), await take_over(visit, other)
        await proposer.send({"t": "dissolve"})

        await expect(staller.page.locator(".vote-strip [data-act=refuse]")).to_be_disabled()
        await check_strip(staller.page)
        await check_layout(staller.page, "vote-staller")
        await staller.press("vote")
        await expect(staller.dialog("vote")).to_contain_text("You count as agreeing until you make your move.")
        await expect(waiting.dialog("vote").locator(".sitters li").nth(mover.state["you"])).to_contain_text("超时未动")
        await check_layout(waiting.page, "vote-stalled")

        await waiting.press("agree", "vote")
        await expect(waiting.dialog("settlement")).to_contain_text("房间经投票解散")
        await waiting.press("lobby", "settlement")
        await waiting.create_room("laomazi")
        assert await purse(clients[0]) == (20, 3 * (other is clients[0]))
