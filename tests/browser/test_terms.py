"""Any term on a table or a sheet explains itself on a tap, and no such tap gets in the way of a move."""

from itertools import chain
from pathlib import Path

import pytest
from playwright.async_api import expect

from engine.options import read_options
from engine.registry import GAMES
from gateway.rulebook.source import source_of
from tests.browser.layout import SIZES
from tests.browser.scenes import CARD_HEAD, STILL_BOTS, SceneRoom, first, played, recorded, verbs

_TERMS = Path(__file__).with_name("terms.js").read_text(encoding="utf-8")
still = pytest.mark.parametrize("cluster", [STILL_BOTS], indirect=True)


def traits(value, words, path=""):
    """Which parts of a scene are filled, and with which of the game's words."""
    if isinstance(value, dict):
        return {trait for key, part in value.items() for trait in traits(part, words, f"{path}.{key}")}
    if isinstance(value, list):
        return {trait for part in value for trait in traits(part, words, path)}
    return {(path, value if value in words else None)} if value else set()


def telling_scenes(game):
    """Each moment of the engine's cases and of two hands by bots that has something which those before it lack."""
    words = {word for word in (*game.words, *game.calls) if not word.startswith("card_")} - set(game.deck())
    known, scenes = set(), []
    for record, hand in chain(played(game.id, seeds=range(2)), recorded(game.id)):
        seats = range(len(record["deal"]["hands"]))
        for seat in hand.waiting() or seats[:1]:
            scene = {"view": hand.view(seat), "legal": hand.legal(seat)}
            if new := traits({**scene, "legal": verbs(scene["legal"])}, words) - known:
                known |= new
                options = read_options(game.options, record.get("options", {}))
                people = [{"name": "甲乙丙丁"[one], "bot": False, "online": one > 0, "score": 12} for one in seats]
                scene |= {"seats": people, "you": seat, "options": options, "events": [], "hand": 1, "seq": 1, "ask": 1}
                scenes.append(scene | {"ready": game.waits(scene["view"], seat, options)})
    return scenes


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
async def test_every_term_explains_itself_and_leaves_the_controls_free(visit, game):
    page, scenes = (await visit()).page, telling_scenes(game)
    await page.evaluate(_TERMS, game.id)

    read = await page.evaluate("scenes => terms.read(scenes)", scenes)

    assert not read["faults"], "\n".join(read["faults"])
    scoring = [section for section in source_of(game).sections if section.id in ("titles", "specials", "scoring")]
    paid = {entry.terms[0] for section in scoring for entry in section.entries if entry.values}
    assert paid - set(read["seen"]) == set()

    to_move = [scene for scene in scenes if scene["legal"]]
    for name in ("short", "lowest"):
        await page.set_viewport_size(SIZES[name])
        found = await page.evaluate("scenes => terms.tapEach(scenes)", to_move)
        assert (name, found["faults"]) == (name, [])
        assert len(found["tapped"]) > 5


@still
async def test_a_bubble_gives_this_rooms_value_and_the_tap_that_closes_it_still_lifts_a_card(
    cluster, visit, monkeypatch
):
    player = await visit(go=False, size=SIZES["short"])
    room, page = SceneRoom(cluster, player, monkeypatch), player.page
    await room.show(first(played("paohuzi", mode="hongheidian"), lambda _, legal: "discard" in verbs(legal)))
    huxi, bubble = page.locator(".at-bottom [data-term=huxi]"), page.locator(".term-bubble")

    await player.double_tap(huxi, between=expect(bubble).to_be_visible)
    await expect(bubble).to_contain_text("满15胡息才能胡")
    await page.locator(".own .pick:enabled:not(.locked)").last.tap(position=CARD_HEAD)
    await expect(bubble).to_have_count(0)
    await expect(page.locator(".own [aria-pressed=true]")).to_have_count(1)

    await huxi.tap()
    await bubble.locator("[data-act=rulebook]").tap()
    await expect(page.locator(".book .sought")).to_be_in_viewport()
    await expect(page.locator("[data-option=mode] dd")).to_have_text("红黑点")
    await page.locator(".book-off [data-term=tianhu]").tap()
    await expect(bubble).to_contain_text("本房不玩")
    await page.keyboard.press("Escape")
    await expect(bubble).to_have_count(0)
    await player.close("rules")

    await huxi.tap()
    await expect(bubble).to_be_visible()
    assert (await room.make("discard"))["do"] == "discard"
    await expect(bubble).to_have_count(0)


@still
async def test_a_book_that_comes_late_opens_no_bubble_once_the_player_has_moved_on(cluster, visit, monkeypatch):
    player = await visit(go=False)
    room, page = SceneRoom(cluster, player, monkeypatch), player.page
    await room.show(first(played("baifen"), lambda _, legal: "play" in verbs(legal)))
    held = []
    await page.route("**/rulebooks/*", lambda route: held.append(route))

    async with page.expect_request("**/rulebooks/*"):
        await page.locator(".info [data-term=trump]").tap()
    await page.locator(".own .pick").last.tap(position=CARD_HEAD)
    await expect(page.locator(".own [aria-pressed=true]")).to_have_count(1)
    await page.evaluate("""new MutationObserver(() => {
        window.firstBubble ??= document.querySelector(".term-bubble .book-name")?.textContent;
    }).observe(document.body, { childList: true })""")
    async with page.expect_event("requestfinished", lambda request: "/rulebooks/" in request.url):
        await held[0].continue_()
    await page.unroute("**/rulebooks/*")
    await page.locator(".portrait .dealer").tap()

    # In this game the badge is the declarer's, and not the opener's.
    await expect(page.locator(".term-bubble .book-name")).to_have_text("庄家")
    assert await page.evaluate("window.firstBubble") == "庄家"
