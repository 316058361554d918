from collections import Counter
from itertools import chain

import pytest
from playwright.async_api import expect

from engine.options import read_options
from engine.registry import GAMES
from tests.browser.layout import SIZES, check_layout
from tests.browser.scenes import (
    CARD_HEAD,
    STILL_BOTS,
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
from tests.browser.staging import LONG_NAMES
from tests.browser.whole_hand import play_and_replay

GAME = "paohuzi"
still = pytest.mark.parametrize("cluster", [STILL_BOTS], indirect=True)

_COLUMNS = """() => {
    const cards = [...document.querySelectorAll(".fan .pick")].map((card) => ({
        x: card.offsetLeft, y: card.offsetTop, name: card.dataset.card }));
    return [...new Set(cards.map(({ x }) => x))].sort((one, other) => one - other).map((x) =>
        cards.filter((card) => card.x === x).sort((one, other) => one.y - other.y).map(({ name }) => name));
}"""
_SMALLEST_NUMBER = """() => Math.min(
    ...[...document.querySelectorAll(".zipai:not(.down), .zipai.down:last-child")].map((card) => {
        const { content, visibility, fontSize } = getComputedStyle(card, "::after");
        return visibility === "visible" && content === `"${card.dataset.number}"` ? parseFloat(fontSize) : 0;
    }))"""
_NEAREST_PLATES = """() => [".melds", ".pile"].map((part) => {
    const own = document.querySelector(`.at-bottom ${part}`).getBoundingClientRect();
    const gap = (plate) => {
        const box = plate.getBoundingClientRect();
        return Math.max(0, box.top - own.bottom, own.top - box.bottom);
    };
    const [nearest] = [...document.querySelectorAll(".plate")].sort((one, other) => gap(one) - gap(other));
    return nearest.closest(".seat").dataset.key;
})"""


def count(lists):
    return sum(map(len, lists))


async def columns(page):
    """The hand as it lies on the screen."""
    return await page.evaluate(_COLUMNS)


async def head_of(page, card):
    box = await page.locator(f".fan [data-card={card}]").first.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + 5}


async def drag(page, card, to):
    """With a finger. Playwright's own touchscreen only taps."""
    screen = await page.context.new_cdp_session(page)
    start = await head_of(page, card)
    for kind, points in (("Start", [start]), ("Move", [start | {"y": start["y"] - 20}]), ("Move", [to]), ("End", [])):
        await screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    await expect(page.locator(".dragged")).to_have_count(0)


@pytest.mark.parametrize("options", [{"seats": 3}, {"seats": 2, "bury": True}], ids=["three", "two"])
async def test_a_hand_by_clicks_and_its_replay(visit, monkeypatch, options):
    player = await visit("阿强")
    before = []

    async def cards_keep_their_order():
        now = await columns(player.page)
        assert Counter(card for column in now for card in column) == Counter(player.state["view"]["hand"])
        if len(before) > 1:
            earlier = iter(card for column in before[-1] for card in column)
            assert all(card in earlier for column in now for card in column)
        before.append(now)

    summary = await play_and_replay(player, monkeypatch, GAME, 1, cards_keep_their_order, **options)
    assert len(summary["buried"]) == 20 * options.get("bury", False)
    await expect(player.page.locator(".replay .seat")).to_have_count(options["seats"])


@still
async def test_cards_are_arranged_by_touch_and_keys_and_stay_so(cluster, visit, monkeypatch):
    player = await visit(go=False)
    room, page = SceneRoom(cluster, player, monkeypatch), player.page

    def loose_in(view):
        return [card for card in view["hand"] if view["hand"].count(card) == 1]

    def dealt_a_kan(view, legal):
        suggested = view["columns"]
        fits = len(view["hand"]) == 21 and len(suggested) == 9 and "locked" in suggested[0]
        return fits and "discard" in verbs(legal) and set(suggested[-2]["cards"]) <= set(loose_in(view))

    view = (await room.show(first(played(GAME), dealt_a_kan)))["view"]
    suggested = [column["cards"] for column in view["columns"]]
    assert await columns(page) == suggested
    kan, (one, two, three) = suggested[0], suggested[-2]
    await page.locator(f".fan [data-card={kan[0]}]").first.tap(position=CARD_HEAD)
    await expect(page.locator(".toast")).to_contain_text("是坎，不能拆")
    await expect(page.locator("[data-act=discard]")).to_be_disabled()
    await expect(page.locator(".fan .lock").first).to_have_text("坎")

    await drag(page, three, await head_of(page, one))
    assert (await columns(page))[-2] == [three, one, two]
    await drag(page, one, await head_of(page, kan[0]) | {"x": 2})
    assert (await columns(page))[:2] == [[one], kan]
    await drag(page, kan[0], await head_of(page, two) | {"x": 388})
    assert (await columns(page))[-1] == kan
    await drag(page, two, await head_of(page, kan[0]))
    assert kan in await columns(page)
    await check_layout(page, "paohuzi-most-columns")

    await page.focus(f".fan [data-card={one}]")
    await page.keyboard.press("Shift+ArrowRight")
    await page.keyboard.press("Shift+ArrowDown")
    arranged = await columns(page)
    assert arranged[0][1] == one
    await page.keyboard.press("ArrowUp")
    await expect(page.locator(".pick:focus")).to_have_attribute("data-card", arranged[0][0])

    await page.reload()
    await player.turn()
    assert await columns(page) == arranged
    await room.lift(one)
    assert await room.make("discard") == {"do": "discard", "cards": [one]}
    arranged[0].remove(one)
    assert await columns(page) == arranged
    await player.press("tidy")
    assert await columns(page) == [column["cards"] for column in player.state["view"]["columns"]]


@still
async def test_every_claim_by_touch(cluster, visit, monkeypatch):
    player = await visit(go=False)
    room, page = SceneRoom(cluster, player, monkeypatch), player.page

    def with_two_bi(legal):
        return [move for move in legal if len(move.get("groups", ())) == 3]

    def chi_choices(_, legal):
        return bool(with_two_bi(legal)) * len(legal)

    (chi, *_) = with_two_bi((await room.show(fullest(played(GAME, seeds=range(40)), chi_choices)))["legal"])
    await player.press("chi")
    *steps, last = [
        f".options >> nth={step} >> .option:has([data-cards='{' '.join(group)}'])"
        for step, group in enumerate(reversed(chi["groups"]))
    ]
    await expect(page.locator(".picker .taken .zipai")).to_have_attribute("data-number", chi["groups"][0][0][1:])
    await check_layout(page, "paohuzi-chi-choices")
    await page.click(steps[0])
    await page.click(".option[aria-pressed=true]")
    await expect(page.locator(".picker .step")).to_have_text(["吃"])
    for step in steps:
        await page.click(step)
    await expect(page.locator(".picker .step")).to_have_text(["吃", "比", "比"])
    await check_layout(page, "paohuzi-chi-picker")
    assert await room.accepted(last) == chi

    def alone(moments):
        return ((record, hand) for record, hand in moments if len(hand.waiting()) == 1)

    await room.show(first(alone(anywhere(GAME)), lambda view, legal: "peng" in verbs(legal) and not view["passed"]))
    assert await room.make("peng") == {"do": "peng"}
    await expect(page.locator(".at-bottom .call")).to_have_text("碰")
    await expect(page.locator(".at-bottom .marks")).to_contain_text(
        f"{player.state['view']['huxi'][player.state['you']]}胡息"
    )

    may_win = first(alone(played(GAME)), lambda view, legal: "hu" in verbs(legal) and view["offer"] and view["passed"])
    view = (await room.show(may_win))["view"]
    await page.get_by_role("button", name="过张").click()
    await expect(player.dialog("passed").locator(".zipai")).to_have_count(len(view["passed"]))
    await player.close("passed")
    await player.press("pass")
    assert await room.accepted("dialog [data-act=confirm]") == {"do": "pass"}

    await room.show(may_win)
    await check_layout(page, "paohuzi-may-win")
    assert await room.make("hu") == {"do": "hu"}
    summary, sheet = player.state["view"]["summary"], player.dialog("summary")
    win = summary["win"]
    await expect(sheet.locator(".scored > b")).to_have_text([str(group["huxi"]) for group in win["groups"]])
    assert (await check_sums(sheet))[-1] == summary["scores"][win["seat"]]
    await expect(sheet.locator(".part .strip .zipai")).to_have_count(len(summary["wall"]))
    await check_layout(page, "paohuzi-summary")


@still
async def test_the_fullest_tables_in_english(cluster, visit, monkeypatch):
    player = await visit(go=False, locale="en-GB")
    room, page = SceneRoom(cluster, player, monkeypatch), player.page

    def crowding(view, legal):
        return bool(view["offer"] and legal) * (count(view["piles"]) + 3 * count(view["tables"]))

    for seats, choose in ((3, preferring("peng", "chi", "pass")), (2, preferring("peng", "pass"))):
        hands = played(GAME, choose, range(25), carry={"draws": 1}, seats=seats, huangfan=True)
        view = (await room.show(fullest(hands, crowding)))["view"]
        groups = [group for table in view["tables"] for group in table]
        await expect(page.locator(".held .column")).to_have_count(len(groups))
        await expect(page.locator(".held .down")).to_have_count(sum(group.get("down", 0) for group in groups))
        await expect(page.locator(".pile .zipai")).to_have_count(count(view["piles"]))
        await expect(page.locator(".offer .zipai")).to_have_attribute("data-number", view["offer"]["card"][1:])
        await expect(page.locator(".deck b")).to_have_text(str(view["wall"]))
        await expect(page.locator(".info")).to_contain_text("Pays double")
        await check_layout(page, f"paohuzi-fullest-{seats}")
        for size in SIZES.values():
            await page.set_viewport_size(size)
            assert await page.evaluate(_SMALLEST_NUMBER) >= 10, size
            assert await page.evaluate(_NEAREST_PLATES) == ["bottom", "bottom"], size

    def crowding_at_the_end(view, _):
        others = [seat for seat, hand in enumerate(view["summary"]["hands"]) if hand != view["hand"]]
        return max(len(view["piles"][seat]) + view["counts"][seat] * bool(view["tables"][seat]) for seat in others)

    for seats in (3, 2):
        ends = (moment for moment in played(GAME, preferring("pass"), range(25), seats=seats) if moment[1].result)
        await room.draw(fullest(ends, crowding_at_the_end))
        await expect(page.locator(".open-hand")).to_have_count(seats - 1)
        await check_layout(page, f"paohuzi-open-hands-{seats}")

    await room.draw(first(recorded(GAME), lambda view, _: "claimed" in view))
    await expect(page.locator(".prompts")).to_contain_text("waiting for the others")
    await check_layout(page, "paohuzi-claimed")

    await room.draw(fullest(anywhere(GAME), lambda _, legal: len(set(verbs(legal)))))
    await expect(page.locator(".claims .button")).to_have_count(4)
    await check_layout(page, "paohuzi-every-claim")


_SHEET = """async ([view, seats, options]) => {
    const [{ Table }, { loadGame, loadModule }, { openDialog }] = await Promise.all(
        ["table/table", "table/load", "core/dialog"].map((name) => import(`/static/${name}.js`)));
    const table = new Table(await loadGame("paohuzi"), await loadModule("paohuzi"), { redraw() {} });
    table.show({ view, seats, options, you: 0, events: [], hand: 1, seq: 1 });
    openDialog("summary", () => ({ title: "Summary", body: table.module.summary(table) }), { wide: true });
}"""
SUMS = {
    "capped": lambda win: win["payment"] < win["uncapped"],
    "doubled": lambda win: win["huangfan"],
    "raised to one tun": lambda win: win["base_tun"] == 0 and win["huxi"] < 18 and not win["zimo"],
    "many titles": lambda win: len(win["fans"]) > 2,
    "more reds than needed": lambda win: any(one["title"] == "honghu" and one["fan"] > 3 for one in win["fans"]),
    "no title": lambda win: not win["fans"] and win["zimo"],
    "a three left whole": lambda win: sum(win["card"] in group["cards"] for group in win["groups"]) > 1,
}


async def test_the_sheet_works_out_every_kind_of_win_and_marks_its_card(visit):
    player = await visit("阿强")
    page, sheet = player.page, player.dialog("summary")
    hands = chain(recorded(GAME), played(GAME, seeds=range(20), base_tun=0))
    wins = [(record, hand.view(0)) for record, hand in hands if hand.result and hand.result["winner"] is not None]
    for name, holds in SUMS.items():
        record, view = next((record, view) for record, view in wins if holds(view["summary"]["win"]))
        summary, win = view["summary"], view["summary"]["win"]
        if name == "doubled":
            # As the first release recorded it.
            del summary["rising"]
        seats = [{"name": name} for name in LONG_NAMES[: len(view["counts"])]]
        await page.evaluate(_SHEET, [view, seats, read_options(GAMES[GAME].options, record.get("options", {}))])
        fan = [win["fan"]] if win["fans"] else []
        assert await check_sums(sheet) == [win["tun"], *fan, summary["scores"][win["seat"]]], name
        label = GAMES[GAME].calls[win["card"]].zh
        await expect(sheet.locator(".winning-card")).to_have_count(1)
        await expect(sheet.locator(".winning-card .zipai b")).to_have_text(label[1])
        if name == "many titles":
            await check_layout(page, "paohuzi-many-titles")
