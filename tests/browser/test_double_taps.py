"""Real double taps. The second lands once the first has had its whole effect, which is the worst case."""

import pytest
from playwright.async_api import expect

from engine.registry import GAMES
from tests.browser.scenes import CARD_HEAD, STILL_BOTS, Scene, SceneRoom, anywhere, first, played, verbs

pytestmark = pytest.mark.parametrize("cluster", [STILL_BOTS], indirect=True)


@pytest.fixture
async def room(cluster, visit, monkeypatch):
    return SceneRoom(cluster, await visit(go=False), monkeypatch)


def leading_to(game_id, verb, then):
    """A scene and a move with this verb, straight after which `then(view, legal)` holds for the same seat."""
    game = GAMES[game_id]
    for record, hand in played(game_id):
        for seat in hand.waiting():
            if {"hu", "win"} & set(verbs(hand.legal(seat))):
                continue
            for move in (move for move in hand.legal(seat) if move["do"] == verb):
                after = game.load(hand.save())
                after.apply(seat, move)
                if then(after.view(seat), after.legal(seat)):
                    return Scene(record, seat), move
    raise AssertionError("None of these hands has such a moment")


def sent(player, kind):
    return [command for command in player.sent if command["t"] == kind]


async def tap_twice_across_decisions(room, control):
    """Returns the moves that were sent, having checked that the second decision is untouched."""
    player, page, seen = room.player, room.page, []
    ask = await player.turn()

    async def next_decision():
        await page.wait_for_selector(f".felt[data-ask]:not([data-ask='{ask}'])")
        seen.append(await page.inner_html(".felt"))

    await player.double_tap(page.locator(control).first, next_decision)
    assert [await page.inner_html(".felt")] == seen
    await expect(page.locator("dialog")).to_have_count(0)
    return [command["move"] for command in sent(player, "move")]


@pytest.mark.parametrize(
    ("game_id", "offered"), [("paohuzi", "chi"), ("huashui", "discard")], ids=["bars a card", "hides a draw"]
)
async def test_a_second_pass_does_not_answer_the_next_decision(room, game_id, offered):
    scene, move = leading_to(game_id, "pass", lambda _, legal: offered in verbs(legal))
    await room.show(scene)
    assert await tap_twice_across_decisions(room, ".controls [data-act=pass]") == [move]


@pytest.mark.parametrize(
    ("game_id", "verb", "offered"), [("paohuzi", "discard", "peng"), ("xianhuahua", "play", "squeeze")]
)
async def test_playing_a_card_does_not_go_on_to_the_next_choice(room, game_id, verb, offered):
    scene, move = leading_to(game_id, verb, lambda _, legal: offered in verbs(legal))
    await room.show(scene)
    await room.lift(*move["cards"])
    (made,) = await tap_twice_across_decisions(room, f".controls [data-act={verb}]")
    assert (made["do"], sorted(made["cards"])) == (verb, sorted(move["cards"]))


async def test_naming_trumps_does_not_pick_the_helper(room):
    scene, _ = leading_to("baifen", "trump", lambda _, legal: "call" in verbs(legal))
    await room.show(scene)
    assert verbs(await tap_twice_across_decisions(room, ".picker .option")) == ["trump"]


async def test_the_last_pass_does_not_skip_the_summary(room):
    scene, _ = leading_to("paohuzi", "pass", lambda view, _: "summary" in view)
    await room.show(scene)
    player, page = room.player, room.page
    await player.double_tap(page.locator(".controls [data-act=pass]"), page.locator("[data-act=ready]").first.wait_for)
    await expect(player.dialog("summary")).to_be_visible()
    assert sent(player, "ready") == []


async def test_a_phrase_is_sent_once_and_so_is_a_slow_one(room):
    await room.show(first(played("laomazi"), lambda _, legal: legal))
    player, page = room.player, room.page
    await player.press("chat")
    await player.double_tap(page.locator(".phrases button").first)
    await expect(page.locator(".bubble")).to_be_visible()
    assert len(sent(player, "talk")) == 1

    await player.press("chat")
    await page.evaluate(
        "() => { window.held = []; WebSocket.prototype.send = (text) => held.push(JSON.parse(text).t) }"
    )
    await page.locator(".phrases button").first.evaluate("(button) => { button.click(); button.click(); }")
    assert await page.evaluate("held.filter((kind) => kind === 'talk').length") == 1


async def test_quick_taps_that_are_meant_all_count(room):
    await room.show(first(played("laomazi"), lambda _, legal: legal))
    player, page = room.player, room.page
    card = page.locator(".own .pick").first

    async def lifted():
        await expect(card).to_have_attribute("aria-pressed", "true")

    await player.double_tap(card, lifted, position=CARD_HEAD | {"y": 30})
    await expect(card).to_have_attribute("aria-pressed", "false")

    await page.evaluate("window.tapsInRealTime = true")
    for index in range(4):
        await page.locator(".own .pick").nth(index).tap(position=CARD_HEAD)
    await expect(page.locator(".own [aria-pressed=true]")).to_have_count(4)


async def test_a_room_code_may_repeat_a_digit(visit):
    player = await visit("阿强")
    await player.press("join")
    await player.double_tap(player.dialog("keypad").get_by_role("button", name="7", exact=True))
    await expect(player.page.locator(".room-code")).to_have_value("77")


@pytest.mark.parametrize(
    ("game_id", "win", "instead"),
    [("paohuzi", "hu", "pass"), ("huashui", "win", "pass"), ("huashui", "win", "discard")],
)
async def test_passing_up_a_win_asks_first(room, game_id, win, instead):
    state = await room.show(first(anywhere(game_id), lambda _, legal: {win, instead} <= set(verbs(legal))))
    player, page = room.player, room.page
    move = next(move for move in state["legal"] if move["do"] == instead)
    if instead == "discard":
        if await page.locator("[data-act=dismiss]").count():
            await player.press("dismiss")
        await room.lift(*move["cards"])
    question = player.dialog("confirm")
    await player.double_tap(page.locator(f".controls [data-act={instead}]"), question.wait_for)
    await expect(question).to_contain_text("确定不胡")
    await player.close("confirm")
    assert sent(player, "move") == []
    await player.press(instead)
    assert await room.accepted("dialog [data-act=confirm]") == move
