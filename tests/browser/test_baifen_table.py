"""陕西打百分 as its players follow it: each step in turn, the trick and its winner, the pickers and the sheet."""

from playwright.async_api import expect

from engine.baifen.scoring import OUTCOMES
from tests.browser.layout import SIZES, check_layout, check_plays_lie_by_their_seats
from tests.browser.scenes import Scene, recorded
from tests.browser.sheets import check_sums, stage_summary
from tests.browser.staging import stage
from tests.browser.steps import StepRoom, seen_steps, watch_steps
from tests.engine.baifen.test_views import AUCTION, BURY, TO_PLAY, after


async def test_a_finished_trick_lies_for_its_beat_and_then_goes_to_its_winner(cluster, visit, monkeypatch):
    hand = after(*AUCTION, "trump H", "call AC", BURY, "play KS", "play 5H", "play 3C")
    room = await StepRoom.open(cluster, visit, monkeypatch, "baifen", hand, (3,), reduced_motion="no-preference")
    player = room.players[3]
    page = player.page
    await player.set_speed("normal")
    await expect(page.locator(".prompt")).to_have_text("没有黑桃，可以杀或垫")
    await room.lift(3, "10D")
    await watch_steps(page)
    await player.press("play")
    last_card, trick = await seen_steps(page)
    assert last_card["cards"] == trick["cards"] == [1, 1, 1, 1]
    assert (last_card["said"], last_card["leaving"]) == (["先出", "杀", "垫", "垫"], [])
    assert trick["said"] == ["先出", "赢25分", "垫", "垫"]
    assert [(card["plate"], card["delay"] >= 850) for card in trick["leaving"]] == [(1, True)] * 4

    for _ in ("as it was played", "after a reload"):
        await expect(page.locator(".last-trick")).to_contain_text("小芳")
        await expect(page.locator(".last-trick .took [role=img]").first).to_have_attribute("aria-label", "红桃5")
        await expect(page.locator(".front .poker")).to_have_count(0)
        await expect(page.locator(".status")).to_have_text("轮到小芳出牌")
        await page.reload()


async def test_the_others_see_each_thing_that_the_declarer_does(cluster, visit, monkeypatch):
    room = await StepRoom.open(cluster, visit, monkeypatch, "baifen", after(*AUCTION[:3]), (1,))
    page = room.players[1].page
    await room.players[1].set_speed("normal")
    await watch_steps(page)
    said = []
    for seat, move, waiting in (
        (3, {"do": "pass"}, "叫主"),
        (0, {"do": "trump", "value": "S"}, "叫帮手"),
        (0, {"do": "call", "value": "LJ"}, "叫帮手"),
    ):
        await room.move(seat, move)
        said += [(step["said"][0], step["cards"][0]) for step in await seen_steps(page)]
        await expect(page.locator(".status")).to_have_text(f"轮到阿强{waiting}")
    assert list(dict.fromkeys(said)) == [("80分", 0), ("80分当庄", 0), ("黑桃为主", 0), ("叫帮手", 1), ("在底牌", 1)]


async def test_a_double_tap_on_a_trump_suit_calls_no_helper(cluster, visit, monkeypatch):
    room = await StepRoom.open(cluster, visit, monkeypatch, "baifen", after(*AUCTION), (0,))
    player = room.players[0]
    page = player.page
    spades = page.locator(".option", has_text="黑桃 11张")
    await player.double_tap(spades, between=page.locator(".option .poker").first.wait_for)
    await expect(page.locator(".option.bare[aria-pressed=true]")).to_have_count(0)
    await expect(page.locator("[data-act=call]")).to_be_disabled()
    assert [sent["move"] for sent in player.sent if sent["t"] == "move"] == [{"do": "trump", "value": "S"}]


async def test_every_stage_fits_in_english_and_each_card_lies_by_its_seat(visit):
    page = (await visit(locale="en-GB")).page
    stages = {
        "outbid": (after("bid 80", "bid 85", "pass"), 3),
        "watching-bids": (after("bid 80", "bid 85", "pass"), 0),
        "trumps": (after(*AUCTION), 0),
        "call": (after(*AUCTION, "trump H"), 0),
        "watching-call": (after(*AUCTION, "trump H", "call AC"), 2),
        "last-trick": (after(*TO_PLAY, "play KS", "play 5H", "play AC", "play 10D"), 0),
    }
    for name, (hand, seat) in stages.items():
        await stage(page, "baifen", hand, seat)
        await check_layout(page, f"baifen-{name}")
    await stage(page, "baifen", *stages["call"])
    await expect(page.locator(".option.bare")).to_have_count(13)
    for name, size in SIZES.items():
        await page.set_viewport_size(size)
        await expect(page.locator(".option.bare").last, name).to_be_in_viewport(ratio=0.95)
    for seat in (0, 3):
        await stage(page, "baifen", after(*TO_PLAY, "play KS", "play 5H", "play AC"), seat)
        await check_plays_lie_by_their_seats(page)
        await check_layout(page, f"baifen-three-cards-{seat}")


async def test_a_card_off_suit_is_refused_with_the_suit_to_follow(cluster, visit, monkeypatch):
    hand = after(*AUCTION, "trump H", "call AC", BURY, "play KS", "play 5H", "play 3C", "play 3D")
    for seat, card in ((1, "3H"), (2, "4C"), (3, "4D")):
        hand.apply(seat, {"do": "play", "cards": [card]})
    room = await StepRoom.open(cluster, visit, monkeypatch, "baifen", hand, (0,))
    player = room.players[0]
    await expect(player.page.locator(".prompt")).to_have_text("请跟主牌")
    await room.lift(0, "AS")
    assert await player.toast_after("play") == "有此花色必须跟：这轮出的是主牌，你还有3张"
    await check_layout(player.page, "baifen-refused")


async def test_the_sheet_says_why_the_hand_has_its_title(visit):
    player = await visit()
    sheet = player.dialog("summary")
    ended = {hand.result["titles"][0]: Scene(record, 0) for record, hand in recorded("baifen") if hand.result}
    for row in OUTCOMES:
        summary = await stage_summary(player.page, ended[row.title])
        outcome = sheet.locator(".outcome")
        await expect(outcome).to_contain_text(f"{'庄家方' if row.last_trick_kept else '闲家'}赢了最后一轮")
        await expect(outcome).to_contain_text(f"庄家方{'赢' if row.declarer_wins else '输'}{summary['multiple']}倍")
        await expect(outcome.locator(f"[data-term={row.title}]")).to_be_visible()
        assert await check_sums(sheet) == [summary["points"], 100 - summary["contract"]]
        await expect(sheet.locator(".winning-card .poker")).to_have_count(1)
        await expect(sheet.locator(".room-options li")).to_have_count(3)
    await check_layout(player.page, "baifen-account")
