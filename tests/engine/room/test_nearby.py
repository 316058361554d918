"""Who is warned of sitting close."""

import pytest

from engine.room.commands import Position
from engine.room.nearby import nearby

BELL_TOWER = Position(34.2610, 108.9423)


@pytest.mark.parametrize(("north", "meters", "close"), [(0, 0, True), (0.0009, 100, True), (0.00091, 101, False)])
def test_seats_within_a_hundred_meters_are_close(north, meters, close):
    other = Position(BELL_TOWER.lat + north, BELL_TOWER.lon)
    assert nearby([BELL_TOWER, None, other], ["a", "b", "c"], 100)["pairs"] == [
        {"seats": [0, 2], "meters": meters, "close": close, "same_network": False}
    ]


def test_distances_hold_across_the_date_line_and_to_the_antipodes():
    places = [Position(0, 179.9999), Position(0, -179.9999), Position(0, -0.0001)]
    assert [pair["meters"] for pair in nearby(places, [None] * 3, 100)["pairs"]] == [22, 20015087, 20015065]


def test_a_shared_network_is_told_but_not_shown():
    shown = nearby([None] * 4, ["secret", None, "secret", None], 100)
    assert shown["pairs"] == [{"seats": [0, 2], "meters": None, "close": False, "same_network": True}]
    assert "secret" not in str(shown)
