"""Checks that nothing overlaps or leaves the screen. With SCREENSHOTS=FOLDER it also saves what it checks."""

import os
from pathlib import Path

PHONE = {"width": 390, "height": 844}
SIZES = {
    "upright": PHONE,
    "sideways": {"width": 844, "height": 390},
    "desktop": {"width": 1280, "height": 800},
    # What WeChat and Safari leave of a small phone's screen.
    "short": {"width": 375, "height": 553},
    "low": {"width": 667, "height": 300},
    "lowest": {"width": 740, "height": 280},
}

_FAULTS = (Path(__file__).parent / "layout_faults.js").read_text(encoding="utf-8")


async def layout_faults(page):
    """What is wrong with the top dialog, or else with the screen, at its present size."""
    return await page.evaluate(_FAULTS)


async def check_layout(page, name):
    """At every size."""
    before, faults = page.viewport_size, {}
    for size_name, size in SIZES.items():
        await page.set_viewport_size(size)
        if found := await layout_faults(page):
            faults[size_name] = found
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=Path(folder, f"{name}-{size_name}.png"))
    await page.set_viewport_size(before)
    assert not faults, f"{name}: {faults}"
