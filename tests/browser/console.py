"""An operator at a browser."""

import os
from pathlib import Path

from playwright.async_api import expect

from tests.browser.layout import SIZES

_TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll('.data-frame, .stat, .host, .masthead')]
    .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className || box.tagName)"""


async def sign_in(visit, token, size=SIZES["desktop"], locale="en-GB"):
    """The `Player` that `visit` gives, on the dashboard."""
    operator = await visit(go=False, size=size, locale=locale)
    await operator.page.goto(f"{operator.url}/admin")
    await operator.page.fill("[name=token]", token)
    await operator.press("sign-in")
    await operator.page.wait_for_selector("[data-live]")
    return operator


async def open_page(operator, path):
    await operator.page.click(f'.rail a[href="#/{path}"]')


async def confirm(operator, dialog, **fields):
    for name, value in fields.items():
        await operator.dialog(dialog).locator(f"[name={name}]").fill(value)
    await operator.press("confirm", dialog)
    await expect(operator.dialog(dialog)).to_have_count(0)


async def check_fit(page, name):
    """Nothing scrolls sideways. With SCREENSHOTS=FOLDER it also saves what it checks."""
    if folder := os.environ.get("SCREENSHOTS"):
        await page.screenshot(path=Path(folder, f"dashboard-{name}.png"), full_page=True)
    assert await page.evaluate(_TOO_WIDE) == [], name


def allow_refusals(operator, *statuses):
    """Chromium logs each of these answers as an error, however often a poll meets it."""
    operator.errors[:] = [
        error for error in operator.errors if not any(f"status of {status}" in error for status in statuses)
    ]
