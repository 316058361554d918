import pytest

from deploy.benchmarks import frames
from engine.registry import GAMES


@pytest.mark.parametrize("game", GAMES)
def test_a_seat_and_a_spectator_get_under_400_bytes_a_move(game):
    got = frames.measure(GAMES[game], matches=1, hands=2)

    assert 32 < got["seat_deflated"] < 400 < 1000 < got["seat_plain"]
    assert 32 < got["spectator_deflated"] < 400 < 1000 < got["spectator_plain"]
