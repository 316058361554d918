"""A route is declared once. Its access check, its validation and its OpenAPI description all follow from that.

    routes = RouteGroup("players")

    @routes.post("/matches/{id}/note", "Add a note", access=PLAYER, answer=Note, refusals=["match_not_found"])
    async def add_note(request: web.Request, player: Player, path: MatchPath, body: NewNote) -> Json:
        ...

A handler takes only the parameters that it needs, and they are matched by name:

    request               aiohttp's request
    path, query, body     each validated by the `Input` model that it is annotated with
    player, operator...   the caller, under the name that the route's `Access` gives

It returns the JSON that `answer` describes, or a response of its own. A new group is listed in the `GROUPS` of its
package. When a request has several faults, the first of these is reported: its cost, the access check, a body that is
too large or not JSON, the path, the query, the body's fields in the model's order, and whatever the handler raises.

A route whose work can be large declares a `cost`, and reads with `read_slowly` of `context.py`.
"""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Required, TypedDict, TypeVar, Unpack

from aiohttp import web
from pydantic import BaseModel

from engine.game import Json
from gateway.http.bodies import read_json
from gateway.http.context import pay
from gateway.http.models.inputs import Input
from gateway.http.responses import json_response

API = "/api/v1"
ADMIN_API = f"{API}/admin"
JSON = "application/json"

SLOW = 10
"""The cost of a search, a report or a page of history."""
VERY_SLOW = 20
"""The cost of a replay or an export."""

Handler = Callable[..., Awaitable[Json | web.StreamResponse]]
_H = TypeVar("_H", bound=Handler)

_PARTS = ("path", "query", "body")


@dataclass(frozen=True)
class Access:
    """Who may call a route."""

    check: Callable[[web.Request], Awaitable[object]] | None
    """Returns the caller, or raises a `Refusal`."""
    _: KW_ONLY
    parameter: str | None = None
    """The handler's parameter that receives what `check` returned."""
    tokens: Sequence[str] = ()
    """The OpenAPI security schemes, of which the caller needs one."""
    refusals: Sequence[str] = ()


ANYONE = Access(None)


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    summary: str
    tag: str
    handler: Handler
    parameters: frozenset[str]
    """The names of the handler's parameters."""
    models: Mapping[str, type[Input]]
    """Those of `path`, `query` and `body` that the handler takes."""
    _: KW_ONLY
    access: Access
    answer: type[BaseModel] | None
    """None where the answer is not JSON."""
    under_way: type[BaseModel] | None = None
    """What it answers, with 202, while the answer is still being worked out."""
    refusals: Sequence[str] = ()
    """The codes that the handler itself may raise. `refusal_codes` adds the others."""
    status: int = 200
    media_type: str = JSON
    upload: str | None = None
    """The media type of a body that is not JSON. The handler reads such a body itself."""
    streams: bool = False
    """A route that streams its answer does not take HEAD."""
    cost: int = 1
    """How many plain requests its work is worth. Any more than one counts against the limits on costly requests."""

    def __post_init__(self) -> None:
        if unknown := self.parameters - {"request", *_PARTS, self.access.parameter}:
            raise TypeError(f"{self.method} {self.path}: nothing provides the parameters {sorted(unknown)}")
        in_path = set(re.findall(r"{(\w+)}", self.path))
        if in_path != set(self.models["path"].rules() if "path" in self.models else ()):
            raise TypeError(f"{self.method} {self.path}: `path` needs a model with the fields {sorted(in_path)}")
        if "body" in self.models and not self._takes_json:
            raise TypeError(f"{self.method} {self.path}: only a POST without `upload` has a `body` model")

    def refusal_codes(self) -> set[str]:
        codes = {"internal", "unavailable", *self.access.refusals, *self.refusals}
        codes.update(rule.code for model in self.models.values() for rule in model.rules().values() if rule.code)
        if self.path.startswith(API):
            codes.add("rate_limited")
        if self.cost > 1:
            codes.add("too_slow")
        if self.method == "POST":
            codes.update(("bad_request", "too_large", "idempotency_conflict"))
        return codes

    def definition(self) -> web.RouteDef:
        if self.method == "GET":
            return web.get(self.path, self._handle, allow_head=not self.streams)
        return web.route(self.method, self.path, self._handle)

    @property
    def _takes_json(self) -> bool:
        return self.method == "POST" and self.upload is None

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        arguments: dict[str | None, object] = {"request": request}
        if self.cost > 1:
            await pay(request, self.cost)
        if self.access.check is not None:
            arguments[self.access.parameter] = await self.access.check(request)
        # A route without a body model reads its body too, because an Idempotency-Key is bound to the body.
        body = await read_json(request) if self._takes_json else {}
        given: dict[str, Mapping[str, Any]] = {"path": request.match_info, "query": request.query, "body": body}
        for part, model in self.models.items():
            arguments[part] = model.parse(given[part])
        answer = await self.handler(**{name: arguments[name] for name in self.parameters})
        return answer if isinstance(answer, web.StreamResponse) else json_response(answer, self.status)


class _Declaration(TypedDict, total=False):
    """The keywords of `RouteGroup.get` and `post`. `Route` explains them."""

    access: Required[Access]
    answer: Required[type[BaseModel] | None]
    under_way: type[BaseModel]
    refusals: Sequence[str]
    status: int
    media_type: str
    upload: str
    streams: bool
    cost: int


class RouteGroup:
    """Routes that share an OpenAPI tag and the start of their paths."""

    def __init__(self, tag: str, prefix: str = API) -> None:
        self._tag, self._prefix = tag, prefix
        self.routes: list[Route] = []

    def get(self, path: str, summary: str, **declared: Unpack[_Declaration]) -> Callable[[_H], _H]:
        return self._decorator("GET", path, summary, declared)

    def post(self, path: str, summary: str, **declared: Unpack[_Declaration]) -> Callable[[_H], _H]:
        return self._decorator("POST", path, summary, declared)

    def _decorator(self, method: str, path: str, summary: str, declared: _Declaration) -> Callable[[_H], _H]:
        def add(handler: _H) -> _H:
            taken = inspect.signature(handler, eval_str=True).parameters
            models = {part: taken[part].annotation for part in _PARTS if part in taken}
            self.routes.append(
                Route(method, self._prefix + path, summary, self._tag, handler, frozenset(taken), models, **declared)
            )
            return handler

        return add
