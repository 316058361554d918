"""Each bot against random players. Scores sum to zero, so a bot no better than they are averages 0."""

import math
import statistics
from random import Random

import pytest

from deploy.drills.random_play import bot_scores, random_move
from engine.options import read_options
from engine.registry import GAMES

HANDS = 1000
MARGIN_IN_STANDARD_ERRORS = 5


def lead_in_standard_errors(game, bot):
    scores = bot_scores(Random(7), game, read_options(game.options, {}), bot, HANDS)
    return statistics.fmean(scores) / (statistics.stdev(scores) / math.sqrt(HANDS))


@pytest.mark.parametrize("game_id", GAMES)
def test_the_bot_clearly_outscores_random_players(game_id):
    game = GAMES[game_id]
    assert lead_in_standard_errors(game, game.bot) > MARGIN_IN_STANDARD_ERRORS


def test_a_random_player_does_not_clear_the_margin():
    rng = Random(8)
    lead = lead_in_standard_errors(GAMES["baifen"], lambda view, legal: random_move(rng, legal, view))
    assert abs(lead) < MARGIN_IN_STANDARD_ERRORS
