"""Sending rows as a CSV file, a piece at a time."""

import logging
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Final, Literal

from aiohttp import web

from cluster.store.db.database import StoreUnavailable
from engine.game import Json
from engine.words import Refusal
from gateway.http.context import GATEWAY
from gateway.http.responses import PRIVATE_HEADERS
from gateway.http.spreadsheet import UTF8_MARK, rows_as_csv

log = logging.getLogger(__name__)

TIME: Final = "time"
Columns = Mapping[str, Callable[[Any], object] | Literal["time"]]
"""Each column's key in a row, and what turns its value into a cell. A `TIME` is written in the site's time zone."""


async def download(
    request: web.Request, name: str, columns: Columns, pieces: AsyncIterator[list[Json]]
) -> web.StreamResponse:
    rows: list[Json] = await anext(pieces, [])
    time_of = request.app[GATEWAY].live.current.calendar.time_of
    cells = {key: time_of if cell == TIME else cell for key, cell in columns.items()}
    response = web.StreamResponse(
        headers={
            "Content-Type": "text/csv; charset=utf-8",
            "Content-Disposition": f'attachment; filename="paizhuo-{name}.csv"',
            **PRIVATE_HEADERS,
        }
    )
    await response.prepare(request)
    try:
        await response.write(UTF8_MARK + rows_as_csv([[*columns]]))
        while rows:
            await response.write(rows_as_csv([cell(row[key]) for key, cell in cells.items()] for row in rows))
            rows = await anext(pieces, [])
    except (StoreUnavailable, ConnectionError, Refusal) as error:
        log.warning("An export broke off: %s", error)
        # Half a file must not pass for a whole one.
        if request.transport is not None:
            request.transport.abort()
    return response
