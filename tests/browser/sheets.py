"""Draws a summary sheet, and checks its arithmetic as a reader would: from what is on the screen."""

import operator

from engine.options import read_options
from engine.registry import GAMES
from tests.browser.staging import LONG_NAMES

_OPERATIONS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.floordiv}

_READ = """(sheet) => {
    const texts = (parent, selector) => [...parent.querySelectorAll(selector)].map((one) => one.textContent);
    return {
        sums: [...sheet.querySelectorAll(".sum")].map((sum) =>
            [...sum.children].map((step) => texts(step, ".step-op, .step-value"))),
        payments: [...sheet.querySelectorAll(".payments > li")].map((line) =>
            [...texts(line, ".payer .name"), line.querySelector(":scope > b").textContent]),
        rows: [...sheet.querySelectorAll(".result")].map((row) =>
            [row.querySelector(".result-name .name").textContent, row.querySelector(":scope > .points").textContent]),
    };
}"""

_DRAW = """async ([id, scene]) => {
    const [{ Table }, { loadGame, loadModule }, { openDialog }] = await Promise.all(
        ["table/table", "table/load", "core/dialog"].map((name) => import(`/static/${name}.js`)));
    const table = new Table(await loadGame(id), await loadModule(id), { redraw() {} });
    table.show(scene);
    openDialog("summary", () => ({ title: id, body: table.module.summary(table) }), { wide: true });
}"""


async def stage_summary(page, scene):
    """Open the sheet of a scene whose hand is over, without a room. Returns the summary."""
    game, view = GAMES[scene.record["game"]], scene.hand().view(scene.seat)
    seats = [{"name": name, "bot": False} for name in LONG_NAMES[: len(view["counts"])]]
    options = read_options(game.options, scene.record.get("options", {}))
    shown = {"view": view, "seats": seats, "you": scene.seat, "options": options, "events": [], "hand": 1, "seq": 1}
    await page.evaluate(_DRAW, [game.id, shown])
    return view["summary"]


def _number(text):
    return int(text.replace("−", "-"))


async def check_sums(sheet):
    """Every `=` of every sum is right, and each seat's payments make its score. Returns each sum's last value."""
    shown = await sheet.evaluate(_READ)
    results = []
    for (_, first), *steps in shown["sums"]:
        running = _number(first)
        for op, text in steps:
            value = _number(text)
            assert op != "=" or value == running, f"{first} {steps}: the steps make {running}, not {value}"
            running = _OPERATIONS[op](running, value) if op in _OPERATIONS else value
        results.append(running)
    assert shown["rows"], "This is no summary sheet"
    for name, score in shown["rows"]:
        paid = sum(_number(points) * ((payee == name) - (payer == name)) for payer, payee, points in shown["payments"])
        assert paid == _number(score), f"The payments of {name} make {paid}, not {score}"
    return results
