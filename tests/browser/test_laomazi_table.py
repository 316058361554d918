"""捉老麻子 as its players follow it: whose play lies where, which cards they are, and why a move is refused."""

from playwright.async_api import expect

from tests.browser.layout import SIZES, check_layout, check_plays_lie_by_their_seats, gaps_to_seats
from tests.browser.scenes import first, recorded
from tests.browser.sheets import check_sums, stage_summary
from tests.browser.staging import stacked, stage
from tests.browser.steps import StepRoom, seen_steps, watch_steps

RUNS = [
    "3H 4H 5H 6H 7H 8H 9H 10H JH QH QS 2S AH AC 3S 3C",
    "4S 5S 6S 7S 8S 9S 10S JS QC KS KH KC KD AD 3D 4C",
    "",
]

_ROWS = """() => [...document.querySelectorAll(".front .cards")].map((row) => {
    const cards = [...row.querySelectorAll(".poker")].map((card) => card.getBoundingClientRect());
    const shows = (cards[1].left - cards[0].left) / cards[0].width;
    return { rows: new Set(cards.map((card) => card.top)).size, shows };
})"""


def named(cards):
    return {"do": "play", "cards": [card[:-1] for card in cards.split()], "groups": [cards.split()]}


async def test_each_play_lies_by_its_seat_in_one_row_with_every_rank_in_sight(visit):
    page = (await visit()).page
    hand = stacked("laomazi", ["3H 4H 5H 6H 7H", "4S 5S 6S 7S 8S", "9C 10C JC QC KC"])
    hand.apply(0, named("3H 4H 5H 6H 7H"))
    hand.apply(1, named("4S 5S 6S 7S 8S"))
    for seat in range(3):
        await stage(page, "laomazi", hand, seat)
        await expect(page.locator(".front .poker")).to_have_count(10)
        await check_plays_lie_by_their_seats(page)
        await check_layout(page, f"laomazi-two-plays-{seat}")

    hand = stacked("laomazi", [" ".join(rank + suit for rank in "3456" for suit in "HSC") + " 8H 9H 10H JH", "", ""])
    hand.apply(0, {"do": "play", "cards": [card[:-1] for card in hand.view(0)["hand"]]})
    for seat in range(3):
        await stage(page, "laomazi", hand, seat)
        await expect(page.locator(".front .poker")).to_have_count(16)
        for name, size in SIZES.items():
            await page.set_viewport_size(size)
            gaps = (await gaps_to_seats(page))[0]
            assert gaps.index(min(gaps)) == 0, (name, seat)
            # A rank takes the left 0.4 of a card.
            assert all(row["rows"] == 1 and row["shows"] >= 0.39 for row in await page.evaluate(_ROWS)), (name, seat)
    await check_layout(page, "laomazi-whole-hand")


async def test_the_card_tapped_is_the_card_that_everyone_sees(cluster, visit, monkeypatch):
    hand = stacked("laomazi", RUNS)
    room = await StepRoom.open(cluster, visit, monkeypatch, "laomazi", hand, browsers=(0, 1))
    mover, watcher = room.players[0], room.players[1]
    for cards, missing in ((("3H", "4H", "6H", "7H"), "中间缺5"), (("3H", "3S", "3C"), "须带一张或一对")):
        await room.lift(0, *cards)
        assert missing in await mover.toast_after("play")
        await check_layout(mover.page, "laomazi-refused")
        await room.lift(0, *cards)

    await room.lift(0, "3H", "3S", "3C", "QS")
    await mover.press("play")
    for player in (mover, watcher):
        played = player.page.locator("[data-front='0'] .poker")
        await expect(played).to_have_count(4)
        names = [await card.get_attribute("aria-label") for card in await played.all()]
        assert names == ["红桃3", "黑桃3", "梅花3", "黑桃Q"]
    await expect(mover.page.locator(".pick[data-card^=Q]")).to_have_attribute("data-card", "QH")
    await expect(watcher.page.locator(".prompt")).to_have_text("请出更大的三带一")
    await expect(mover.page.locator(".status")).to_contain_text(watcher.state["seats"][1]["name"])


async def test_a_play_and_each_pass_after_it_are_shown_in_turn(cluster, visit, monkeypatch):
    hand = stacked("laomazi", ["3H 4H 5H 6H 7H 8H 9H 10H JH QH KH 2S AH 3S", "", ""])
    room = await StepRoom.open(cluster, visit, monkeypatch, "laomazi", hand, browsers=(0,))
    player = room.players[0]
    await player.set_speed("normal")
    await room.lift(0, *(f"{rank}H" for rank in (*range(3, 11), *"JQK")))
    await watch_steps(player.page)
    await player.press("play")
    await expect(player.page.locator(".prompt")).to_have_text("两家都不出，请你领出")
    steps = await seen_steps(player.page)
    assert [(step["cards"], step["said"]) for step in steps] == [
        ([11, 0, 0], ["连牌", "", ""]),
        ([11, 0, 0], ["连牌", "不出", ""]),
        ([11, 0, 0], ["", "不出", "不出"]),
    ]
    assert [step["lit"] for step in steps] == [[1], [2], [0]]
    assert not any(step["buttons"] for step in steps)


async def test_passing_up_the_win_asks_first(visit):
    player = await visit()
    hand = stacked("laomazi", ["3H 3S 4H 4S 5H 5S 6H 6S 7H 7S 8H 8S 9H 9S 10H 10S", "", ""])
    await stage(player.page, "laomazi", hand, 0)
    for card in ("3H", "3S"):
        await player.page.tap(f"[data-card='{card}']", position={"x": 10, "y": 15})
    await player.press("play")
    await expect(player.dialog("confirm")).to_contain_text("一手出完")
    assert await player.page.evaluate("movesSent") == []
    await player.press("confirm", "confirm")
    await player.page.wait_for_function("() => movesSent.length")
    assert await player.page.evaluate("movesSent") == [named("3H 3S")]


async def test_the_sheet_works_out_every_payment(visit):
    def rich(view, _legal):
        whys = {payment["why"] for payment in view.get("summary", {}).get("payments", ())}
        return whys >= {"caught", "cards_left", "bomb"}

    player = await visit()
    sheet, summary = player.dialog("summary"), await stage_summary(player.page, first(recorded("laomazi"), rich))
    await expect(sheet.locator(".why", has_text="老麻子")).to_contain_text("16张 × 2")
    await check_sums(sheet)
    total = summary["scores"][summary["winner"]]
    await expect(sheet.locator(".result:has(.winning-card) .ledger")).to_contain_text(f"= +{total}")
    await expect(sheet.locator(".room-options li")).to_have_count(2)
    await check_layout(player.page, "laomazi-rich-summary")
