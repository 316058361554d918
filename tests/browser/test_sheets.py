"""The sheet of every kind of ending in every game, checked as a reader would: from what is on the screen."""

import pytest

from engine.options import read_options
from engine.registry import GAMES
from tests.browser.moments import endings
from tests.browser.sheets import check_sums, stage_summary

_READ = """(sheet) => ({
    winning: sheet.querySelectorAll(".winning-card").length,
    options: [...sheet.querySelectorAll(".room-options [data-term]")].map((one) => one.dataset.term),
    text: sheet.textContent,
})"""
WON_WITH_A_CARD = {
    "paohuzi": lambda summary: summary["win"] is not None,
    "huashui": lambda summary: bool(summary["wins"]),
    "xianhuahua": lambda summary: any(summary["claimed"][winner["seat"]] >= 6 for winner in summary["winners"]),
    "baifen": lambda _: True,
    "laomazi": lambda _: True,
}


@pytest.mark.parametrize("game_id", GAMES)
async def test_rows_add_up_the_winning_card_is_marked_and_the_options_are_listed(visit, game_id):
    player, scenes = await visit(), endings(game_id)
    sheet, options = player.dialog("summary"), GAMES[game_id].options
    assert len(scenes) > 5
    for scene in scenes:
        summary = await stage_summary(player.page, scene)
        await check_sums(sheet)
        shown = await sheet.evaluate(_READ)
        assert shown["winning"] or not WON_WITH_A_CARD[game_id](summary), summary
        chosen = read_options(options, scene.record.get("options", {}))
        in_play = [one for one in options if all(chosen[key] == value for key, value in one.shown_if.items())]
        assert shown["options"] == [f"option:{one.key}" for one in in_play]
        assert not [word for word in ("undefined", "NaN", "null", "[object") if word in shown["text"]], shown["text"]
