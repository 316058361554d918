"""Reading the audit log of operators' actions."""

from aiohttp import web

from cluster.store.operators import audit_log
from engine.game import Json
from gateway.http.context import GATEWAY
from gateway.http.models.operators.actions import AuditLogPage, AuditLogQuery
from gateway.http.operators.auth import OPERATOR
from gateway.http.paging import page_by_id
from gateway.http.routing import ADMIN_API, RouteGroup

routes = RouteGroup("operators: access", ADMIN_API)


@routes.get("/log", "The audit log, newest first", access=OPERATOR, answer=AuditLogPage)
async def read_log(request: web.Request, query: AuditLogQuery) -> Json:
    store = request.app[GATEWAY].store
    entries = await store.read(audit_log.read_log, query.target, query.skip, query.before, query.limit + 1)
    return page_by_id("entries", entries, query.limit)
