"""Reading the query of an operator's list."""

import re

from aiohttp import web

from cluster.store.operators.directory import Cursor
from engine.game import Json
from gateway.http.api import answer, bad_request, number_in, text_field

_DEFAULT_PAGE, _LARGEST_PAGE = 20, 100
_PLACE = re.compile(r"([0-9]{1,12}\.[0-9]{1,20})_([A-Za-z0-9_-]{1,64})")


def words_asked(request: web.Request, name: str) -> str | None:
    given = request.query.get(name, "").strip()
    return text_field({name: given}, name, 200) if given else None


def choice_asked(request: web.Request, name: str, choices: list[str]) -> str | None:
    if (given := request.query.get(name) or None) is not None and given not in choices:
        raise bad_request(f"{name} 只能是 {'、'.join(choices)}", f"`{name}` must be one of: {', '.join(choices)}")
    return given


def place_asked(request: web.Request) -> tuple[Cursor | None, int]:
    """`before` and `limit`, for rows that have no serial number."""
    limit = number_in(request.query.get("limit"), "limit", 1, _LARGEST_PAGE) or _DEFAULT_PAGE
    if (given := request.query.get("before")) is None:
        return None, limit
    if (place := _PLACE.fullmatch(given)) is None:
        raise bad_request("before 必须是上一页的 next", "`before` must be the `next` of the page before")
    return Cursor(float(place[1]), place[2]), limit


def page_of_places(name: str, rows: list[Json], limit: int) -> web.Response:
    """`rows` were fetched with one more than `limit`."""
    last = rows[limit - 1] if len(rows) > limit else None
    return answer({name: rows[:limit], "next": last and f"{float(last['created_at'])!r}_{last['id']}"})
