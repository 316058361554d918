"""What is the same for everybody: the games, the prices, and whether this gateway works."""

from aiohttp import web

from engine.game import Game, Json
from engine.registry import GAMES
from engine.room.phrases import PHRASES
from engine.words import Refusal, Text
from gateway.http.api import API, GATEWAY, address_of, answer

routes = web.RouteTableDef()


@routes.get("/healthz")
async def health(_: web.Request) -> web.Response:
    return answer({"ok": True})


@routes.get("/readyz")
async def readiness(request: web.Request) -> web.Response:
    if not await request.app[GATEWAY].is_ready():
        raise Refusal("unavailable", Text("还不能开房间", "No room can be created through this gateway now"))
    return answer({"ok": True})


@routes.get(f"{API}/socket")
async def socket(request: web.Request) -> web.StreamResponse:
    return await request.app[GATEWAY].acceptor.serve(request, address_of(request))


@routes.get(f"{API}/info")
async def info(request: web.Request) -> web.Response:
    settings = request.app[GATEWAY].settings
    return answer(
        {
            **settings.model_dump(include={"open_signup", "operator_contact", "amap_key", "close_seats_m"}),
            "price": settings.model_dump(include={"cards_per_seat", "hands_per_card"}),
            "phrases": {key: text.json() for key, text in PHRASES.items()},
        }
    )


@routes.get(f"{API}/games")
async def games(_: web.Request) -> web.Response:
    return answer({"games": [_described(game) for game in GAMES.values()]})


@routes.get(f"{API}/games/{{id}}")
async def one_game(request: web.Request) -> web.Response:
    if (game := GAMES.get(request.match_info["id"])) is None:
        raise Refusal("not_found", Text("没有这个游戏", f"There is no such game; there are: {', '.join(GAMES)}"))
    words, calls = ({key: text.json() for key, text in texts.items()} for texts in (game.words, game.calls))
    return answer({**_described(game), "words": words, "calls": calls})


def _described(game: Game) -> Json:
    return {
        "id": game.id,
        "name": game.name.zh,
        "names": game.name.json(),
        "tagline": game.words["tagline"].json(),
        "seats": game.seat_counts,
        "plays_pot": game.plays_pot,
        "options": [option.json() for option in game.options],
    }
