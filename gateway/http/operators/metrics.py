"""/metrics. Of gateways that are scraped one by one, a single one reports the cluster, so that sums are right."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from aiohttp import web
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from cluster.messages.heartbeats import ConnectionCount
from cluster.messages.search import SearchHeartbeat
from cluster.runtime.metrics import BUCKETS_S, Counts, Durations
from cluster.store.operators.reports import RECENT_S, StoreSummary
from engine.game import Json
from engine.registry import GAMES
from gateway.heartbeats import FRESH_S
from gateway.http.context import GATEWAY
from gateway.http.models.operators.cluster import MetricsQuery
from gateway.http.operators.auth import OPERATOR_OR_SCRAPER
from gateway.http.routing import RouteGroup
from gateway.monitoring.health import short, unserved
from gateway.monitoring.history import PHASES
from gateway.monitoring.parts import SHARD_STATES
from gateway.monitoring.status import STATUS_MONITOR

routes = RouteGroup("probes", prefix="")


class _Scrape(Collector):
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


@routes.get("/metrics", "For Prometheus", access=OPERATOR_OR_SCRAPER, answer=None, media_type="text/plain")
async def metrics(request: web.Request, query: MetricsQuery) -> web.Response:
    gateway, monitor = request.app[GATEWAY], request.app[STATUS_MONITOR]
    # The gateways of `paizhuo up` share a port, so whichever answers must speak for all.
    for_all = query.scope is not None or gateway.settings.gateways > 1
    status = await monitor.status()
    reporter = min((each["id"] for each in status["gateways"] if each["up"]), default=None)
    reports_cluster = status["nats"]["up"] and (for_all or reporter == gateway.id)
    sockets = status["figures"]["players"] if for_all and status["nats"]["up"] else len(gateway.acceptor.wires)
    counts = [gateway.acceptor.connections.counted()]
    if for_all:
        others = (each for each in status["gateways"] if each["up"] and each["id"] != gateway.id)
        counts += [each["connections"] for each in others if each["connections"] is not None]
    families = [
        _gauge("nats_up", "1 if this gateway hears its own heartbeat on NATS.", status["nats"]["up"]),
        _gauge("store_up", "1 if the database answers this gateway.", bool(status["store"]["up"])),
        _gauge("sockets", "Players' open sockets.", sockets),
        *_of_connections(counts),
        _gauge("reports_cluster", "1 if this scrape has the series of the whole cluster.", reports_cluster),
    ]
    if reports_cluster:
        families += [*_of_parts(status), *_of_rooms(status), *_of_search(gateway.search_pool.workers)]
        if monitor.summary is not None:
            families += _of_store(monitor.summary)
        if mapped := gateway.heartbeats.cluster_map(FRESH_S):
            stopped = "Shards and nodes for which the shard supervisor has stopped retrying."
            families += [_gauge("retries_stopped", stopped, len(mapped["given_up"])), *_of_totals(mapped["totals"])]
    headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8", "Cache-Control": "no-store"}
    return web.Response(body=generate_latest(_Scrape(families)), headers=headers)


def _of_connections(counts: list[ConnectionCount]) -> Iterator[Metric]:
    yield _gauge("connections", "Open TCP connections, sockets included.", sum(count["open"] for count in counts))
    meaning = "The share of the connections that the limit on open files allows, on the fullest gateway."
    yield _gauge("connections_used_ratio", meaning, max(count["open"] / count["capacity"] for count in counts))


def _of_parts(status: Json) -> Iterator[Metric]:
    nodes, states = status["nodes"], Counter(shard["state"] for shard in status["shards"])
    supervisors = {supervisor["name"]: supervisor["up"] for supervisor in status["supervisors"]}
    by_state = Counter("silent" if node["silent"] else "draining" if node["draining"] else "open" for node in nodes)
    actors = {"serving": sum(shard["actor"] is not None for shard in status["shards"]), "warm": len(status["warm"])}
    yield _gauge("ready", "1 if a room can be created, or the cluster is merely full.", status["ready"])
    yield _gauge("gateways", "Gateways that are heard.", sum(gateway["up"] for gateway in status["gateways"]))
    yield _gauges("supervisor_up", "1 if the supervisor is heard.", "name", supervisors)
    standbys = {supervisor["name"]: supervisor["standbys"] for supervisor in status["supervisors"]}
    yield _gauges("supervisor_standbys", "Processes that could take the supervisor's place.", "name", standbys)
    yield _gauge("head_up", "0 if the shard supervisor gets no answer from the Ray head.", not status["head_away"])
    yield _gauges("nodes", "Nodes.", "state", {state: by_state[state] for state in ("open", "draining", "silent")})
    removable = sum(node.get("removable", False) for node in nodes)
    yield _gauge("removable_nodes", "Nodes that are empty, and parked or drained.", removable)
    yield _gauges("shards", "Shards.", "state", {state: states[state] for state in SHARD_STATES})
    yield _gauges("actors", "Room actors.", "state", actors)
    for name, key, meaning in (("load_ratio", "load", "The share of its cores that"), ("rooms", "rooms", "Rooms that")):
        by_node = {short(node["id"]): node[key] for node in nodes}
        yield _gauges(f"node_{name}", f"{meaning} a node's shards take.", "node", by_node)
    busiest = max((shard["load"] for shard in status["shards"]), default=0)
    yield _gauge("busiest_actor_load_ratio", "The share of one core that the busiest room actor uses.", busiest)


def _of_rooms(status: Json) -> Iterator[Metric]:
    rooms = GaugeMetricFamily("paizhuo_rooms", "Open rooms.", labels=["game", "phase"])
    for game in GAMES:
        for phase in PHASES:
            rooms.add_metric([game, phase], status["phases"].get(game, {}).get(phase, 0))
    yield rooms
    paused = sum(shard["rooms"] for shard in unserved(status))
    yield _gauge("rooms_paused", "Rooms whose shard is silent, stalled or failing over.", paused)
    yield _gauge("room_capacity", "The most rooms that the open nodes hold.", status["room_capacity"])


def _of_search(workers: list[SearchHeartbeat]) -> Iterator[Metric]:
    yield _gauge("search_workers", "Search workers that are heard.", len(workers))
    yield _gauge("search_queued", "Bots' moves and reviews in their queues.", sum(beat["queued"] for beat in workers))
    moves = CounterMetricFamily(
        "paizhuo_search_moves", "Strong bots' moves asked of a worker.", labels=["worker", "outcome"]
    )
    for beat in workers:
        moves.add_metric([beat["id"], "answered"], beat["moves"])
        moves.add_metric([beat["id"], "missed"], beat["missed"])
    yield moves


def _of_store(summary: StoreSummary) -> Iterator[Metric]:
    yield _gauge("rooms_flagged", "Rooms with a fault that no operator has cleared.", summary.flagged_rooms)
    kinds = ("failover", "move", "split", "merge", "node_joined", "node_left", "node_lost")
    recent = {kind: summary.recent.get(kind, 0) for kind in kinds}
    yield _gauges("recent_events", f"Events on the timeline in the last {RECENT_S // 60} minutes.", "kind", recent)


def _of_totals(totals: Counts) -> Iterator[Metric]:
    yield CounterMetricFamily("paizhuo_moves", "Moves made, bots' included.", totals["moves"])
    cpu = CounterMetricFamily("paizhuo_cpu_seconds", "CPU time of room actors and gateways.", labels=["role"])
    for role, used_s in totals["cpu_s"].items():
        cpu.add_metric([role], used_s)
    yield cpu
    yield _histogram("command", "From a command's arrival at its gateway until its answer.", totals["commands"])
    yield _histogram("commit", "A shard's transaction, its wait for the database included.", totals["commits"])


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"paizhuo_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"paizhuo_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _histogram(name: str, meaning: str, durations: Durations) -> Metric:
    buckets = list(zip([*map(str, BUCKETS_S), "+Inf"], accumulate(durations["counts"]), strict=True))
    return HistogramMetricFamily(f"paizhuo_{name}_duration_seconds", meaning, buckets, durations["sum_s"])
