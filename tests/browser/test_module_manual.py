"""docs/table-modules.md names every part that a module can give, and its examples work."""

import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.browser.theatre import Feed, Theatre

CHECKOUT = Path(__file__).parents[2]
MANUAL = (CHECKOUT / "docs/table-modules.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "begins"),
    [
        ("frame.js", "@typedef {object} FrameParts"),
        ("frame.js", "@typedef {object} SeatParts"),
        ("table.js", "@typedef {object} TableModule"),
        ("summary.js", "@param {object} parts"),
    ],
)
def test_every_part_has_a_row(file, begins):
    comment = (CHECKOUT / "gateway/web/table" / file).read_text(encoding="utf-8").split(begins)[1].split("*/")[0]
    parts = set(re.findall(r"@(?:property|param) \{.*\} \[?(?:parts\.)?(\w+)", comment))
    rows = re.findall(r"^\| (.*?) \|", MANUAL, re.MULTILINE)

    assert len(parts) > 3
    assert parts <= {name for row in rows for name in re.findall(r"`(\w+)", row)}


async def test_the_examples_make_a_module_that_plays_a_hand(visit):
    examples = re.findall(r"```js\n(.*?)```", MANUAL, re.DOTALL)
    module = "".join(example for example in examples if "export function" in example)
    player = await visit("阿强", go=False)
    await player.page.route(
        "**/games/baifen.js*", lambda route: route.fulfill(body=module, content_type="text/javascript")
    )
    await player.open()
    theatre = Theatre(player)

    seen = await theatre.play_through(Feed("baifen").finish_hand())

    assert [["play"], ["trick"]] in [
        [[event["e"] for event in step["events"]] for step in one["steps"]] for one in seen
    ]
    await theatre.wind(2000)
    await expect(player.dialog("summary").locator(".result")).to_have_count(4)
