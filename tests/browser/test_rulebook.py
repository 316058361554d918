"""玩法: the whole rulebook, from the lobby, the create form, an invitation and a room."""

import pytest
from playwright.async_api import expect

from deploy.client import Client
from engine.registry import GAMES
from gateway.rulebook.book import book_of
from gateway.rulebook.source import Source
from tests.browser.layout import check_layout, layout_faults

_MISDRAWN = """() => {
    const pages = document.querySelector(".book-pages");
    const faceless = [...pages.querySelectorAll(".book-card")].filter(
        (card) => card.querySelector(".book-card-name") || card.offsetWidth < 20 || card.offsetHeight < 20);
    return { faceless: faceless.length, tooWide: pages.scrollWidth > pages.clientWidth };
}"""


def row(page, name):
    return page.locator(".book-table tbody").filter(has=page.locator(f".book-name b:text-is('{name}')"))


@pytest.mark.parametrize("locale", ["zh-CN", "en-US"])
async def test_the_lobby_has_every_whole_book_with_real_faces_and_a_way_to_each_section(visit, locale):
    player = await visit(locale=locale, size={"width": 320, "height": 568})
    page, language = player.page, locale[:2]
    fetched = await page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert [name for name in fetched if "/rulebooks/" in name] == []

    await page.get_by_role("button", name={"zh": "玩法", "en": "Rules"}[language], exact=True).click()
    for game in GAMES.values():
        await page.click(f"[data-book={game.id}]")
        await expect(player.dialog("rules").locator("h2")).to_contain_text(getattr(game.name, language))
        sections = book_of(game)["sections"]
        entries = [entry for section in sections for entry in section["entries"]]
        shown = await page.locator(".book-pages").text_content()
        assert [entry["key"] for entry in entries if entry["text"][language] not in shown] == []
        cards = sum(len(group["cards"]) for entry in entries for group in entry["picture"])
        await expect(page.locator(".book-card")).to_have_count(cards)
        assert await page.evaluate(_MISDRAWN) == {"faceless": 0, "tooWide": False}, game.id

        for section in (sections[-1], sections[1]):
            await page.click(f"[data-jump={section['id']}]")
            await expect(page.locator(f"[data-section={section['id']}] > h3")).to_be_in_viewport()
            await expect(page.locator(".book-nav [aria-current=true]")).to_have_text(section["title"][language])
        assert await layout_faults(page) == []
    await check_layout(page, f"rulebook-{language}")


async def test_the_book_follows_the_options_of_the_form_the_room_and_its_invitation(visit, cluster):
    async def shows_red_black_and_dot(player):
        page = player.page
        await expect(page.locator("[data-option=mode] dd")).to_have_text("红黑点")
        await expect(row(page, "点胡").locator(".book-value")).to_have_text(["3"])
        await expect(row(page, "天胡")).to_have_count(0)
        # 耍猴 was switched on, but only 全名堂 plays it.
        await expect(page.locator("[data-section=titles] .book-off")).to_contain_text("耍猴")
        await expect(page.locator("[data-option=shuahou]")).to_have_count(0)

    host = await visit("阿强")
    await host.page.click(".game-tile[data-game=paohuzi]")
    await host.choose("shuahou", True)
    await host.press("rules", "create")
    await expect(row(host.page, "耍猴").locator(".book-value")).to_have_text(["8"])
    await expect(row(host.page, "点胡").locator(".book-value")).to_have_text(["6"])
    await expect(row(host.page, "背靠背")).to_have_count(0)
    await host.close("rules")
    await host.choose("mode", "hongheidian")
    await host.press("rules", "create")
    await shows_red_black_and_dot(host)

    async with await Client.sign_up(cluster.url, "小芳") as owner:
        code = await owner.create_room("paohuzi", options={"mode": "hongheidian", "shuahou": True}, hands=2)
        await host.page.goto(f"{cluster.url}/r/{code}")
        await host.dialog("invitation").get_by_role("button", name="玩法", exact=True).click()
        await shows_red_black_and_dot(host)
        await host.close("rules")
        await host.press("sit", "invitation")
        await host.press("menu")
        await host.press("book", "menu")
        await shows_red_black_and_dot(host)
        await host.page.reload()
        await shows_red_black_and_dot(host)
        await host.page.go_back()
        await expect(host.dialog("rules")).to_have_count(0)
        await expect(host.page.locator(f"[data-room='{code}']")).to_be_visible()


async def test_a_game_without_a_rulebook_shows_its_short_guide(visit, monkeypatch):
    game = GAMES["laomazi"]
    monkeypatch.setattr("gateway.rulebook.book.source_of", lambda _: Source())
    player = await visit()
    # The gateway keeps the books that earlier tests asked for.
    await player.page.route("**/rulebooks/laomazi.json", lambda route: route.fulfill(json=book_of(game)))

    await player.page.click(".game-tile[data-game=laomazi]")
    await player.press("rules", "create")

    guide = [text.zh for word, text in game.words.items() if word.startswith("rules_")]
    await expect(player.page.locator(".rules li")).to_have_text(guide)
    await expect(player.page.locator(".book-nav button")).to_have_text(["本房玩法", "速览", "牌桌用语"])
    await expect(player.page.locator("[data-option] dt")).to_have_text([option.label.zh for option in game.options])


async def test_a_book_that_fails_to_load_says_so_and_loads_at_the_next_tap(visit):
    player = await visit()
    await player.page.route("**/rulebooks/*", lambda route: route.fulfill(status=502), times=1)
    player.expect_refusal(502)
    await player.page.click(".game-tile[data-game=huashui]")

    assert "请检查网络" in await player.toast_after("rules", "create")
    await player.press("rules", "create")

    await expect(row(player.page, "七对").locator(".book-value")).to_have_text(["45"])
