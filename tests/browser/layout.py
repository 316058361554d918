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

FAULTS_NOW = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8").rstrip(";\n")
_FAULTS = f"() => new Promise(requestAnimationFrame).then({FAULTS_NOW})"
# The player's own seat is where the hand is.
_GAPS = """async () => {
    await new Promise(requestAnimationFrame);
    const seats = [...document.querySelectorAll(".seat")].map((seat) =>
        (seat.matches(".at-bottom") ? document.querySelector(".own") : seat.querySelector(".plate"))
            .getBoundingClientRect());
    const gaps = (play) => {
        const { left, top, right, bottom } = play.getBoundingClientRect();
        return seats.map((seat) => Math.hypot(
            Math.max(seat.left - right, 0, left - seat.right), Math.max(seat.top - bottom, 0, top - seat.bottom)));
    };
    const plays = [...document.querySelectorAll(".front > :first-child")];
    return Object.fromEntries(plays.map((play) => [play.parentElement.dataset.front, gaps(play)]));
}"""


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


async def gaps_to_seats(page):
    """For each seat with something in front of it, how far that lies from each seat, in pixels."""
    return {int(seat): gaps for seat, gaps in (await page.evaluate(_GAPS)).items()}


async def check_plays_lie_by_their_seats(page):
    """At every size, the play that is nearest to a seat is its own."""
    before = page.viewport_size
    for size_name, size in SIZES.items():
        await page.set_viewport_size(size)
        gaps = await gaps_to_seats(page)
        assert len(gaps) > 1, "There are no two plays to tell apart"
        nearest = {seat: min(gaps, key=lambda player, seat=seat: gaps[player][seat]) for seat in gaps}
        assert nearest == {seat: seat for seat in gaps}, f"{size_name}: {gaps}"
    await page.set_viewport_size(before)
