"""Players, the ledger and each day's use, as CSV files."""

import logging
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts.connections import day_of, day_start
from cluster.store.db.database import StoreUnavailable
from cluster.store.operators import reports
from engine.game import Json
from gateway.http.context import GATEWAY
from gateway.http.models.operators.players import LedgerQuery, UsageQuery
from gateway.http.operators.auth import OPERATOR
from gateway.http.operators.spreadsheet import UTF8_MARK, as_text, as_time, rows_as_csv
from gateway.http.responses import PRIVATE_HEADERS
from gateway.http.routing import ADMIN_API, RouteGroup

log = logging.getLogger(__name__)

Columns = Mapping[str, Callable[[Any], object]]

_ROWS_AT_ONCE = 500
_PLAYERS: Columns = {
    "id": as_text,
    "name": as_text,
    "external_id": as_text,
    "cards": int,
    "held": int,
    "banned": int,
    "created_at": as_time,
}
_LEDGER: Columns = {
    "id": int,
    "at": as_time,
    "player": as_text,
    "name": as_text,
    "kind": str,
    "amount": int,
    "room": lambda code: code or "",
    "reason": as_text,
}
_USAGE: Columns = {"day": str} | dict.fromkeys(reports.DAILY_FIGURES, int)

routes = RouteGroup("operators: players", f"{ADMIN_API}/export")


@routes.get("/players.csv", "Every player", access=OPERATOR, answer=None, media_type="text/csv", streams=True)
async def players(request: web.Request) -> web.StreamResponse:
    pieces = _pieces(request, lambda db, last_id: reports.players_after(db, last_id, _ROWS_AT_ONCE))
    return await _download(request, "players", _PLAYERS, pieces)


@routes.get("/ledger.csv", "The ledger", access=OPERATOR, answer=None, media_type="text/csv", streams=True)
async def ledger(request: web.Request, query: LedgerQuery) -> web.StreamResponse:
    player_id, days = query.player, query.days
    since = 0 if days is None else day_start(day_of(request.app[GATEWAY].wiring.clock()) - days + 1)
    pieces = _pieces(request, lambda db, last_id: reports.ledger_after(db, player_id, since, last_id, _ROWS_AT_ONCE))
    return await _download(request, "ledger", _LEDGER, pieces)


@routes.get("/usage.csv", "Each day's use", access=OPERATOR, answer=None, media_type="text/csv", streams=True)
async def usage(request: web.Request, query: UsageQuery) -> web.StreamResponse:
    gateway = request.app[GATEWAY]

    async def whole() -> AsyncIterator[list[Json]]:
        yield await gateway.store.read(reports.usage, gateway.wiring.clock(), query.days)

    return await _download(request, "usage", _USAGE, whole())


async def _pieces(request: web.Request, read: Callable[[Connection, Any], list[Json]]) -> AsyncIterator[list[Json]]:
    """Each in a short transaction of its own, so that a slow download holds up nothing."""
    last_id = None
    while rows := await request.app[GATEWAY].store.read(read, last_id):
        yield rows
        last_id = rows[-1]["id"]


async def _download(
    request: web.Request, name: str, columns: Columns, pieces: AsyncIterator[list[Json]]
) -> web.StreamResponse:
    rows: list[Json] = await anext(pieces, [])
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
            await response.write(rows_as_csv([cell(row[key]) for key, cell in columns.items()] for row in rows))
            rows = await anext(pieces, [])
    except (StoreUnavailable, ConnectionError) as error:
        log.warning("An export broke off: %s", error)
        # Half a file must not pass for a whole one.
        if request.transport is not None:
            request.transport.abort()
    return response
