"""The cluster's parts, and what operators may do with them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web
from sqlalchemy import Connection

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import NoAnswer
from cluster.store.operators import reports
from cluster.store.operators.draining import start_draining, stop_draining
from engine.game import Json
from engine.words import Refusal, Text
from gateway.heartbeats import HeartbeatTracker
from gateway.http.api import API, GATEWAY, answer, number_in, page, page_asked, path_id, text_field
from gateway.http.operators.access import operator_of
from gateway.http.operators.acting import PATIENCE_S, Act, act_of

_NEW_NODE_S = 2
"""How long a node that has just joined may take to appear in the supervisor's heartbeat."""
_NUDGE_S = 2
_MOST_ANNOUNCEMENT_CHARACTERS = 200

routes = web.RouteTableDef()


@routes.get(f"{API}/admin/cluster")
async def cluster(request: web.Request) -> web.Response:
    await operator_of(request)
    heard = request.app[GATEWAY].heartbeats
    placed = heard.supervisors["shards"].said["detail"] if "shards" in heard.supervisors else {}
    gateways, supervisors = heard.fresh(heard.gateways).values(), heard.fresh(heard.supervisors).values()
    return answer(
        {
            **{key: placed.get(key, []) for key in ("nodes", "shards", "warm")},
            "gateways": [{key: beat[key] for key in ("id", "pid", "sockets", "draining")} for beat in gateways],
            "supervisors": [{"name": beat["name"], "pid": beat["pid"]} for beat in supervisors],
        }
    )


@routes.get(f"{API}/admin/timeline")
async def timeline(request: web.Request) -> web.Response:
    await operator_of(request)
    before, limit = page_asked(request)
    events = await request.app[GATEWAY].store.read(reports.events, before, limit + 1)
    return page("events", [(event["id"], event) for event in events], limit)


@routes.post(f"{API}/admin/nodes/{{id}}/drain")
async def drain(request: web.Request) -> web.Response:
    act, node_id = await act_of(request), path_id(request, "id")
    return await _set_draining(act, "drain", node_id, lambda db: start_draining(db, node_id, act.now))


@routes.post(f"{API}/admin/nodes/{{id}}/undrain")
async def undrain(request: web.Request) -> web.Response:
    act, node_id = await act_of(request), path_id(request, "id")
    return await _set_draining(act, "undrain", node_id, lambda db: stop_draining(db, node_id))


@routes.post(f"{API}/admin/shards/{{id}}/move")
async def move(request: web.Request) -> web.Response:
    act, shard_id = await act_of(request), number_in(request.match_info["id"], "id", 0, 10**18 - 1)
    node_id = None if act.body.get("node") is None else text_field(act.body, "node", 64)
    message = {"t": "move", "shard": shard_id, "node": node_id}
    entry = act.entry("move_shard", str(shard_id), node=node_id)
    return answer(
        await act.elsewhere(entry, lambda: act.gateway.call(subjects.SHARD_SUPERVISOR, message, PATIENCE_S)), 202
    )


@routes.post(f"{API}/admin/rebalance")
async def rebalance(request: web.Request) -> web.Response:
    act, message = await act_of(request), {"t": "rebalance"}
    entry = act.entry("rebalance")
    return answer(
        await act.elsewhere(entry, lambda: act.gateway.call(subjects.SHARD_SUPERVISOR, message, PATIENCE_S)), 202
    )


@routes.post(f"{API}/admin/announcements")
async def announce(request: web.Request) -> web.Response:
    act = await act_of(request)
    gateway, text = act.gateway, text_field(act.body, "text", _MOST_ANNOUNCEMENT_CHARACTERS)

    async def send() -> Json:
        if not gateway.wiring.bus.connected:
            raise refusals.unavailable()
        gateway.mailbox.send(subjects.ALL_GATEWAYS, {"t": "announce", "text": text})
        return {
            "sockets": sum(beat["sockets"] for beat in gateway.heartbeats.fresh(gateway.heartbeats.gateways).values())
        }

    return answer(await act.elsewhere(act.entry("announce", text=text), send))


async def _set_draining(act: Act, verb: str, node_id: str, change: Callable[[Connection], None]) -> web.Response:
    """The store says which nodes drain, so this works while the shard supervisor is away."""

    def work(db: Connection) -> Json:
        change(db)
        return {}

    if await act.recall() is None:
        await _must_be_a_node(act.gateway.heartbeats, node_id)
        await act.in_store(act.entry(verb, node_id), work)
    # Unprompted, it would notice within a few seconds.
    with suppress(NoAnswer, Refusal):
        await act.gateway.mailbox.call(subjects.SHARD_SUPERVISOR, {"t": "drains_changed"}, _NUDGE_S)
    return answer({}, 202)


async def _must_be_a_node(heard: HeartbeatTracker, node_id: str) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_NEW_NODE_S):
            while node_id not in _node_ids(heard):  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            return
    if "shards" not in heard.fresh(heard.supervisors) or not _node_ids(heard):
        raise refusals.unavailable()
    raise Refusal("node_not_found", Text("没有这个节点", "There is no such node"))


def _node_ids(heard: HeartbeatTracker) -> list[str]:
    beat = heard.supervisors.get("shards")
    return [] if beat is None else [node["id"] for node in beat.said["detail"]["nodes"]]
