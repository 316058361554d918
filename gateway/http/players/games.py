"""What is the same for everybody: the games and the prices."""

from aiohttp import web

from engine.game import Game, Json
from engine.registry import GAMES
from engine.room import capabilities
from engine.room.phrases import PHRASES
from engine.words import Refusal, Text
from gateway.http.context import GATEWAY
from gateway.http.models.games import GameInFull, GameList, GamePath, Info
from gateway.http.routing import ANYONE, RouteGroup

routes = RouteGroup("open to all")


@routes.get("/info", "The operator's settings that clients need", access=ANYONE, answer=Info)
async def info(request: web.Request) -> Json:
    settings = request.app[GATEWAY].settings
    return {
        **request.app[GATEWAY].live.shown(),
        "wechat": {"inside": bool(settings.wechat_app_id), "outside": bool(settings.wechat_web_app_id)},
        "map": bool(settings.amap_key),
        "amap_key": None,
        "close_seats_m": settings.close_seats_m,
        "chat_days": settings.chat_days,
        "phrases": {key: text.json() for key, text in PHRASES.items()},
    }


@routes.get("/games", "The games and their options", access=ANYONE, answer=GameList)
async def games(request: web.Request) -> Json:
    offers = request.app[GATEWAY].offers
    return {"games": [_described(request, game) for game in GAMES.values() if offers(capabilities.game(game.id))]}


@routes.get("/games/{id}", "One game, with its words", access=ANYONE, answer=GameInFull, refusals=["not_found"])
async def one_game(request: web.Request, path: GamePath) -> Json:
    if (game := GAMES.get(path.id)) is None:
        raise Refusal("not_found", Text("没有这个游戏", f"There is no such game; there are: {', '.join(GAMES)}"))
    words, calls = ({key: text.json() for key, text in texts.items()} for texts in (game.words, game.calls))
    return {**_described(request, game), "words": words, "calls": calls, "beats": dict(game.beats)}


def _described(request: web.Request, game: Game) -> Json:
    return {
        "id": game.id,
        "name": game.name.zh,
        "names": game.name.json(),
        "tagline": game.words["tagline"].json(),
        "seats": game.seat_counts,
        "plays_pot": game.plays_pot,
        "search": game.sampler is not None and request.app[GATEWAY].settings.search_workers > 0,
        "options": [option.json() for option in game.options],
    }
