"""Which seats are close to each other, or share a network."""

from collections.abc import Sequence
from itertools import combinations
from math import asin, cos, radians, sin, sqrt

from engine.game import Json
from engine.room.commands import Position

_EARTH_RADIUS_M = 6_371_000


def nearby(positions: Sequence[Position | None], networks: Sequence[str | None], close_m: float) -> Json:
    """The `nearby` frame. It never holds the networks themselves."""
    pairs = []
    for one, other in combinations(range(len(positions)), 2):
        here, there = positions[one], positions[other]
        meters = round(_distance_m(here, there)) if here and there else None
        same_network = networks[one] is not None and networks[one] == networks[other]
        if meters is not None or same_network:
            close = meters is not None and meters <= close_m
            pairs.append({"seats": [one, other], "meters": meters, "close": close, "same_network": same_network})
    return {"t": "nearby", "positions": list(positions), "pairs": pairs}


def _distance_m(here: Position, there: Position) -> float:
    north, east = radians(there.lat - here.lat), radians(there.lon - here.lon)
    haversine = sin(north / 2) ** 2 + cos(radians(here.lat)) * cos(radians(there.lat)) * sin(east / 2) ** 2
    return 2 * _EARTH_RADIUS_M * asin(min(1, sqrt(haversine)))
