"""Players, the ledger and each day's use, as CSV files."""

from collections.abc import AsyncIterator, Callable
from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.operators import reports
from engine.game import Json
from gateway.http.context import GATEWAY
from gateway.http.downloads import TIME, Columns, download
from gateway.http.models.operators.players import LedgerQuery, PlayerFilter, UsageQuery
from gateway.http.operators.auth import OPERATOR
from gateway.http.routing import ADMIN_API, RouteGroup
from gateway.http.spreadsheet import as_text

_ROWS_AT_ONCE = 500
_PLAYERS: Columns = {
    "id": as_text,
    "name": as_text,
    "external_id": as_text,
    "cards": int,
    "held": int,
    "banned": int,
    "created_at": TIME,
}
_LEDGER: Columns = {
    "id": int,
    "at": TIME,
    "player": as_text,
    "name": as_text,
    "kind": str,
    "amount": int,
    "room": lambda code: code or "",
    "reason": as_text,
    "club": lambda club_id: club_id or "",
    "held": int,
}
_USAGE: Columns = {"day": str} | dict.fromkeys(reports.DAILY_FIGURES, int)

routes = RouteGroup("operators: players", f"{ADMIN_API}/export")


@routes.get("/players.csv", "Players", access=OPERATOR, answer=None, media_type="text/csv", streams=True)
async def players(request: web.Request, query: PlayerFilter) -> web.StreamResponse:
    words, banned_only = query.q, query.show == "banned"
    pieces = _pieces(request, lambda db, last_id: reports.players_after(db, last_id, _ROWS_AT_ONCE, words, banned_only))
    return await download(request, "players", _PLAYERS, pieces)


@routes.get("/ledger.csv", "The ledger", access=OPERATOR, answer=None, media_type="text/csv", streams=True)
async def ledger(request: web.Request, query: LedgerQuery) -> web.StreamResponse:
    account_id, days = query.player, query.days
    calendar, now = request.app[GATEWAY].live.current.calendar, request.app[GATEWAY].wiring.clock()
    since = 0 if days is None else calendar.day_start(calendar.day_of(now) - days + 1)
    pieces = _pieces(request, lambda db, last_id: reports.ledger_after(db, account_id, since, last_id, _ROWS_AT_ONCE))
    return await download(request, "ledger", _LEDGER, pieces)


@routes.get("/usage.csv", "Each day's use", access=OPERATOR, answer=None, media_type="text/csv", streams=True)
async def usage(request: web.Request, query: UsageQuery) -> web.StreamResponse:
    gateway = request.app[GATEWAY]

    async def whole() -> AsyncIterator[list[Json]]:
        yield await gateway.store.read(reports.usage, gateway.live.current.calendar, gateway.wiring.clock(), query.days)

    return await download(request, "usage", _USAGE, whole())


async def _pieces(request: web.Request, read: Callable[[Connection, Any], list[Json]]) -> AsyncIterator[list[Json]]:
    """Each in a short transaction of its own, so that a slow download holds up nothing."""
    last_id = None
    while rows := await request.app[GATEWAY].store.read(read, last_id):
        yield rows
        last_id = rows[-1]["id"]
