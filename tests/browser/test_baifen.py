import asyncio
from contextlib import AsyncExitStack

from playwright.async_api import expect

from deploy.client import Client
from tests.browser.layout import check_layout
from tests.browser.sheets import check_sums
from tests.browser.staging import stacked, stage


async def play_meekly(client):
    """Never outbid anyone."""
    await client.ready()
    while True:
        await client.until(lambda state: state["legal"] or state["phase"] == "closed")
        if not (legal := client.state["legal"]):
            return
        await client.move({"do": "pass"} if {"do": "pass"} in legal else next(m for m in legal if m["do"] != "grab"))


async def test_a_declarer_plays_a_hand_by_clicks(cluster, visit):
    player = await visit("阿强")
    page = player.page
    code = await player.create_room("baifen", min_bid=60)
    async with AsyncExitStack() as stack, asyncio.TaskGroup() as others:
        for name in ("小芳", "老王", "Mei"):
            client = await stack.enter_async_context(await Client.sign_up(cluster.url, name))
            await client.join(code)
            others.create_task(play_meekly(client))
        await player.press("ready")
        await page.get_by_role("button", name="95", exact=True).click()
        await page.get_by_role("button", name="红桃").filter(has=page.locator("small")).click()
        await page.locator(".option:has(.poker)").first.click()
        await player.press("call")
        await expect(page.locator(".pick")).to_have_count(18)
        if player.state["view"]["step"] == "call":
            await expect(page.locator(".prompts")).to_contain_text("请重叫")
            await player.move(await player.turn())
        await expect(page.locator("[data-act=bury]")).to_be_disabled()
        buried = player.state["view"]["hand"][-6:]
        for card in buried:
            await page.tap(f"[data-card='{card}']")
        await player.press("bury")
        await expect(page.locator(".pick")).to_have_count(12)
        await page.locator("button.chip", has_text="底牌").click()
        await expect(player.dialog("kitty").locator(".poker")).to_have_count(12)
        await player.close("kitty")
        assert await player.play_hand() == 12

    summary = player.state["view"]["summary"]
    assert (summary["declarer"], summary["contract"], summary["trump"]) == (0, 95, "H")
    assert sorted(summary["buried"]) == sorted(buried)
    await expect(player.dialog("summary").locator(".facts")).to_contain_text(f"闲家得分{summary['points']}")
    assert await check_sums(player.dialog("summary")) == [summary["points"], 5]
    await check_layout(page, "baifen-summary")
    await player.close("summary")
    await check_layout(page, "baifen-over")
    await page.get_by_role("button", name="记录").click()
    await expect(player.dialog("record").locator(".took")).to_have_count(12)
    await check_layout(page, "baifen-record")


async def test_the_fullest_tables_in_english_and_the_secret_helper(visit):
    player = await visit(locale="en-GB")
    page = player.page
    hand = stacked("baifen", ["BJ 3C", "", "", ""], min_bid=60)
    await stage(page, "baifen", hand, 0)
    await expect(page.locator(".option")).to_have_count(9)
    await check_layout(page, "baifen-bid")
    await player.press("grab")
    assert await page.evaluate("movesSent") == [{"do": "grab"}]

    hand.apply(0, {"do": "grab"})
    await stage(page, "baifen", hand, 1)
    await expect(page.locator(".front.at-left").get_by_role("img", name="big joker")).to_be_visible()
    hand.apply(0, {"do": "trump", "value": "S"})
    held = {card for seat in range(4) for card in hand.view(seat)["hand"]}
    hand.apply(0, next(move for move in hand.legal(0) if move["value"] not in held))
    await stage(page, "baifen", hand, 0)
    await expect(page.locator(".pick")).to_have_count(18)
    await check_layout(page, "baifen-call-again")

    hand.apply(0, {"do": "call", "value": hand.view(3)["hand"][0]})
    await stage(page, "baifen", hand, 0)
    await check_layout(page, "baifen-bury")
    hand.apply(0, {"do": "bury", "cards": hand.view(0)["hand"][-6:]})
    for seat in (0, 1, 2):
        hand.apply(seat, hand.legal(seat)[-1])
    await stage(page, "baifen", hand, 0)
    await expect(page.locator(".marks", has_text="Helper")).to_have_count(0)
    await stage(page, "baifen", hand, 3)
    await expect(page.locator(".seat.at-bottom .marks")).to_contain_text("Helper")
    await expect(page.locator(".pick:not(.dimmed)")).to_have_count(len(hand.legal(3)))
    await check_layout(page, "baifen-trick")
