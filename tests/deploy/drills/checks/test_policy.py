from random import Random

from deploy.drills.checks.policy import choose_setup
from engine.registry import GAMES
from tests.support.setups import read_setup


def test_rooms_are_of_every_game_both_ways_of_paying_and_every_option():
    rng = Random(1)
    setups = [read_setup(choose_setup(rng)) for _ in range(2000)]
    assert {(each.game, each.pay) for each in setups} == {(g, pay) for g in GAMES for pay in ("owner", "split")}
    for game in GAMES.values():
        for option in game.options:
            chosen = {each.options[option.key] for each in setups if each.game == game.id}
            assert chosen == {value for value, _ in option.choices}
