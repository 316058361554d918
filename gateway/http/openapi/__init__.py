"""The OpenAPI description of the whole HTTP API. A test holds it against the routes and against real answers."""

from functools import cache

from aiohttp import web

from engine.game import Json
from gateway.http.api import API, answer
from gateway.http.openapi import operators, players
from gateway.http.openapi.notation import SCHEMAS

routes = web.RouteTableDef()


@routes.get(f"{API}/openapi.json")
async def served(_: web.Request) -> web.Response:
    return answer(description())


@cache
def description() -> Json:
    paths: Json = {}
    for method, path, operation in (*players.OPERATIONS, *operators.OPERATIONS):
        paths.setdefault(path, {})[method] = operation
    tokens = {
        "player": "A player's token.",
        "operator": "The admin token, or a named one. A read-only token may only GET.",
        "scraper": "The setting `scrape_token`.",
    }
    about = "Times are Unix seconds. Clients must ignore keys that they do not know."
    return {
        "openapi": "3.1.0",
        "info": {"title": "Paizhuo", "version": "1", "description": about},
        "paths": paths,
        "components": {
            "schemas": SCHEMAS,
            "securitySchemes": {
                name: {"type": "http", "scheme": "bearer", "description": meaning} for name, meaning in tokens.items()
            },
        },
    }
