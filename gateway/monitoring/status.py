"""All that this gateway can tell an operator. It needs neither the bus nor the store to say that they are away."""

import asyncio
from contextlib import suppress

from aiohttp import web

from cluster.bus import subjects
from cluster.bus.listening import ListeningSpan
from cluster.bus.mailbox import NoAnswer
from cluster.messages.gateway import AskHistory, ChartHistory
from cluster.messages.heartbeats import GivenUp
from cluster.runtime.tasks import Tasks
from cluster.store.db.database import StoreUnavailable, parse_url
from cluster.store.operators import reports
from engine.game import Json
from engine.words import Refusal
from gateway.core import Gateway
from gateway.heartbeats import FRESH_S
from gateway.monitoring.health import diagnose, unserved
from gateway.monitoring.history import FIGURES, History
from gateway.monitoring.parts import describe_parts

_SAMPLE_S = 1
_SETTLING_S = 2
_PROBE_EVERY_S = 0.4
_PROBE_TIMEOUT_S = 3
_INHERIT_S = 1
_INHERIT_TRIES = 30


class StatusMonitor:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._tasks, self._clock = gateway, Tasks(), asyncio.get_running_loop().time
        self._listening = ListeningSpan(FRESH_S)
        self._store_kind = parse_url(gateway.settings.database_url).get_backend_name()
        self._store: Json = {"up": None, "answered_in_s": None}
        self._probe_began_at = float("-inf")
        self._probed = asyncio.Event()
        self._probed.set()
        self._troubled_shards: list[int] = []
        self.history = History(gateway.heartbeats)
        self.summary: reports.StoreSummary | None = None
        """As the store last gave them."""
        self.stopped = False

    def start(self) -> None:
        gateway = self._gateway
        gateway.mailbox.serve(
            subjects.gateway(gateway.id), {AskHistory: lambda _: ChartHistory([*FIGURES], [*self.history.points])}
        )
        self._tasks.every(_SAMPLE_S, self._sample)
        self._tasks.spawn(self._inherit_history())

    def stop(self) -> None:
        self.stopped = True
        self._tasks.cancel()

    async def status(self, timeout_s: float = _PROBE_TIMEOUT_S) -> Json:
        """The store is asked only when somebody looks, and waited for only this long."""
        if self._probed.is_set() and self._clock() - self._probe_began_at > _PROBE_EVERY_S:
            self._probed.clear()
            self._probe_began_at = self._clock()
            self._tasks.spawn(self._probe())
        overdue_at = self._probe_began_at + _PROBE_TIMEOUT_S
        with suppress(TimeoutError):
            async with asyncio.timeout_at(min(self._clock() + timeout_s, overdue_at + 0.01)):
                await self._probed.wait()
        if not self._probed.is_set() and self._clock() >= overdue_at:
            self._store = {"up": False, "answered_in_s": None}
        status = self._picture()
        self._troubled_shards = [shard["id"] for shard in unserved(status)]
        listening = self._listening.unbroken_s < _SETTLING_S
        events = [] if self.summary is None else self.summary.latest_events
        return {**status, "health": diagnose(status, self.summary, self.given_up, listening), "latest_events": events}

    @property
    def given_up(self) -> list[GivenUp]:
        mapped = self._gateway.heartbeats.cluster_map(FRESH_S)
        return [] if mapped is None else mapped["given_up"]

    def _bus_is_up(self) -> bool:
        """A frozen server leaves the connection open, but this gateway's own heartbeat stops coming back."""
        heard, own = self._gateway.heartbeats, self._gateway.heartbeats.gateways.get(self._gateway.id)
        return self._gateway.wiring.bus.connected and own is not None and heard.age_s(own) < FRESH_S

    def _picture(self) -> Json:
        gateway, bus_is_up = self._gateway, self._bus_is_up()
        parts = describe_parts(gateway.heartbeats, bus_is_up)
        counts = {
            "players": sum(each["sockets"] for each in parts["gateways"] if each["up"]),
            "rooms": sum(shard["rooms"] for shard in parts["shards"]),
        }
        open_nodes = [node for node in parts["nodes"] if not node["draining"] and not node["silent"]]
        figures = counts | self.history.rates
        return {
            "now": gateway.wiring.clock(),
            "gateway": gateway.id,
            "nats": {"up": bus_is_up},
            "store": {"kind": self._store_kind, **self._store},
            "figures": figures if bus_is_up else dict.fromkeys(figures),
            "room_capacity": sum(node["actor_limit"] for node in open_nodes) * gateway.settings.rooms_per_actor,
            **parts,
        }

    def _sample(self) -> None:
        if not self._bus_is_up():
            self.history.interrupt()
            return
        self._listening.heard()
        self.history.sample()
        if self._listening.unbroken_s and self.history.is_due(now := self._gateway.wiring.clock()):
            picture = self._picture()
            self.history.keep(now, picture["figures"], picture["phases"])

    async def _probe(self) -> None:
        gateway = self._gateway
        try:
            # Nobody sits down or leaves in a shard that is not served, so its seats are counted only once.
            before = {} if self.summary is None else self.summary.players_by_shard
            counted = {shard_id: before[shard_id] for shard_id in self._troubled_shards if shard_id in before}
            uncounted = [shard_id for shard_id in self._troubled_shards if shard_id not in counted]
            summary = await gateway.store.read(reports.summary, gateway.wiring.clock(), uncounted)
            self.summary = summary._replace(players_by_shard=counted | summary.players_by_shard)
            self._store = {"up": True, "answered_in_s": round(self._clock() - self._probe_began_at, 4)}
        except StoreUnavailable:
            self._store = {"up": False, "answered_in_s": None}
        finally:
            self._probed.set()

    async def _inherit_history(self) -> None:
        """So that the charts outlive a restart of the gateways, one at a time."""
        gateway, began_at = self._gateway, self._gateway.wiring.clock()
        for _ in range(_INHERIT_TRIES):
            await asyncio.sleep(_INHERIT_S)
            for other in sorted(gateway.heartbeats.fresh(gateway.heartbeats.gateways).keys() - {gateway.id}):
                with suppress(NoAnswer, Refusal):
                    told = await gateway.mailbox.call(subjects.gateway(other), AskHistory(), _INHERIT_S)
                    self.history.inherit(told)
            if self.history.points and (self.history.points[0][0] or 0) < began_at:
                return


STATUS_MONITOR = web.AppKey("status_monitor", StatusMonitor)
