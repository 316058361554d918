"""The cluster's parts, for operators."""

from aiohttp import web

from cluster import subjects
from gateway.admin.access import operator_of
from gateway.api import API, GATEWAY, answer, path_id

_PATIENCE_S = 10

routes = web.RouteTableDef()


@routes.get(f"{API}/admin/cluster")
async def cluster(request: web.Request) -> web.Response:
    await operator_of(request)
    heard = request.app[GATEWAY].heard
    placed = heard.supervisors["shards"].said["detail"] if "shards" in heard.supervisors else {}
    gateways, supervisors = heard.fresh(heard.gateways).values(), heard.fresh(heard.supervisors).values()
    return answer(
        {
            **{key: placed.get(key, []) for key in ("nodes", "shards", "warm")},
            "gateways": [{key: beat[key] for key in ("id", "pid", "sockets", "draining")} for beat in gateways],
            "supervisors": [{"name": beat["name"], "pid": beat["pid"]} for beat in supervisors],
        }
    )


@routes.post(f"{API}/admin/nodes/{{id}}/drain")
async def drain(request: web.Request) -> web.Response:
    return await _ask_supervisor(request, "drain")


@routes.post(f"{API}/admin/nodes/{{id}}/undrain")
async def undrain(request: web.Request) -> web.Response:
    return await _ask_supervisor(request, "undrain")


async def _ask_supervisor(request: web.Request, verb: str) -> web.Response:
    await operator_of(request)
    message = {"t": verb, "node": path_id(request, "id")}
    return answer(await request.app[GATEWAY].call(subjects.SHARD_SUPERVISOR, message, _PATIENCE_S), 202)
