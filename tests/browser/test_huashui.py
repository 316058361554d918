import pytest
from playwright.async_api import expect

from tests.browser.layout import check_layout
from tests.browser.scenes import (
    STILL_BOTS,
    Scene,
    SceneRoom,
    anywhere,
    first,
    fullest,
    played,
    preferring,
    recorded,
    verbs,
)
from tests.browser.sheets import check_sums
from tests.browser.whole_hand import play_and_replay

GAME = "huashui"
SEED_OF_A_LONG_RIVER = 247
_BEARING = """(arrow) => {
    const { a, b } = new DOMMatrix(getComputedStyle(arrow).transform);
    return Math.round((Math.atan2(b, a) * 180) / Math.PI);
}"""
still = pytest.mark.parametrize("cluster", [STILL_BOTS], indirect=True)


def count(lists):
    return sum(map(len, lists))


async def test_a_hand_by_clicks_and_its_replay(visit, monkeypatch):
    player = await visit("阿强")
    await play_and_replay(player, monkeypatch, GAME, seed=0)
    await expect(player.page.locator(".replay .tile")).to_have_count(53)


@still
async def test_every_verb_by_touch(cluster, visit, monkeypatch):
    player = await visit(go=False)
    room, page = SceneRoom(cluster, player, monkeypatch), player.page

    state = await room.show(first(recorded(GAME), lambda _, legal: verbs(legal).count("kong") > 1))
    await player.press("dismiss")
    await expect(page.locator("[data-act=kong]")).to_have_count(0)
    await expect(page.locator("[data-act=discard]")).to_be_disabled()
    await player.press("reopen")
    await player.press("kong")
    await check_layout(page, "huashui-kong-picker")
    kong = [move for move in state["legal"] if move["do"] == "kong"][-1]
    assert await room.accepted(f".option:has([data-tile='{kong['cards'][0]}'])") == kong
    await expect(page.locator(".own .meld .down")).to_have_count(3)
    await expect(page.locator(".own .direction")).to_have_count(0)
    await expect(page.locator(".at-bottom .call")).to_have_text("杠")
    drawn = player.state["view"]["drawn"]
    await page.tap(".pick.drawn")
    assert await room.make("discard") == {"do": "discard", "cards": [drawn]}
    await expect(page.locator(".front.at-bottom .newest .tile")).to_have_attribute("data-tile", drawn)

    claim = first(anywhere(GAME), lambda _, legal: set(verbs(legal)) == {"kong", "pung", "pass"})
    for verb, tiles in (("pung", 3), ("kong", 4)):
        offer = (await room.show(claim))["view"]["offer"]
        await expect(page.locator(".spot.offered .tile")).to_have_attribute("data-tile", offer["tile"])
        assert (await room.make(verb))["do"] == verb
        await expect(page.locator(".own .meld .tile")).to_have_count(tiles)
        towards = {1: 45, 2: 0, 3: -45}[(offer["seat"] - claim.seat) % 4]
        assert await page.locator(".own .direction").evaluate(_BEARING) == towards

    await room.show(first(recorded(GAME), lambda view, legal: "win" in verbs(legal) and not view["offer"]))
    assert await room.make("win") == {"do": "win"}

    state = await room.show(first(recorded(GAME), lambda view, legal: legal and (view["offer"] or {}).get("kong")))
    await expect(page.locator(".spot .tile")).to_have_attribute("data-tile", state["view"]["offer"]["tile"])
    await check_layout(page, "huashui-robbing")
    await page.click(".controls [data-act=pass]")
    assert await room.accepted("dialog [data-act=confirm]") == {"do": "pass"}


@still
async def test_the_clock_the_bars_and_the_marks_in_english(cluster, visit, monkeypatch):
    player = await visit(go=False, locale="en-GB")
    room, page = SceneRoom(cluster, player, monkeypatch), player.page

    def timed(hand):
        return [seat for seat in hand.waiting() if hand.on_clock(seat)]

    several_may_win = ((record, hand) for record, hand in recorded(GAME) if len(timed(hand)) > 1)
    await room.show(first(several_may_win, lambda _, legal: "win" in verbs(legal)))
    assert 0 < int(await page.inner_text(".countdown")) <= STILL_BOTS["claim_clock_s"] + 1
    await check_layout(page, "huashui-clock")
    assert await room.make("win") == {"do": "win"}
    await expect(page.locator(".prompts")).to_contain_text("Mahjong · Waiting for the others")

    for bar, words in (("missed_win", "Missed win"), ("missed_pung", "Missed pung"), ("burst_pot", "Burst pot")):
        view = await room.draw(first(recorded(GAME), lambda view, _, bar=bar: bar in view.get("prompts", ())))
        await expect(page.locator(".prompts")).to_contain_text(words)
        await check_layout(page, f"huashui-{bar}")
    for seat, stack in enumerate(view["stacks"]):
        plate = page.locator(f"[data-seat='{seat}'] .plate")
        await expect(plate.locator(".score")).to_have_text(str(stack))
        await expect(plate.get_by_text("Burst")).to_have_count(int(seat in view["burst"]))


@still
async def test_the_fullest_table_and_a_summary(cluster, visit, monkeypatch):
    player = await visit(go=False)
    room, page = SceneRoom(cluster, player, monkeypatch), player.page

    def crowding(view, legal):
        return bool(legal) * (count(view["discards"]) + count(view["melds"]) + 4 * max(map(len, view["melds"])))

    never_winning = preferring("kong", "pung", "pass", "discard")
    hands = played(GAME, never_winning, range(12), carry={"stacks": [10, 190, 100, 100], "big": True})
    view = (await room.show(fullest(hands, crowding)))["view"]
    await expect(page.locator(".river .tile")).to_have_count(count(view["discards"]))
    await expect(page.locator(".meld")).to_have_count(count(view["melds"]))
    await expect(page.locator(".wall-count")).to_have_text(str(view["wall"]))
    await expect(page.locator(".info")).to_contain_text("大胡")
    await check_layout(page, "huashui-fullest")

    *_, (drawn_hand, _) = played(GAME, never_winning, [SEED_OF_A_LONG_RIVER])
    for seat in (0, 1):
        await room.draw(Scene(drawn_hand, seat))
        await expect(page.locator(".river.flooded")).to_have_count(1)
        await check_layout(page, f"huashui-longest-river-{seat}")

    def short_of_points(view, _):
        summary = view.get("summary")
        return (
            summary and len(summary["wins"]) > 1 and any(paid["owed"] > paid["points"] for paid in summary["payments"])
        )

    record = first(recorded(GAME), short_of_points).record
    *moves, last = record["moves"]
    await room.show(Scene(record | {"moves": moves}, last["seat"]))
    await room.make(last["do"])
    summary, sheet = player.state["view"]["summary"], player.dialog("summary")
    await expect(sheet.locator(".winning-card .tile")).to_have_count(len(summary["wins"]))
    for win in summary["wins"]:
        await expect(sheet.locator(".result").nth(win["seat"])).to_contain_text(f"胡 {win['value']}分")
    for seat, stack in enumerate(summary["stacks"]):
        await expect(sheet.locator(".result").nth(seat)).to_contain_text(f"剩{stack}分")
    await expect(sheet.locator(".payments")).to_contain_text("应付")
    assert len(await check_sums(sheet)) >= len(summary["wins"])
    await check_layout(page, "huashui-summary")
