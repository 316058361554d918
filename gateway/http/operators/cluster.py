"""The cluster's parts, and what operators may do with them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web
from sqlalchemy import Connection

from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import NoAnswer
from cluster.messages.gateway import Announce
from cluster.messages.supervisors import DrainsChanged, MoveShard, Rebalance
from cluster.store.operators import reports
from cluster.store.operators.draining import start_draining, stop_draining
from engine.game import Json
from engine.words import Refusal, Text
from gateway.heartbeats import HeartbeatTracker
from gateway.http.context import GATEWAY
from gateway.http.models.common import Empty, PageQuery
from gateway.http.models.operators.cluster import (
    Announced,
    Announcement,
    Cluster,
    NodePath,
    ShardMove,
    ShardPath,
    Timeline,
)
from gateway.http.operators.actions import OPERATOR_ACTION, TIMEOUT_S, OperatorAction
from gateway.http.operators.auth import OPERATOR
from gateway.http.paging import page_by_id
from gateway.http.routing import ADMIN_API, RouteGroup
from gateway.monitoring.parts import shown_gateway

_NEW_NODE_S = 2
"""How long a node that has just joined may take to appear in the supervisor's heartbeat."""
_NUDGE_S = 2

routes = RouteGroup("operators: cluster", ADMIN_API)


@routes.get("/cluster", "The parts that are running", access=OPERATOR, answer=Cluster)
async def cluster(request: web.Request) -> Json:
    heard = request.app[GATEWAY].heartbeats
    placed: Json = {**(heard.cluster_map() or {})}
    gateways, supervisors = heard.fresh(heard.gateways).values(), heard.fresh(heard.supervisors).values()
    return {
        **{key: placed.get(key, []) for key in ("nodes", "shards", "warm")},
        "gateways": [shown_gateway(beat) for beat in gateways],
        "supervisors": [{"name": beat["name"], "pid": beat["pid"]} for beat in supervisors],
    }


@routes.get("/timeline", "Failovers, moves, drains and nodes, newest first", access=OPERATOR, answer=Timeline)
async def timeline(request: web.Request, query: PageQuery) -> Json:
    events = await request.app[GATEWAY].store.read(reports.events, query.before, query.limit + 1)
    return page_by_id("events", events, query.limit)


@routes.post(
    "/nodes/{id}/drain",
    "Move a node's shards away, and place no room there",
    access=OPERATOR_ACTION,
    answer=Empty,
    status=202,
    refusals=["node_not_found"],
)
async def drain(action: OperatorAction, path: NodePath) -> Json:
    return await _set_draining(action, "drain", path.id, lambda db: start_draining(db, path.id, action.now))


@routes.post(
    "/nodes/{id}/undrain",
    "Let a node take rooms again",
    access=OPERATOR_ACTION,
    answer=Empty,
    status=202,
    refusals=["node_not_found"],
)
async def undrain(action: OperatorAction, path: NodePath) -> Json:
    return await _set_draining(action, "undrain", path.id, lambda db: stop_draining(db, path.id))


@routes.post(
    "/shards/{id}/move",
    "Hand a shard to a new actor",
    access=OPERATOR_ACTION,
    answer=Empty,
    status=202,
    refusals=["shard_not_found", "node_not_found", "node_closed", "unsupported"],
)
async def move(action: OperatorAction, path: ShardPath, body: ShardMove) -> Json:
    entry = action.entry("move_shard", str(path.id), node=body.node)
    return await action.outside_store(entry, lambda: _ask_supervisor(action, MoveShard(path.id, body.node)))


@routes.post("/rebalance", "Even out the nodes' load", access=OPERATOR_ACTION, answer=Empty, status=202)
async def rebalance(action: OperatorAction) -> Json:
    return await action.outside_store(action.entry("rebalance"), lambda: _ask_supervisor(action, Rebalance()))


@routes.post("/announcements", "Tell every player who is online", access=OPERATOR_ACTION, answer=Announced)
async def announce(action: OperatorAction, body: Announcement) -> Json:
    gateway, text = action.gateway, body.text

    async def send() -> Json:
        if not gateway.wiring.bus.connected:
            raise refusals.unavailable()
        gateway.mailbox.send(subjects.ALL_GATEWAYS, Announce(text))
        return {
            "sockets": sum(beat["sockets"] for beat in gateway.heartbeats.fresh(gateway.heartbeats.gateways).values())
        }

    return await action.outside_store(action.entry("announce", text=text), send)


async def _ask_supervisor(action: OperatorAction, message: MoveShard | Rebalance) -> Json:
    await action.gateway.calls.call(subjects.SHARD_SUPERVISOR, message, TIMEOUT_S)
    return {}


async def _set_draining(action: OperatorAction, verb: str, node_id: str, change: Callable[[Connection], None]) -> Json:
    """The store says which nodes drain, so this works while the shard supervisor is away."""

    def work(db: Connection) -> Json:
        change(db)
        return {}

    if await action.earlier_answer() is None:
        await _must_be_a_node(action.gateway.heartbeats, node_id)
        await action.in_store(action.entry(verb, node_id), work)
    # Without this message the supervisor would still notice, within a few seconds.
    with suppress(NoAnswer, Refusal):
        await action.gateway.mailbox.call(subjects.SHARD_SUPERVISOR, DrainsChanged(), _NUDGE_S)
    return {}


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
    mapped = heard.cluster_map()
    return [] if mapped is None else [node["id"] for node in mapped["nodes"]]
