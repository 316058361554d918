"""A seeded hand against bots, from the lobby to its replay, by clicks alone."""

from playwright.async_api import expect

from tests.browser.layout import check_layout
from tests.browser.scenes import fix_deal


async def play_and_replay(player, monkeypatch, game_id, seed, each_turn=None, **options):
    """Returns the hand's summary, with the page on the replay's first step."""
    page, name = player.page, "-".join([game_id, *map(str, options.values())])
    fix_deal(monkeypatch, game_id, seed, **options)
    await player.create_room(game_id, hands=4, **options)
    await player.start_with_bots()
    assert await player.play_hand(each_turn) > 2
    assert [frame for frame in player.frames if frame["t"] == "error" and frame["code"] != "stale"] == []

    summary = player.state["view"]["summary"]
    scores = [f"{score:+}".replace("-", "−") if score else "0" for score in summary["scores"]]
    await expect(player.dialog("summary").locator(".result > .points")).to_have_text(scores)
    await expect(page.locator(".payments b")).to_have_text([str(paid["points"]) for paid in summary["payments"]])
    await player.close("summary")

    await player.press("menu")
    await player.press("exit", "menu")
    await player.press("confirm", "confirm")
    await player.press("replay", "settlement")
    await page.locator("[type=range]").press("End")
    await check_layout(page, f"{name}-replay-end")
    await player.press("summary")
    await expect(page.locator(".result > .points")).to_have_text(scores)
    await player.close("summary")
    await page.locator("[type=range]").press("Home")
    await expect(page.locator(".transport output")).to_contain_text("0/")
    await check_layout(page, f"{name}-replay-start")
    return summary
