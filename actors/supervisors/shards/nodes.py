"""The nodes: which have come and gone, and which are draining."""

import asyncio
from dataclasses import replace
from operator import attrgetter

from actors.fleet import Node
from actors.supervisors.shards.balancing import Balancing, no_such_node
from actors.supervisors.shards.listing import NodeListing
from actors.supervisors.shards.state import FRESH_S, NEVER, START_TIMEOUT_S, ClusterState, NodeRecord
from actors.supervisors.shards.timeline_writer import TimelineWriter
from cluster import refusals
from cluster.messages.nodes import REJOIN_EVERY_S, Rejoin
from cluster.messages.supervisors import Drain, Undrain
from cluster.store.operators.draining import draining_since, start_draining, stop_draining
from cluster.store.operators.timeline import NodeCause, parked_nodes, present_nodes
from cluster.wiring import Wiring

_ASKING_FOR_S = 3.5 * REJOIN_EVERY_S
_heard_at = attrgetter("heard_at")


class Nodes:
    def __init__(
        self,
        wiring: Wiring,
        listing: NodeListing,
        cluster: ClusterState,
        timeline: TimelineWriter,
        balancing: Balancing,
    ) -> None:
        self._wiring, self._listing, self._cluster = wiring, listing, cluster
        self._timeline, self._balancing = timeline, balancing
        self._recorded: list[str] | None = None
        self._emptying: dict[str, int] = {}
        """The rooms that each draining node had, until it is empty."""
        self._asked_at: dict[str, float] = {}
        self._first_asked_at = NEVER
        self._draining_turn = asyncio.Lock()
        self._listed = self._compared = False
        self._all_heard_at = cluster.now() + FRESH_S

    @property
    def store_read(self) -> bool:
        return self._recorded is not None

    async def list_fleet(self) -> None:
        await self._listing.refresh()
        self.update()

    def update(self) -> None:
        """The nodes are those that Ray listed last, and the stranded ones, which only the bus tells of."""
        cluster, listed = self._cluster, {node.id: node for node in self._listing.nodes or ()}
        head_away = self._listing.unanswered_s >= cluster.settings.dead_after_s / 2
        if self._listing.nodes is None and not head_away:
            return
        heard_at = {actor.node: actor.heard_at for actor in sorted(cluster.actors.values(), key=_heard_at)}
        heard = [node_id for node_id, at in heard_at.items() if node_id is not None and at > NEVER]
        asking, nodes = self.asking_to_rejoin(), {}
        for node_id in dict.fromkeys([*listed, *cluster.nodes, *heard]):
            if node_id in listed or node_id in heard or node_id in asking:
                due_at = heard_at[node_id] + FRESH_S if node_id in heard else cluster.now() + START_TIMEOUT_S
                record = cluster.nodes.get(node_id) or NodeRecord(listed.get(node_id) or self._guess(node_id), due_at)
                record.node = listed.get(node_id) or replace(record.node, is_head=False)
                record.stranded, nodes[node_id] = node_id not in listed or node_id in asking, record
        if nodes.keys() != cluster.nodes.keys() or head_away != cluster.head_away:
            cluster.changed()
        cluster.nodes, cluster.head_away, self._listed = nodes, head_away, True

    def ask_to_rejoin(self, message: Rejoin) -> None:
        now = self._cluster.now()
        if not self.asking_to_rejoin():
            self._first_asked_at = now
        self._asked_at[message.node_id] = now

    @property
    def has_head_to_rejoin(self) -> bool:
        """A node may hear of a new head before a standby has missed the old one, whose nodes then still look fit."""
        return self._listing.as_of >= self._first_asked_at

    def asking_to_rejoin(self) -> list[str]:
        oldest = self._cluster.now() - _ASKING_FOR_S
        self._asked_at = {node_id: at for node_id, at in self._asked_at.items() if at > oldest}
        return [node_id for node_id in self._asked_at if node_id in self._cluster.nodes]

    async def read_store(self) -> None:
        store = self._wiring.store
        async with self._draining_turn:
            self._adopt(await store.read(draining_since))
        if self._recorded is None:
            parked = await store.read(parked_nodes)
            self._recorded = await store.read(present_nodes)
            self._cluster.parked.update(set(parked) - self._cluster.draining.keys())
            self._cluster.changed()
        for node_id in list(self._cluster.draining):
            # Only long after: a node that was missing from one listing must still be draining in the next.
            if self._listed and node_id not in self._cluster.nodes and self._draining_s(node_id) > 3600:
                await store.write(stop_draining, node_id)

    async def drain(self, message: Drain) -> None:
        node_id = await self._known_node(message.node_id)
        async with self._draining_turn:
            now = self._wiring.clock()
            await self._wiring.store.write(start_draining, node_id, now)
            self._adopt({node_id: now} | self._cluster.draining)

    async def undrain(self, message: Undrain) -> None:
        node_id = await self._known_node(message.node_id)
        async with self._draining_turn:
            await self._wiring.store.write(stop_draining, node_id)
            self._adopt({other: since for other, since in self._cluster.draining.items() if other != node_id})

    def is_empty(self, node_id: str) -> bool:
        """Whether stopping the node now would pause no room."""
        cluster = self._cluster
        if any(actor.node == node_id and actor.job is not None for actor in cluster.actors.values()):
            return False
        return not any(
            shard.node in (node_id, None) and (shard.rooms or shard.creating) for shard in cluster.shards.values()
        )

    def note_changes(self) -> None:
        cluster = self._cluster
        if self._recorded is None or not self._listed:
            return
        self._note_drains()
        # A node that Ray does not list may be stranded, and not have been heard yet.
        if cluster.now() < self._all_heard_at and not cluster.nodes.keys() >= set(self._recorded):
            return
        self._note_departures(self._recorded)
        for node_id in cluster.nodes:
            if node_id not in self._recorded:
                self._timeline.note("node_joined", "started", to_node=node_id)
                cluster.retry_everything()
                if any(shard.rooms for shard in cluster.shards.values()):
                    self._balancing.rebalance("node_joined", node_id)
        self._recorded, self._compared = list(cluster.nodes), True

    def _note_departures(self, recorded: list[str]) -> None:
        cluster = self._cluster
        # Nodes get new ids as they start, so a supervisor that knows none of them has come up with a new cluster.
        restarted = not self._compared and cluster.nodes.keys().isdisjoint(recorded)
        undrained: NodeCause = "restart" if restarted else "lost"
        for node_id in recorded:
            if node_id not in cluster.nodes:
                self._emptying.pop(node_id, None)
                cluster.parked.discard(node_id)
                cause: NodeCause = "drained" if node_id in cluster.draining else undrained
                self._timeline.note("node_left", cause, from_node=node_id)

    def _note_drains(self) -> None:
        cluster = self._cluster
        for node_id in cluster.draining:
            if (record := cluster.nodes.get(node_id)) is None:
                continue
            if left := self._rooms_on(node_id):
                self._emptying.setdefault(node_id, left)
                record.excused_until = NEVER
                continue
            record.excused_until = cluster.now() + START_TIMEOUT_S
            if self.is_empty(node_id) and (rooms := self._emptying.pop(node_id, None)) is not None:
                duration_s = round(self._draining_s(node_id), 4)
                self._timeline.note("drained", "drain", from_node=node_id, rooms=rooms, duration_s=duration_s)

    def _adopt(self, draining: dict[str, float]) -> None:
        """Also how a drain is learnt of whose commit had seemed to fail."""
        before, self._cluster.draining = self._cluster.draining, draining
        self._cluster.parked -= draining.keys()
        if not self.store_read or before.keys() == draining.keys():
            return
        for node_id in draining:
            if node_id not in before and (node_id in self._cluster.nodes or not self._listed):
                self._emptying[node_id] = self._rooms_on(node_id)
                self._timeline.note("drain", "requested", from_node=node_id, rooms=self._emptying[node_id])
        for node_id in before:
            if node_id not in draining and node_id in self._cluster.nodes:
                self._emptying.pop(node_id, None)
                self._timeline.note("undrain", "requested", to_node=node_id)
        self._cluster.changed()

    async def _known_node(self, node_id: str) -> str:
        if node_id not in self._cluster.nodes and not self._cluster.head_away:
            await self.list_fleet()
        if not self._listed or not self.store_read:
            raise refusals.unavailable()
        if node_id not in self._cluster.nodes:
            raise no_such_node()
        return node_id

    def _guess(self, node_id: str) -> Node:
        """A node that this Ray has never listed is taken to be of the same size as the others."""
        like = next(iter(self._listing.nodes or ()), None)
        return Node(node_id, "", like.cores if like else 1, like.memory_bytes if like else 2**30)

    def _rooms_on(self, node_id: str) -> int:
        return sum(shard.rooms for shard in self._cluster.shards.values() if shard.node == node_id)

    def _draining_s(self, node_id: str) -> float:
        now = self._wiring.clock()
        return now - self._cluster.draining.get(node_id, now)
