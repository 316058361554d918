"""Declaring a route: one declaration gives its checks and its description, and a wrong one fails at once."""

from typing import Annotated

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from engine.words import Refusal
from gateway.http.models.answers import Answer
from gateway.http.models.inputs import Input, digits, line
from gateway.http.openapi import describe
from gateway.http.responses import refusal_response
from gateway.http.routing import ANYONE, Access, RouteGroup


class ShelfPath(Input):
    shelf: Annotated[int, digits("书架", 1, 9)]


class NewBook(Input):
    title: Annotated[str, line("书名", 5, "bad_title")]


class Book(Answer):
    shelf: int
    title: str
    owner: str


@web.middleware
async def refusing(request, handler):
    try:
        return await handler(request)
    except Refusal as refusal:
        return refusal_response(refusal)


async def test_one_declaration_validates_and_describes():
    async def reader(_):
        return "阿强"

    routes = RouteGroup("books")
    access = Access(reader, parameter="owner", tokens=["player"], refusals=["unauthorized"])

    @routes.post("/shelves/{shelf}", "Add a book", access=access, answer=Book, status=201, refusals=["name_taken"])
    async def add_book(owner: str, path: ShelfPath, body: NewBook):
        return {"shelf": path.shelf, "title": body.title, "owner": owner}

    app = web.Application(middlewares=[refusing])
    app.add_routes(route.definition() for route in routes.routes)
    async with TestClient(TestServer(app, host="127.0.0.1")) as http:
        added = await http.post("/api/v1/shelves/3", json={"title": " 红楼梦 "})
        assert (added.status, await added.json()) == (201, {"shelf": 3, "title": "红楼梦", "owner": "阿强"})
        for shelf, code in ((3, "bad_title"), (0, "bad_request")):
            refused = await http.post(f"/api/v1/shelves/{shelf}", json={})
            assert (refused.status, (await refused.json())["error"]["code"]) == (400, code)

    described = describe(routes.routes)
    operation = described["paths"]["/api/v1/shelves/{shelf}"]["post"]
    assert (operation["operationId"], operation["security"]) == ("post_shelves_shelf", [{"player": []}])
    assert operation["parameters"][0]["schema"] == {"type": "integer", "minimum": 1, "maximum": 9}
    title = described["components"]["schemas"]["NewBook"]["properties"]["title"]
    assert title == {"type": "string", "minLength": 1, "maxLength": 5}
    for status, code in (("400", "bad_title"), ("401", "unauthorized"), ("409", "name_taken")):
        assert f"`{code}`" in operation["responses"][status]["description"]


async def wants_a_player(player): ...
async def wants_nothing(): ...
async def wants_a_body(body: NewBook): ...


@pytest.mark.parametrize(
    ("path", "handler", "cause"),
    [
        ("/books", wants_a_player, r"nothing provides the parameters \['player'\]"),
        ("/shelves/{shelf}", wants_nothing, r"`path` needs a model with the fields \['shelf'\]"),
        ("/books", wants_a_body, "only a POST"),
    ],
)
def test_a_handler_that_does_not_fit_its_route_is_refused(path, handler, cause):
    with pytest.raises(TypeError, match=cause):
        RouteGroup("books").get(path, "A summary", access=ANYONE, answer=Book)(handler)
