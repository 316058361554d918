"""Checks a summary sheet's arithmetic as a reader would: from what is on the screen."""

import operator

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
