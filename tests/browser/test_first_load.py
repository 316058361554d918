"""What a browser with an empty cache downloads, and what one that is too old is told."""

import pytest
from playwright.async_api import expect

from engine.registry import GAMES
from tests.browser.layout import check_layout
from tests.browser.oldest import remove_features
from tests.support.playing import table

MOST_BYTES = 300_000
LACKS = {
    "Chrome 85": ["Element.prototype.replaceChildren"],
    "iOS 14": ["BigInt64Array"],
    "Firefox 93": ["HTMLElement.prototype.enterKeyHint", "structuredClone"],
}


async def test_the_lobby_and_a_first_table_come_in_under_300_kb(visit):
    player = await visit("阿强", go=False)
    page, requests = player.page, []
    page.on("request", lambda request: requests.append(request))

    async def downloaded():
        await page.wait_for_load_state("networkidle")
        sizes = [await request.sizes() for request in requests]
        return sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes)

    await player.open()
    await expect(page.locator(".game-tile")).to_have_count(len(GAMES))
    lobby, files = await downloaded(), len(requests)
    await player.create_room("paohuzi")
    await player.start_with_bots()
    await player.turn()
    seated = await downloaded()
    print(f"The lobby takes {lobby:,} bytes in {files} responses, and a first table {seated - lobby:,} more")
    assert 50_000 < lobby < seated < MOST_BYTES


@pytest.mark.parametrize("browser", LACKS)
async def test_an_older_browser_is_told_so_and_asks_the_server_for_nothing(cluster, visit, browser):
    player = await visit("小芳", go=False)
    page, requested = player.page, []
    page.on("request", lambda request: requested.append(request.url))
    await remove_features(page, LACKS[browser])
    async with table(cluster.url, people=1) as (owner,):
        await page.goto(f"{cluster.url}/r/{owner.state['room']}#token={player.api.token}", wait_until="networkidle")
    await expect(page.get_by_role("heading")).to_have_text(
        ["浏览器版本太旧，无法打牌", "This browser is too old to play"]
    )
    await expect(page.get_by_role("button")).to_have_count(0)
    assert [url for url in requested if "/api/" in url] == []
    assert "token" not in page.url
    # Playwright itself cannot run a script without BigInt64Array.
    if browser != "iOS 14":
        await check_layout(page, "too-old")
