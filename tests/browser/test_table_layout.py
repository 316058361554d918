"""In every game, on the smallest screens: nothing overlaps, and no picker or toast covers a card in question."""

import json
import os
from pathlib import Path

import pytest

from engine.registry import GAMES
from tests.browser.layout import FAULTS_NOW, SIZES, layout_faults
from tests.browser.moments import fullest_moments, longest_replay
from tests.engine.room.rig import Table

PHONES = ("short", "upright", "low", "lowest")
LONGEST_REFUSAL = {
    "zh-CN": "2连的飞机须带2张单牌或2对；只有领出最后一手才能少带",
    "en-GB": "An aeroplane of 2 triples carries 2 cards or 2 pairs. "
    "Fewer are allowed only when you lead your last cards",
}
_SWEEP = Path(__file__).with_name("sweep.js").read_text(encoding="utf-8").rstrip(";\n")
_OPEN_REPLAY = """async ([id, match]) => {
    const [{ showReplay }, { loadGame }] = await Promise.all(
        ["history/replay", "table/load"].map((name) => import(`/static/${name}.js`)));
    await showReplay(await loadGame(id), match, "/matches/staged", 1);
}"""


async def save(page, *name):
    if folder := os.environ.get("SCREENSHOTS"):
        await page.screenshot(path=Path(folder, "-".join(name).replace(" ", "-") + ".png"))


@pytest.mark.parametrize("game_id", GAMES)
async def test_the_fullest_tables_with_their_steps_pickers_toasts_and_sheets(visit, game_id):
    moments, faults = fullest_moments(game_id), {}
    first = Table(game_id).deal().frame()
    for locale, refusal in LONGEST_REFUSAL.items():
        page = (await visit("阿强", locale=locale)).page
        await page.evaluate(f"(first) => ({_SWEEP})({FAULTS_NOW}, first)", first)
        await page.evaluate("(text) => { window.moments = JSON.parse(text); }", json.dumps(moments))
        for size in PHONES:
            await page.set_viewport_size(SIZES[size])
            found = await page.evaluate("(refusal) => sweep(moments, refusal)", refusal)
            assert {"step0", "table", "sheet"} <= {name.split()[1] for name in found}
            for name in [name for name in found if found[name]]:
                faults[f"{locale} {size} {name}"] = found[name]
                if "SCREENSHOTS" in os.environ:
                    again = "([one, refusal, name]) => void sweep({ [one]: moments[one] }, refusal, name)"
                    await page.evaluate(again, [name.split()[0], refusal, name])
                    await save(page, game_id, locale, size, name)
    assert not faults, "\n".join(f"{name}: {found}" for name, found in faults.items())


@pytest.mark.parametrize("game_id", GAMES)
async def test_a_replay_has_room_for_every_open_hand(visit, game_id):
    (match, steps), faults = longest_replay(game_id), {}
    page = (await visit("阿强")).page
    await page.route("**/matches/staged/**", lambda route: route.fulfill(json=steps))
    await page.evaluate(_OPEN_REPLAY, [game_id, match])
    last = len(steps["steps"]) - 1
    for size in PHONES:
        await page.set_viewport_size(SIZES[size])
        for step in (0, last // 4, last // 2, last):
            await page.fill(".transport [type=range]", str(step))
            if found := await layout_faults(page):
                faults[f"{size} {step}"] = found
                await save(page, game_id, "replay", size, str(step))
    assert not faults, "\n".join(f"{name}: {found}" for name, found in faults.items())
