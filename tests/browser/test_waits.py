"""听牌提示 on the screen, at a table of 跑胡子."""

import pytest
from playwright.async_api import expect

from engine.options import read_options
from engine.paohuzi import GAME
from tests.browser.layout import check_layout
from tests.browser.scenes import STILL_BOTS, SceneRoom, first, played, verbs

OPTIONS = read_options(GAME.options, {})
still = pytest.mark.parametrize("cluster", [STILL_BOTS], indirect=True)


def ready_on_turn(view, legal):
    return GAME.waits(view, view["turn"], OPTIONS) if "discard" in verbs(legal) else []


def has_a_choice(view, legal):
    sizes = sorted(len(ready["waits"]) for ready in ready_on_turn(view, legal))
    return len(sizes) == 3 and sizes[0] <= 3 < sizes[-1]


@still
@pytest.mark.parametrize("locale", ["zh-CN", "en-GB"])
async def test_the_discards_that_leave_a_hand_ready_and_what_it_then_waits_on(cluster, visit, monkeypatch, locale):
    player = await visit(go=False, locale=locale)
    room, page = SceneRoom(cluster, player, monkeypatch), player.page
    state = await room.show(first(played("paohuzi"), has_a_choice))
    answer = {ready["discard"]: ready["waits"] for ready in ready_on_turn(state["view"], state["legal"])}
    line, sheet = page.locator(".aid .waits"), player.dialog("waits")

    await expect(line.locator(".zipai")).to_have_count(3)
    flagged = await page.locator(".fan .leaves-ready").evaluate_all("cards => cards.map((one) => one.dataset.card)")
    assert sorted(flagged) == sorted(card for card in state["view"]["hand"] if card in answer)
    await check_layout(page, f"waits-discards-{locale}")

    await line.tap()
    for discard, waits in answer.items():
        rows = sheet.locator(f"[data-discard={discard}] tbody tr")
        await expect(rows.locator(".unseen-copies")).to_have_text([str(wait["unseen"]) for wait in waits])
        gains = [f"+{wait[way]}" for wait in waits for way in ("points", "self_drawn") if wait[way]]
        await expect(rows.locator(".gain")).to_have_text(gains)
        assert await rows.evaluate_all("rows => rows.map((row) => row.dataset.card)") == [one["card"] for one in waits]
    await check_layout(page, f"waits-list-{locale}")

    narrow, *_, wide = sorted(answer, key=lambda discard: len(answer[discard]))
    await sheet.locator(f"[data-discard={wide}] [data-act=lift]").tap()
    await expect(page.locator(".fan [aria-pressed=true]")).to_have_attribute("data-card", wide)
    await expect(line).to_contain_text(str(sum(wait["unseen"] for wait in answer[wide])))
    await check_layout(page, f"waits-many-{locale}")
    await room.lift(narrow)
    await expect(line.locator("small")).to_have_text([f"×{wait['unseen']}" for wait in answer[narrow]])
    await check_layout(page, f"waits-few-{locale}")
    assert [command["t"] for command in player.sent].count("waits") == 1

    await room.make("discard")
    await expect(page.locator(".leaves-ready")).to_have_count(0)
    (ready,) = GAME.waits(player.state["view"], state["you"], OPTIONS)
    counts = [f"×{wait['unseen']}" for wait in ready["waits"]]
    await expect(line.locator("small")).to_have_text(counts)
    await page.reload()
    await expect(line.locator("small")).to_have_text(counts)
