"""The registered games that are built on engine/skeleton.py. A game may also implement `Hand` by itself."""

from random import Random

from deploy.drills.random_play import first_hands
from engine.options import read_options
from engine.registry import GAMES
from engine.skeleton import StateHand


def first_hand(game):
    return next(first_hands(Random(0), game, read_options(game.options, {})))


SKELETON_GAMES = [game_id for game_id, game in GAMES.items() if isinstance(first_hand(game), StateHand)]
