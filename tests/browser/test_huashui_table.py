"""A table of 划水麻将 can be followed: who discarded what, who melded it, and why play waits or a choice is gone."""

import pytest
from playwright.async_api import expect

from engine.huashui import GAME
from engine.options import read_options
from tests.browser.layout import SIZES, check_layout
from tests.browser.scenes import STILL_BOTS, SceneRoom, first, played, verbs
from tests.browser.sheets import check_sums
from tests.browser.theatre import Feed, Theatre
from tests.engine.huashui.tables import IDLE, laid_out, move
from tests.engine.huashui.test_seen import PAIR_OF_3M, WAITS_3M_6M

DEALS_3M = IDLE[0] + "3m"
THREE_3M = "333m79p179s23457z"
LEAST_SPOT_PX = 40
still = pytest.mark.parametrize("cluster", [STILL_BOTS], indirect=True)


@pytest.fixture
async def theatre(visit):
    return Theatre(await visit("阿强"))


@pytest.fixture
def frames_of(monkeypatch):
    """What a seat is sent from the deal on, for moves written like `0 discard 3m`."""

    def frames(hand, seat, *moves):
        with monkeypatch.context() as patch:
            patch.setattr(GAME, "start", lambda *_: hand)
            feed = Feed(GAME.id, seat, options=hand.state.options).deal()
        for text in moves:
            feed.move(int(text[0]), move(text[2:]))
        return feed.frames, feed.frame(seat)

    return frames


async def start_last_frame(theatre, frames):
    await theatre.open(frames[-2])
    await theatre.receive(frames[-1])


async def in_the_middle(page):
    spot = page.locator(".spot")
    words = [await spot.locator(part).text_content() for part in (".name", ".spot-deed")]
    return *words, await spot.locator(".tile").get_attribute("data-tile")


async def test_a_discard_lies_large_and_only_after_its_beat_does_the_table_say_that_it_waits(theatre, frames_of):
    page, pictures = theatre.page, []
    for third_seat in (IDLE[2], PAIR_OF_3M):
        frames, _ = frames_of(laid_out(DEALS_3M, IDLE[1], third_seat, IDLE[3]), 3, "0 discard 3m")
        await start_last_frame(theatre, frames)
        pictures.append(await page.inner_html(".felt"))
        assert await in_the_middle(page) == ("玩家p0", "打出", "3m")
    assert pictures[0] == pictures[1]

    await theatre.play_out()
    await expect(page.locator(".prompts")).to_have_text("等待其他玩家选择")
    await expect(page.locator(".on-turn, .wind.lit")).to_have_count(0)
    await check_layout(page, "huashui-waiting")
    for name, size in SIZES.items():
        await page.set_viewport_size(size)
        assert (await page.locator(".spot .tile").bounding_box())["width"] >= LEAST_SPOT_PX, name


async def test_a_pung_that_loses_to_a_win_is_told_why(theatre, frames_of):
    page, hand = theatre.page, laid_out(DEALS_3M, WAITS_3M_6M, PAIR_OF_3M, IDLE[3])
    frames, reloaded = frames_of(hand, 2, "0 discard 3m", "1 win")
    await start_last_frame(theatre, frames)
    await expect(page.locator(".prompts")).to_contain_text("优先于你的碰")
    await expect(page.locator(".actions button")).to_have_count(0)
    await check_layout(page, "huashui-outranked")
    await theatre.open(reloaded)
    await expect(page.locator("dialog[data-name=summary]")).to_contain_text("胡比碰、杠优先")


async def test_each_kong_shows_its_tile_and_so_does_a_robbed_one(theatre, frames_of):
    adding = ["0 discard 3m", "1 pung", "1 discard 2z", "2 discard 9m", "3 discard 9m", "0 discard 9m", "1 kong 3m"]
    robbing = [adding[0], "2 pass", *adding[1:], "2 win"]
    for hands, moves, shown in (
        (("3333m147p147s1234z", *IDLE[1:]), ["0 kong 3m"], ("玩家p0", "concealed_kong")),
        ((DEALS_3M, THREE_3M, IDLE[1], IDLE[3]), ["0 discard 3m", "1 kong 3m"], ("玩家p1", "claimed_kong")),
        ((DEALS_3M, THREE_3M, IDLE[1], IDLE[0]), adding, ("玩家p1", "added_kong")),
        ((DEALS_3M, THREE_3M, WAITS_3M_6M, IDLE[0]), robbing, ("玩家p1", "qianggang")),
    ):
        frames, reloaded = frames_of(laid_out(*hands, first="9992m" if len(moves) > 2 else ""), 3, *moves)
        expected = (shown[0], GAME.words[shown[1]].zh, "3m")
        await start_last_frame(theatre, frames)
        assert await in_the_middle(theatre.page) == expected
        await check_layout(theatre.page, f"huashui-{shown[1]}")
        await theatre.open(reloaded)
        assert await in_the_middle(theatre.page) == expected


async def test_following_the_dealer_is_announced_after_the_fourth_tile_and_survives_a_reload(theatre, frames_of):
    page, hand = theatre.page, laid_out(DEALS_3M, *IDLE[1:], first="333m", carry={"big": True})
    frames, reloaded = frames_of(hand, 1, *(f"{seat} discard 3m" for seat in range(4)))
    await start_last_frame(theatre, frames)
    await expect(page.locator(".felt").get_by_text("跟庄")).to_have_count(0)
    await theatre.wind(1000 * GAME.beats["discard"])
    await expect(page.locator(".stamp")).to_have_text("跟庄")

    await theatre.open(reloaded)
    await check_layout(page, "huashui-followed")
    await page.locator(".info").get_by_text("跟庄").tap()
    await expect(page.locator(".term-meanings")).to_contain_text("跟庄")


async def test_the_sheet_works_from_the_titles_through_the_base_to_the_match(theatre, frames_of):
    sheet = theatre.page.locator("dialog[data-name=summary]")
    for stacks, sums in (([100] * 4, [-45, 15, 45]), ([101, 100, 15, 184], None)):
        hand = laid_out(DEALS_3M, WAITS_3M_6M, IDLE[2], IDLE[3], first="6m", base=3, carry={"stacks": stacks})
        moves = ["1 win"] if sums else ["1 pass", "1 win"]
        _, reloaded = frames_of(hand, 1, "0 discard 3m", *moves)
        await theatre.open(reloaded)
        await expect(sheet.locator(".winning-card .tile")).to_have_attribute("data-tile", "3m" if sums else "6m")
        await expect(sheet.locator(".room-options")).to_contain_text("基础")
        totals = hand.result["final"]
        assert await check_sums(sheet) == (sums or [totals[0], 45, *totals[1:]])
        await check_layout(theatre.page, f"huashui-base-{'hand' if sums else 'pot'}")


@still
@pytest.mark.parametrize("locale", ["zh-CN", "en-GB"])
async def test_the_discards_that_leave_a_hand_ready(cluster, visit, monkeypatch, locale):
    def ready_on_turn(view, legal):
        return GAME.waits(view, view["turn"], read_options(GAME.options, {})) if verbs(legal)[:1] == ["discard"] else []

    def has_a_choice(view, legal):
        sizes = [len(ready["waits"]) for ready in ready_on_turn(view, legal)]
        return len(sizes) == max(sizes, default=0) == 3

    player = await visit(go=False, locale=locale)
    room, page = SceneRoom(cluster, player, monkeypatch), player.page
    state = await room.show(first(played(GAME.id), has_a_choice))
    answer = {ready["discard"]: ready["waits"] for ready in ready_on_turn(state["view"], state["legal"])}
    line, flagged = page.locator(".aid .waits"), page.locator(".rack .leaves-ready")
    await expect(line.locator(".tile")).to_have_count(3)
    assert set(await flagged.evaluate_all("tiles => tiles.map((one) => one.dataset.card)")) == set(answer)

    widest = max(answer, key=lambda discard: len(answer[discard]))
    await line.tap()
    rows = player.dialog("waits").locator(f"[data-discard='{widest}']")
    gains = [f"+{wait[way]}" for wait in answer[widest] for way in ("points", "self_drawn")]
    await expect(rows.locator(".gain")).to_have_text(gains)
    await check_layout(page, f"huashui-waits-list-{locale}")
    await rows.locator("[data-act=lift]").tap()
    await expect(line.locator("small")).to_have_text([f"×{wait['unseen']}" for wait in answer[widest]])
    await check_layout(page, f"huashui-waits-{locale}")
    assert await room.make("discard") == {"do": "discard", "cards": [widest]}
    await expect(flagged).to_have_count(0)
    await expect(line.locator(".tile")).to_have_count(3)
