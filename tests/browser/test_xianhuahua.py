import pytest
from playwright.async_api import expect

from tests.browser.layout import check_layout
from tests.browser.scenes import STILL_BOTS, SceneRoom, anywhere, first, fullest, played, preferring, recorded, verbs
from tests.browser.sheets import check_sums
from tests.browser.whole_hand import play_and_replay

GAME = "xianhuahua"
still = pytest.mark.parametrize("cluster", [STILL_BOTS], indirect=True)


async def test_a_hand_by_clicks_and_its_replay(visit, monkeypatch):
    player = await visit("阿强")
    await play_and_replay(player, monkeypatch, GAME, seed=0)
    await expect(player.page.locator(".held .huahua, .own .huahua")).to_have_count(48)
    await expect(player.page.locator(".front .huahua")).to_have_count(3)
    await expect(player.page.locator(".commentary")).to_contain_text("是头家，先出牌")


@still
async def test_every_verb_by_touch(cluster, visit, monkeypatch):
    player = await visit(go=False)
    room, page = SceneRoom(cluster, player, monkeypatch), player.page
    prompts, own_marks = page.locator(".prompts"), page.locator(".at-bottom .marks")

    may_grab = first(recorded(GAME), lambda _, legal: "grab" in verbs(legal))
    await room.show(may_grab)
    await check_layout(page, "xianhuahua-grab")
    assert await room.make("decline") == {"do": "decline"}
    await room.show(may_grab)
    assert await room.make("grab") == {"do": "grab"}
    grabber = player.dialog("summary").locator(".result").nth(may_grab.seat)
    await expect(grabber.locator(".huahua")).to_have_count(16)
    assert await check_sums(player.dialog("summary")) == [player.state["view"]["summary"]["winners"][0]["value"]]

    await room.show(first(recorded(GAME), lambda _, legal: "lift" in verbs(legal)))
    await expect(page.locator(".front").get_by_text("扣牌")).to_have_count(1)
    assert await room.make("lift") == {"do": "lift"}
    await expect(own_marks.locator(".mark", has_text="掀")).to_have_count(1)
    await expect(page.locator(".marks").get_by_text("被掀")).to_have_count(1)

    def holds_too_many(view, legal):
        return (
            {"squeeze", "fold"} <= set(verbs(legal)) and view["total"] < 11 and len(view["hand"]) > 16 - view["total"]
        )

    on_lead = first(anywhere(GAME), holds_too_many)
    view = (await room.show(on_lead))["view"]
    await room.lift(*view["hand"][: 17 - view["total"]])
    await expect(prompts).to_contain_text("超过占牌上限")
    await check_layout(page, "xianhuahua-lead")
    assert await room.make("fold") == {"do": "fold"}
    await room.show(on_lead)
    assert await room.make("squeeze") == {"do": "squeeze"}
    await expect(own_marks.locator(".mark", has_text="紧")).to_have_count(1)

    state = await room.show(first(recorded(GAME), lambda _, legal: legal and 1 < legal[0].get("choose", 0) < 7))
    *others, last = shed = state["view"]["hand"][: state["legal"][0]["choose"]]
    await room.lift(*others)
    await expect(prompts).to_contain_text(f"请紧牌{len(shed)}张")
    await expect(page.locator("[data-act=discard]")).to_be_disabled()
    await room.lift(last)
    await check_layout(page, "xianhuahua-squeezed")
    assert await room.make("discard") == {"do": "discard", "cards": shed}
    await page.get_by_role("button", name="我紧的牌").click()
    await expect(player.dialog("record").locator(".part").first.locator(".huahua")).to_have_count(len(shed))
    await check_layout(page, "xianhuahua-record")

    def longest_answer(view, legal):
        return len(legal[0]["cards"]) if view["phase"] == "follow" and legal else 0

    state = await room.show(fullest(recorded(GAME), longest_answer))
    cards = state["legal"][0]["cards"]
    await room.lift(*cards)
    assert sorted((await room.make("play"))["cards"]) == sorted(cards)
    await expect(page.locator(".front.at-bottom .huahua")).to_have_count(len(cards))
    await check_layout(page, "xianhuahua-longest-plays")


@still
async def test_prompts_the_fullest_table_and_a_ci_in_english(cluster, visit, monkeypatch):
    player = await visit("阿强", locale="en-GB")
    room, page = SceneRoom(cluster, player, monkeypatch), player.page

    for prompt, words in (("cannot_beat", "nothing that beats"), ("late_xi", "earn no chips")):
        await room.draw(first(recorded(GAME), lambda view, _, prompt=prompt: prompt in view.get("prompts", ())))
        await expect(page.locator(".prompts")).to_contain_text(words)
        await check_layout(page, f"xianhuahua-{prompt}")

    def crowding(view, legal):
        return 5 * len(set(verbs(legal))) + view["total"] + len(view.get("lifts", ()))

    view = (await room.show(fullest(played(GAME, preferring("lift", "squeeze", "fold"), range(20)), crowding)))["view"]
    for seat, claimed in enumerate(view["claimed"]):
        await expect(page.locator(f"[data-seat='{seat}'] .won .huahua")).to_have_count(claimed)
        await expect(page.locator(f"[data-seat='{seat}'] .marks").get_by_text("Enough")).to_have_count(
            int(6 <= claimed < 11)
        )
    await expect(page.locator(".info")).to_contain_text(f"{view['total']} / 16")
    await check_layout(page, "xianhuahua-fullest")

    def covered(view, _):
        return any(winner["covered_by"] is not None for winner in view.get("summary", {}).get("winners", ()))

    summary = (await room.show(first(recorded(GAME), covered)))["view"]["summary"]
    (winner,), sheet = summary["winners"], player.dialog("summary")
    assert await check_sums(sheet) == [winner["value"], winner["basic"], 2 * winner["value"] - winner["basic"]]
    await expect(sheet.locator(".sum li", has_text="starts above")).to_contain_text("−7")
    await expect(sheet.locator(".winning-label").last).to_have_text("Ci")
    shown = sum(summary["claimed"]) + sum(map(len, summary["hands"] + summary["discards"]))
    await expect(sheet.locator(".huahua")).to_have_count(shown)
    await check_layout(page, "xianhuahua-summary")
