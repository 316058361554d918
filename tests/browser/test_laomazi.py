import re

import pytest
from playwright.async_api import expect

from engine.laomazi.cards import DECK
from tests.browser.layout import check_layout, layout_faults
from tests.browser.sheets import check_sums
from tests.browser.staging import stacked, stage


def play(ranks):
    return {"do": "play", "cards": ranks.split()}


def named(cards):
    return {"do": "play", "cards": [card[:-1] for card in cards.split()], "groups": [cards.split()]}


@pytest.mark.usefixtures("long_hand")
async def test_a_newcomer_plays_a_hand_by_clicks_then_replays_and_shares_it(visit):
    player = await visit(reduced_motion="no-preference", permissions=["clipboard-read", "clipboard-write"])
    page = player.page
    await page.click(".game-tile[data-game=laomazi]")
    await player.choose("hands", 4)
    for _ in range(3):
        await player.press("fewer", "create")
    await player.press("create", "create")
    await page.fill("[name=entered]", "阿强")
    await page.keyboard.press("Enter")
    await player.close("recovery")
    await player.start_with_bots()
    await page.emulate_media(reduced_motion="reduce")

    async def lift_the_first_play_by_tapping():
        if any(frame["t"] == "move" and "cards" in frame["move"] for frame in player.sent):
            return
        for card in await page.locator(".pick[aria-pressed=true]").element_handles():
            await card.tap()
            assert await card.get_attribute("aria-pressed") == "false"
            await card.tap()

    await player.play_hand(after_hint=lift_the_first_play_by_tapping)
    summary = player.state["view"]["summary"]
    scores = [f"{score:+}".replace("-", "−") if score else "0" for score in summary["scores"]]
    await expect(player.dialog("summary").locator(".result > .points")).to_have_text(scores)
    await expect(page.locator(".payments b")).to_have_text([str(paid["points"]) for paid in summary["payments"]])
    await check_sums(player.dialog("summary"))
    await check_layout(page, "laomazi-summary")
    shown = [card for cards in player.state["view"]["faces"] for card in cards]
    assert sorted(shown + [card for cards in summary["hands"] for card in cards]) == sorted(DECK), "Bots name suits too"

    await player.press("settlement", "summary")
    await expect(page.locator(".standing .points")).to_have_text(scores)
    await expect(page.locator(".standing.top .points").first).to_have_text(f"+{max(summary['scores'])}")
    await check_layout(page, "settlement")
    await player.press("lobby", "settlement")
    await expect(page.locator(".balance b")).to_have_text("17")

    await player.press("history")
    await expect(player.dialog("history").locator(".points")).to_have_text(scores[:1])
    await check_layout(page, "history")
    await player.press("match", "history")
    await player.press("share", "match")
    assert await player.toast_after("copy", "share") == "已复制"
    await check_layout(page, "share")
    link = (await page.evaluate("navigator.clipboard.readText()")).split()[-1]

    stranger = await visit(path=link.removeprefix(player.url), locale="en-US")
    page = stranger.page
    await stranger.press("replay", "match")
    await expect(page.locator(".replay .poker")).to_have_count(48)
    await check_layout(page, "laomazi-replay")
    await stranger.press("next")
    await expect(page.locator(".front .poker")).to_have_count(len(player.state["view"]["plays"][0][1]))
    await page.locator("[type=range]").press("End")
    await expect(page.locator(".held .poker, .own .poker")).to_have_count(sum(map(len, summary["hands"])))
    await stranger.press("summary")
    await expect(page.locator(".result > .points")).to_have_text(scores)
    await stranger.close("summary")
    at_the_end = await page.inner_text(".transport output")
    await stranger.press("play")
    await expect(page.locator(".transport output")).not_to_have_text(re.compile(f"^(0/|{at_the_end})"))
    await stranger.press("back")
    await expect(stranger.dialog("match")).to_be_visible()


async def test_warnings_marks_and_ways_to_lift_cards(visit):
    player = await visit()
    page = player.page
    hand = stacked("laomazi", ["3H 4H 2S", "6H 6S 6C 6D", ""])
    await stage(page, "laomazi", hand, 0)
    await expect(page.locator(".seat.at-bottom .marks")).to_contain_text("红桃3先出")
    await check_layout(page, "laomazi-dealt")
    await page.tap("[data-card='3H']")
    await player.press("play")
    await expect(player.dialog("confirm")).to_contain_text("单出3扣10分")
    await page.keyboard.press("Escape")
    await player.press("play")
    await player.press("confirm", "confirm")
    await page.wait_for_function("() => movesSent.length")
    assert await page.evaluate("movesSent") == [named("3H")]

    cards, lifted = page.locator(".pick"), page.locator(".pick[aria-pressed=true]")
    await cards.nth(0).hover()
    await page.mouse.down()
    for index in (1, 2):
        await cards.nth(index).hover()
    await page.mouse.up()
    await expect(lifted).to_have_count(3)
    await cards.nth(3).press("ArrowRight")
    await page.keyboard.press("Space")
    await expect(cards.nth(4)).to_have_attribute("aria-pressed", "true")

    for seat, move in ((0, play("3")), (1, {"do": "pass"}), (2, {"do": "pass"}), (0, play("2"))):
        hand.apply(seat, move)
    await stage(page, "laomazi", hand, 1)
    await player.press("pass")
    await expect(player.dialog("confirm")).to_contain_text("不出则炸弹作废")
    await page.keyboard.press("Escape")
    hand.apply(1, {"do": "pass"})
    await stage(page, "laomazi", hand, 1)
    await expect(page.locator(".pick:has(.tag)[data-card^='6']")).to_have_count(4)

    pairs = " ".join(rank + suit for rank in "3456789" for suit in "HS")
    hand = stacked("laomazi", [f"{pairs} KH QH", "", ""])
    hand.apply(0, play(" ".join(card[0] for card in pairs.split())))
    await stage(page, "laomazi", hand, 1)
    await expect(page.locator(".seat.at-left .marks")).to_contain_text("剩2张")
    await expect(page.locator(".front.at-left .poker")).to_have_count(14)
    await check_layout(page, "laomazi-longest-play")

    await page.evaluate("document.querySelector('.seat.at-left').style.transform = 'translate(5rem, 4rem)'")
    await page.evaluate("document.querySelector('.seat.at-right').style.transform = 'translate(5rem, 4rem)'")
    faults = " ".join(await layout_faults(page))
    assert "overlaps" in faults and "leaves the screen" in faults, "The layout check must be able to fail"
