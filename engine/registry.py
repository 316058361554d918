"""The games that a room can play. Nothing else outside their own packages names one."""

from collections.abc import Mapping
from importlib import import_module

from engine.game import Game
from engine.words import BadSetup, Text

_PACKAGES = (
    "paohuzi",
    "xianhuahua",
    "baifen",
    "huashui",
    "laomazi",
)

GAMES: Mapping[str, Game] = {name: import_module(f"engine.{name}").GAME for name in _PACKAGES}


def find_game(game_id: object) -> Game:
    if isinstance(game_id, str) and game_id in GAMES:
        return GAMES[game_id]
    names, ids = "、".join(game.name.zh for game in GAMES.values()), ", ".join(GAMES)
    raise BadSetup("unknown_game", Text(f"没有这个游戏，可选：{names}", f"Unknown game; `game` is one of: {ids}"))
