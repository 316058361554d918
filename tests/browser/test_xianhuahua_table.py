"""A table of 掀花花 explains itself: the cut, whose lead it is, a fold and a lift."""

import pytest
from playwright.async_api import expect

from engine.xianhuahua import GAME
from tests.browser.layout import check_layout
from tests.browser.scenes import STILL_BOTS, SceneRoom, first, played
from tests.browser.theatre import Feed, Theatre
from tests.engine.xianhuahua.tables import start
from tests.engine.xianhuahua.test_seats import STRONG

CUT = ["J", "2", "7"]


def fed(monkeypatch, hand, seat):
    monkeypatch.setattr(GAME, "start", lambda *_: hand)
    return Feed(GAME.id, seat).deal()


async def sentences(theatre, frame):
    """The commentary through a frame's steps, without repeats."""
    said, look = [], await theatre.receive(frame)
    while True:
        said.append(await theatre.page.locator(".commentary").text_content())
        if not look["playing"]:
            return list(dict.fromkeys(said))
        look = await theatre.wind(350)


async def test_the_cut_is_made_card_by_card_before_the_deal_and_names_the_leader(visit, monkeypatch):
    theatre = Theatre(await visit("阿强"))
    page, feed = theatre.page, fed(monkeypatch, start(STRONG, cut=CUT), 1)
    await theatre.open(feed.frames[-2])
    (steps,) = await theatre.watch(feed.frames[-1:])
    assert [step["shown"] for step in steps[1:4]] == [["0 J"], ["0 J", "1 2"], ["0 J", "1 2", "2 7"]]

    await theatre.open(feed.frames[-2])
    await theatre.receive(feed.frames[-1])
    await expect(page.locator(".own .pick, .dealer")).to_have_count(0)
    await expect(page.locator(".commentary")).to_contain_text("每人抽一张")
    await theatre.open(feed.frame(1))
    await expect(page.locator(".commentary")).to_have_text("定庄玩家p0点数最大，是头家，先出牌")
    await expect(page.locator(".front .mark")).to_have_text(["10点", "2点", "7点"])
    await check_layout(page, "xianhuahua-cut")


@pytest.mark.parametrize(
    ("locale", "told"),
    [
        (
            "zh-CN",
            ["玩家p0提议和局", "玩家p0提议和局", "玩家p2不同意结算，玩家p0必须接着出", "玩家p0最大，占3张，接着先出"],
        ),
        (
            "en-GB",
            ["p0 offers a draw", "p0 offers a draw", "p2 refuses, so 玩家p0 must lead", "p0 wins 3, and leads next"],
        ),
    ],
)
async def test_a_fold_a_lift_and_the_next_lead_are_said_and_survive_a_reload(visit, monkeypatch, locale, told):
    theatre = Theatre(await visit("阿强", locale=locale))
    page, feed = theatre.page, fed(monkeypatch, start(STRONG), 1)
    await theatre.open(feed.frames[-1])
    moves = [(0, {"do": "fold"}), (1, {"do": "fold"}), (2, {"do": "lift"}), (0, {"do": "play", "cards": ["Q"] * 3})]
    for number, ((seat, move), words) in enumerate(zip(moves, told, strict=True)):
        feed.move(seat, move)
        assert words in (await sentences(theatre, feed.frames[-1]))[-1]
        await theatre.open(feed.frame(1))
        await expect(page.locator(".commentary")).to_contain_text(words)
        await check_layout(page, f"xianhuahua-fold-{number}-{locale}")


async def test_a_play_is_claimed_only_after_each_seat_has_failed_to_beat_it(visit, monkeypatch):
    theatre = Theatre(await visit("阿强"))
    page, feed = theatre.page, fed(monkeypatch, start(STRONG), 1)
    feed.move(0, {"do": "play", "cards": ["Q"] * 3})
    await theatre.open(feed.frames[-2])
    await theatre.receive(feed.frames[-1])
    for event, skips, won in (("play", 0, 0), ("skip", 1, 0), ("skip", 2, 0), ("claim", 2, 3)):
        await expect(page.locator(".front .huahua")).to_have_count(3)
        await expect(page.locator(".front .spoken")).to_have_count(skips)
        await expect(page.locator("[data-seat='0'] .won .huahua")).to_have_count(won)
        await theatre.wind(1000 * GAME.beats[event])
    await expect(page.locator(".prompts")).to_have_text("没有牌大过对方")
    await expect(page.locator(".commentary")).to_contain_text("玩家p0最大，占3张，接着先出")
    await expect(page.locator(".on-turn")).to_contain_text("玩家p0")


@pytest.mark.parametrize("cluster", [STILL_BOTS], indirect=True)
async def test_a_refused_lead_says_what_is_missing_and_covers_no_card(cluster, visit, monkeypatch):
    player = await visit(go=False)
    room = SceneRoom(cluster, player, monkeypatch)
    await room.show(
        first(
            played(GAME.id), lambda view, legal: legal and view["phase"] == "lead" and set("234") <= set(view["hand"])
        )
    )
    await room.lift("2", "3")
    assert "再加上 4 就是单鱼" in await player.toast_after("play")
    await check_layout(player.page, "xianhuahua-refused")
    await room.lift("4")
    assert sorted((await room.make("play"))["cards"]) == ["2", "3", "4"]
