"""Practice with its coach, strong bots, and the review, as a player on a phone meets them."""

import pytest
from playwright.async_api import expect

from engine.registry import GAMES
from engine.search import review as reviewing
from tests.browser.layout import check_layout
from tests.browser.scenes import CARD_HEAD, fix_deal, seeded_deal
from tests.support.operating import post


@pytest.fixture(autouse=True)
def quick_reviews(monkeypatch):
    monkeypatch.setattr(reviewing, "_BUDGETS_A_HAND", 3)


@pytest.mark.parametrize("game_id", GAMES)
async def test_one_tap_starts_a_hand_whose_coach_explains_each_choice_and_which_can_be_reviewed(
    cluster, visit, monkeypatch, game_id
):
    fix_deal(monkeypatch, game_id, 1)
    await cluster.start_search_worker()
    player = await visit("阿强")
    page, coach = player.page, player.page.locator("[data-act=coach]")
    await player.double_tap(page.locator(f"[data-practise={game_id}]"))
    ask = await player.turn()
    await expect(coach).to_contain_text("建议")
    await check_layout(page, f"coach-{game_id}")

    await coach.tap()
    choices = player.dialog("coach").locator("[data-act=choice]")
    await expect(choices).to_have_count(len(player.state["legal"]))
    await check_layout(page, f"coach-choices-{game_id}")
    last = await choices.last.locator("p").text_content()
    await choices.last.tap()
    await expect(coach).to_contain_text(last)
    await player.move(ask)
    await player.play_hand()

    await player.press("settlement", "summary")
    await check_layout(page, f"practice-over-{game_id}")
    await player.press("review", "settlement")
    decisions = player.dialog("review").locator("[data-act=go]")
    await expect(decisions.first).to_be_visible()
    await check_layout(page, f"review-overview-{game_id}")
    await decisions.first.tap()
    await check_layout(page, f"review-{game_id}")

    await player.press("try")
    await check_layout(page, f"review-try-{game_id}")
    await page.locator("[data-act=hint]").tap()
    while not await player.dialog("review").count():
        await page.locator("dialog[open] [data-act=confirm], [data-hinted]:enabled").last.click()
    await expect(player.dialog("review")).to_contain_text("最佳选择！")
    assert (await player.api.request("GET", "/me"))["cards"] == 20


async def open_with_a_lone_three(cluster, visit, monkeypatch):
    """Returns at the final settlement."""
    seed = next(
        seed for seed in range(99) if "3H" in (cards := seeded_deal("laomazi", seed).hands[0]) and "3S" in cards
    )
    fix_deal(monkeypatch, "laomazi", seed)
    player = await visit("阿强")
    await player.page.tap("[data-practise=laomazi]")
    await player.turn()
    await player.page.locator("[data-card='3S']").tap(position=CARD_HEAD)
    await expect(player.page.locator("[data-act=coach]")).to_contain_text("单出3扣10分")
    await player.press("play")
    await player.press("confirm", "confirm")
    await player.page.wait_for_selector("[data-card='3S']", state="detached")
    await player.play_hand()
    await player.press("settlement", "summary")
    return player


async def test_a_mistake_is_on_the_timeline_and_the_cards_and_can_be_tried_again(cluster, visit, monkeypatch):
    await cluster.start_search_worker()
    player = await open_with_a_lone_three(cluster, visit, monkeypatch)
    page, lifted = player.page, player.page.locator(".own [aria-pressed=true]")
    await player.press("replay", "settlement")
    await player.double_tap(page.locator("#app [data-act=review]"))
    await expect(player.dialog("review").locator("[data-act=go]").first).to_contain_text("失误")
    await page.go_back()
    await expect(page.locator("[data-act=decision]")).to_contain_text("失误")
    await expect(page.locator(".timeline circle").first).to_have_class("mistake")
    [opening, *_] = (await player.api.review(player.state["match"], 1))["decisions"]
    await expect(lifted).to_have_count(len(opening["best"]["cards"]))
    await check_layout(page, "review-mistake")

    await player.press("decision")
    await expect(player.dialog("review").locator("li")).to_have_count(len(opening["legal"]))
    await check_layout(page, "review-choices")
    await player.press("try", "review")
    await expect(lifted).to_have_count(0)
    await expect(page.locator(".seat .held .cards")).to_have_count(0)
    await page.locator(".own .pick").first.tap(position=CARD_HEAD)
    assert await player.toast_after("play") == "现在不能这样出"
    await page.locator(".own .pick").first.tap(position=CARD_HEAD)
    await page.locator("[data-card='3H']").tap(position=CARD_HEAD)
    await player.press("play")
    await player.press("confirm", "confirm")
    await expect(player.dialog("review")).to_contain_text("比最佳选择少")
    await player.press("answer", "review")
    await expect(lifted).to_have_count(len(opening["best"]["cards"]))

    await page.goto(f"{cluster.url}/#history/match={player.state['match']}/review=1")
    await page.reload()
    await expect(player.dialog("review").locator("[data-act=go]").first).to_contain_text("失误")


async def test_a_review_that_is_refused_says_why_and_can_be_asked_for_again(cluster, visit, monkeypatch):
    player = await open_with_a_lone_three(cluster, visit, monkeypatch)
    player.expect_refusal(503)
    assert "复盘服务没有运行" in await player.toast_after("review", "settlement")
    await cluster.start_search_worker()
    await player.press("review")
    await expect(player.dialog("review")).to_contain_text("次失误")


async def test_a_review_that_a_cut_network_stopped_can_be_asked_for_again(cluster, visit, monkeypatch):
    await cluster.start_search_worker()
    player = await open_with_a_lone_three(cluster, visit, monkeypatch)
    await player.page.route("**/review", lambda route: route.abort())
    assert "网络" in await player.toast_after("review", "settlement")
    await player.page.unroute("**/review")
    await player.press("review")
    await expect(player.dialog("review")).to_contain_text("次失误")
    player.errors[:] = [error for error in player.errors if "ERR_FAILED" not in error]


async def test_practice_outlasts_a_reload_ends_at_a_tap_and_goes_when_the_operator_turns_it_off(cluster, visit):
    player = await visit("阿强")
    page = player.page
    await check_layout(page, "lobby-practice")
    await page.tap("[data-practise=baifen]")
    await player.turn()
    await page.reload()
    await expect(page.locator("[data-act=coach]")).to_be_visible()
    await player.press("menu")
    await player.press("exit", "menu")
    await expect(page.locator("[data-practise]")).to_have_count(len(GAMES))
    await expect(page.locator("dialog")).to_have_count(0)
    await post(cluster, "/settings", practice=False)
    await expect(page.locator("[data-practise]")).to_have_count(0)


async def test_the_host_picks_the_level_of_each_bot(visit):
    host = await visit("阿强")
    await host.create_room("baifen")
    for level, count in (("strong", 1), ("normal", 2)):
        await host.page.check(f"[name=next-bot][value={level}]")
        await host.press("add-bot")
        await expect(host.page.locator("[data-act=kick]")).to_have_count(count)
    await expect(host.page.locator(".plate", has_text="高手")).to_have_count(1)
    await check_layout(host.page, "bot-levels")
    assert [seat and seat.get("level") for seat in host.state["seats"]] == [None, "strong", None, None]
