"""Auto-play (托管) from the seat that it plays for."""

import pytest
from playwright.async_api import expect

from tests.browser.layout import check_layout
from tests.browser.scenes import fix_deal
from tests.rooms.rig import Cluster
from tests.support.playing import play, table

WAIT_S = 1


@pytest.fixture
async def cluster(tmp_path, monkeypatch):
    """Its clock stands still, so that no seat's time runs out because the machine is slow."""
    # Before the cluster, whose closing audit deals the hand again.
    fix_deal(monkeypatch, "baifen", 1)
    async with Cluster(tmp_path) as running:
        running.stop_clock(running.now())
        yield running


async def test_the_invitation_warns_the_bot_steps_in_and_one_tap_takes_over(cluster, visit):
    async with table(cluster.url, "baifen", people=3, auto_play_s=WAIT_S) as others:
        player = await visit("老李", path=f"/r/{others[0].state['room']}")
        page, take_over = player.page, player.page.locator("[data-act=take-over]")
        await expect(player.dialog("invitation")).to_contain_text(f"超时{WAIT_S}秒托管")
        await player.press("sit", "invitation")
        await player.press("ready")

        async def until_awaited():
            await play(others, until=lambda state: state["view"] and state["view"]["turn"] == 3)
            return await player.turn()

        await until_awaited()
        await expect(page.locator(".auto-clock")).to_contain_text("后托管")
        await expect(take_over).to_have_count(0)
        # The other seats wait for nothing, so only this one's clock runs out.
        cluster.stop_clock(player.state["auto_at"])
        await expect(take_over).to_be_visible()
        for other in others:
            state = await other.until(lambda state: state["seats"][3].get("auto") and state["view"]["turn"] != 3)
            assert [bool(seat.get("auto")) for seat in state["seats"]] == [False, False, False, True]
        await page.reload()
        await expect(take_over).to_be_visible()
        await expect(page.locator("[data-act=hint]")).to_have_count(0)
        await check_layout(page, "auto-play")

        await take_over.tap()
        await expect(take_over).to_have_count(0)
        for other in others:
            await other.until(lambda state: not state["seats"][3].get("auto"))
        await player.move(await until_awaited())
        assert [command["t"] for command in player.sent if command["t"] in ("auto", "move")] == ["auto", "move"]
