"""The nodes: which have come and gone, and which are draining."""

import asyncio
from contextlib import suppress

from actors.fleet import Fleet, FleetError
from actors.shard_supervisor.balancing import Balancing, no_such_node
from actors.shard_supervisor.census import START_TIMEOUT_S, Census, Host
from actors.shard_supervisor.chronicle import Chronicle
from actors.shard_supervisor.watch import FLEET_TIMEOUT_S
from cluster import refusals
from cluster.store.draining import draining_since, start_draining, stop_draining
from cluster.store.timeline import present_nodes
from cluster.wiring import Wiring
from engine.game import Json

_FIRST_BEAT_S = 10
"""A node is trusted this long before its first actor is heard."""


class Nodes:
    def __init__(
        self, wiring: Wiring, fleet: Fleet, census: Census, chronicle: Chronicle, balancing: Balancing
    ) -> None:
        self._wiring, self._fleet, self._census = wiring, fleet, census
        self._chronicle, self._balancing = chronicle, balancing
        self._chronicled: list[str] | None = None
        self._emptying: dict[str, int] = {}
        """The rooms that each draining node had, until it is empty."""
        self._draining_turn = asyncio.Lock()
        self._listed = False

    @property
    def store_read(self) -> bool:
        return self._chronicled is not None

    async def list_fleet(self) -> None:
        census = self._census
        with suppress(FleetError, TimeoutError):
            async with asyncio.timeout(FLEET_TIMEOUT_S):
                nodes = await self._fleet.nodes()
            first_beat_by = (census.now() + _FIRST_BEAT_S, census.now() + START_TIMEOUT_S)
            hosts = {node.id: census.hosts.get(node.id) or Host(node, *first_beat_by) for node in nodes}
            if hosts.keys() != census.hosts.keys():
                census.changed()
            census.hosts, self._listed = hosts, True

    async def read_store(self) -> None:
        store = self._wiring.store
        async with self._draining_turn:
            self._adopt(await store.read(draining_since))
        if self._chronicled is None:
            self._chronicled = await store.read(present_nodes)
            self._census.changed()
        for node_id in list(self._census.draining):
            # Only long after: a node that was missing from one listing must still be draining in the next.
            if self._listed and node_id not in self._census.hosts and self._draining_s(node_id) > 3600:
                await store.write(stop_draining, node_id)

    async def drain(self, message: Json) -> None:
        node_id = await self._known_node(message)
        async with self._draining_turn:
            now = self._wiring.clock()
            await self._wiring.store.write(start_draining, node_id, now)
            self._adopt({node_id: now} | self._census.draining)

    async def undrain(self, message: Json) -> None:
        node_id = await self._known_node(message)
        async with self._draining_turn:
            await self._wiring.store.write(stop_draining, node_id)
            self._adopt({other: since for other, since in self._census.draining.items() if other != node_id})

    def is_empty(self, node_id: str) -> bool:
        """Whether stopping the node now would pause no room."""
        census = self._census
        if any(actor.node == node_id and actor.reserved for actor in census.actors.values()):
            return False
        return not any(
            shard.node in (node_id, None) and (shard.rooms or shard.creating) for shard in census.shards.values()
        )

    def note_changes(self) -> None:
        census = self._census
        if self._chronicled is None or not self._listed:
            return
        for node_id in census.hosts:
            if node_id not in self._chronicled:
                self._chronicle.note("node_joined", "started", to_node=node_id)
                if any(shard.rooms for shard in census.shards.values()):
                    self._balancing.rebalance("node_joined", node_id)
        for node_id in self._chronicled:
            if node_id not in census.hosts:
                self._chronicle.note(
                    "node_left", "drained" if node_id in census.draining else "lost", from_node=node_id
                )
        self._chronicled = list(census.hosts)
        for node_id in census.draining:
            if not self.is_empty(node_id):
                self._emptying.setdefault(node_id, self._rooms_on(node_id))
            elif (rooms := self._emptying.pop(node_id, None)) is not None:
                duration_s = round(self._draining_s(node_id), 4)
                self._chronicle.note("drained", "drain", from_node=node_id, rooms=rooms, duration_s=duration_s)

    def _adopt(self, draining: dict[str, float]) -> None:
        """Also how a drain is learnt of whose commit had seemed to fail."""
        before, self._census.draining = self._census.draining, draining
        if not self.store_read or before.keys() == draining.keys():
            return
        for node_id in draining:
            if node_id not in before:
                self._emptying[node_id] = self._rooms_on(node_id)
                self._chronicle.note("drain", "requested", from_node=node_id, rooms=self._emptying[node_id])
        for node_id in before:
            if node_id not in draining and node_id in self._census.hosts:
                self._emptying.pop(node_id, None)
                self._chronicle.note("undrain", "requested", to_node=node_id)
        self._census.changed()

    async def _known_node(self, message: Json) -> str:
        node_id = message.get("node")
        if not isinstance(node_id, str):
            raise no_such_node()
        if node_id not in self._census.hosts:
            await self.list_fleet()
        if not self._listed or not self.store_read:
            raise refusals.unavailable()
        if node_id not in self._census.hosts:
            raise no_such_node()
        return node_id

    def _rooms_on(self, node_id: str) -> int:
        return sum(shard.rooms for shard in self._census.shards.values() if shard.node == node_id)

    def _draining_s(self, node_id: str) -> float:
        now = self._wiring.clock()
        return now - self._census.draining.get(node_id, now)
