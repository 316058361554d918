"""Every game as a spectator sees it: each card is shown, nothing overlaps, and nothing is said to be theirs."""

import json
from pathlib import Path

import pytest

from engine.registry import GAMES
from tests.browser.layout import FAULTS_NOW, SIZES
from tests.browser.watching import public_moments
from tests.engine.room.rig import Table

SCREENS = {"zh-CN": "lowest", "en-GB": "upright"}
_SWEEP = Path(__file__).with_name("watching.js").read_text(encoding="utf-8").split("\n", 1)[1].rstrip(";\n")


async def open_sweep(page, game_id):
    first = Table(game_id).frame()
    await page.evaluate(f"(first) => ({_SWEEP})({FAULTS_NOW}, first)", first)
    await page.evaluate("(text) => { window.moments = JSON.parse(text); }", json.dumps(public_moments(game_id)))


@pytest.mark.parametrize("game_id", GAMES)
async def test_the_fullest_tables_with_their_steps_and_sheets(visit, game_id):
    faults = {}
    for locale, size in SCREENS.items():
        page = (await visit(locale=locale, size=SIZES[size])).page
        await open_sweep(page, game_id)
        found = await page.evaluate("sweep(moments)")
        assert {"step0", "table", "sheet"} <= {name.split()[1] for name in found}
        faults |= {f"{locale} {size} {name}": each for name, each in found.items() if each}
    assert not faults, "\n".join(f"{name}: {found}" for name, found in faults.items())
