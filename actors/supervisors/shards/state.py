"""What the supervisor knows of nodes, actors and shards. All of it comes from the store, the fleet and heartbeats."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from actors.fleet import Node
from actors.supervisors.shards.retries import Retries
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, GatewayHeartbeat, ShardWork
from cluster.placement import NodeCapacity, ShardLoad, default_actor_limit
from cluster.settings import Settings
from cluster.store.operators.timeline import ActorEnd, MoveCause
from engine.room.capabilities import MOVING_ROOMS

NEVER = float("-inf")
FRESH_S = 2.5 * HEARTBEAT_INTERVAL_S
"""An actor that has been silent for longer gets no new work."""

START_TIMEOUT_S = 45
_GATEWAYS_HEARD_S = 3
_GATEWAY_LIVE_S = 10

Job = Literal["reserved", "taking"]
"""An actor is reserved when it is about to take a shard or to retire, and taking once it is asked to take one."""


@dataclass(eq=False)
class ActorRecord:
    id: str
    node: str | None
    known_at: float
    pid: int | None = None
    heard_at: float = NEVER
    claims: int | None = None
    """The shard that it has served. An actor never serves another."""
    supports: frozenset[str] = frozenset()
    job: Job | None = None
    timeout_factor: float = 1
    """It may be silent this many times longer than usual, while it does heavy work that we asked for."""
    cores_used: float = 0
    cpu_sample: tuple[float, float] | None = None
    gone: asyncio.Future[ActorEnd] = field(default_factory=lambda: asyncio.get_running_loop().create_future())
    """Why it is no longer counted on."""


@dataclass(eq=False)
class ShardRecord:
    id: int
    known_at: float
    epoch: int = 0
    owner_id: str | None = None
    """Who raised the epoch to `epoch`, alive or not."""
    node: str | None = None
    rooms: int = 0
    creating: int = 0
    work: ShardWork | None = None
    stalled: str | None = None
    is_loading: bool = False
    """Its owner's death would count as a failed take, since a room may be what kills it."""
    claimed_at: float = NEVER
    """When its owner last said that it has it."""
    served_at: float = NEVER
    """When it last said so while it could commit."""
    clock_offset: float | None = None
    """Its owner's wall clock less this supervisor's steady one."""
    used_at: float = NEVER
    moved_at: float = NEVER
    regrouped_at: float = NEVER
    """When it last gave or got rooms."""
    giving_to: "ShardRecord | None" = None
    lost: tuple[ActorEnd, float] | None = None
    """Why and since when it has had no owner."""
    needs: frozenset[str] = frozenset()
    takes: Retries = field(default_factory=Retries)
    moves: Retries = field(default_factory=Retries)
    gives: Retries = field(default_factory=Retries)

    @property
    def in_motion(self) -> bool:
        return self.work in ("moving", "recovering") or self.giving_to is not None


@dataclass(eq=False)
class NodeRecord:
    node: Node
    heartbeat_due_at: float
    """After this the node is doubted. Its first actor has `START_TIMEOUT_S`, and each heartbeat puts this off."""
    starts: Retries = field(default_factory=Retries)
    """Actors that died here before their first heartbeat."""
    start_after: float = NEVER
    shunned_until: float = NEVER
    """One of its actors could not reach the store."""
    excused_until: float = NEVER
    """A drained node has no actor to speak for it, and an undrained one needs time to start one."""
    stranded: bool = False
    """Its actors live, but it is not in the present head's Ray."""

    def can_start(self, now: float) -> bool:
        """A node that is only cut off fails in the same way, so its starts never stop, but slow to two a minute."""
        return now >= max(self.start_after, self.starts.not_before)


@dataclass(frozen=True)
class PlannedMove:
    """A move that waits for an actor on its node, or is under way."""

    to_node: str
    cause: MoveCause


class ClusterState:
    def __init__(self, settings: Settings, changed: Callable[[], None], steady_clock: Callable[[], float]) -> None:
        self.settings, self.steady_clock = settings, steady_clock
        self.changed = changed
        """Asks for a look at everything now, and not at the next tick."""
        self.now = asyncio.get_running_loop().time
        self.actors: dict[str, ActorRecord] = {}
        self.shards: dict[int, ShardRecord] = {}
        self.nodes: dict[str, NodeRecord] = {}
        self.draining: dict[str, float] = {}
        self.planned_moves: dict[int, PlannedMove] = {}
        self.parked: set[str] = set()
        self.wanting_actor: set[str] = set()
        """Nodes on which rooms wait for a new shard to go to."""
        self.head_away = False
        """Ray does not answer."""
        self.term: int | None = None
        self._made_at, self._older_gateway_at = self.now(), NEVER

    def note_gateway(self, beat: GatewayHeartbeat) -> None:
        if MOVING_ROOMS not in beat["supports"]:
            self._older_gateway_at = self.now()

    def has_older_release(self) -> bool:
        """Whether some live actor or gateway could not follow a room to another shard."""
        return self.now() - self._older_gateway_at < _GATEWAY_LIVE_S or MOVING_ROOMS not in (self.supports() or ())

    def can_move_rooms(self) -> bool:
        return self.now() - self._made_at > _GATEWAYS_HEARD_S and not self.has_older_release()

    def shard(self, shard_id: int) -> ShardRecord:
        if shard_id not in self.shards:
            self.shards[shard_id] = ShardRecord(shard_id, self.now(), used_at=self.now())
        return self.shards[shard_id]

    def learn_owner(self, shard: ShardRecord, epoch: int, actor_id: str | None) -> None:
        """Epochs only rise, so news of an owner may come late, twice and from anywhere."""
        if epoch > shard.epoch:
            shard.epoch, shard.owner_id = epoch, actor_id
            shard.known_at, shard.claimed_at, shard.stalled = self.now(), NEVER, None
            shard.gives.reset()

    def note_served(
        self, shard: ShardRecord, actor: ActorRecord, rooms: int, stalled: str | None = None, *, loading: bool
    ) -> None:
        actor.claims = shard.id
        shard.node, shard.rooms, shard.stalled, shard.claimed_at = actor.node, rooms, stalled, self.now()
        shard.lost, shard.is_loading = None, loading
        if not loading:
            shard.takes.reset()
        if stalled is None:
            shard.served_at = self.now()
        if rooms:
            shard.used_at = self.now()

    def owner(self, shard: ShardRecord) -> ActorRecord | None:
        return self.actors.get(shard.owner_id or "")

    def is_served(self, shard: ShardRecord) -> bool:
        return shard.owner_id in self.actors and self.now() - shard.claimed_at <= FRESH_S and shard.stalled is None

    def is_fresh(self, actor: ActorRecord) -> bool:
        return not actor.gone.done() and self.now() - actor.heard_at <= FRESH_S

    def is_doubted(self, node_id: str | None) -> bool:
        return node_id not in self.nodes or self.now() > self.nodes[node_id].heartbeat_due_at

    def is_silent(self, node_id: str) -> bool:
        """Doubted, although it should have been heard."""
        return self.is_doubted(node_id) and self.now() > self.nodes[node_id].excused_until

    def is_shunned(self, node_id: str | None) -> bool:
        return node_id in self.nodes and self.now() < self.nodes[node_id].shunned_until

    def orphans(self) -> list[ShardRecord]:
        """Shards whose rooms wait for an actor, the fullest first."""
        waiting = [
            shard
            for shard in self.shards.values()
            if shard.rooms and not shard.work and not self.owner(shard) and shard.takes.allows(self.now())
        ]
        return sorted(waiting, key=lambda shard: -shard.rooms)

    def idle_actors(self) -> list[ActorRecord]:
        """Warm or starting."""
        owners = {shard.owner_id for shard in self.shards.values()}
        return [
            actor
            for actor in self.actors.values()
            if actor.claims is None and actor.job is None and actor.id not in owners
        ]

    def warm_actors(self) -> list[ActorRecord]:
        return [actor for actor in self.idle_actors() if self.is_fresh(actor)]

    def spare_on(self, node_id: str) -> ActorRecord | None:
        """A warm actor that the node can give up and still have its standby."""
        warm = [actor for actor in self.warm_actors() if actor.node == node_id]
        return warm[0] if len(warm) > 1 else None

    def supports(self, node_id: str | None = None) -> frozenset[str] | None:
        """The capabilities that every actor has, or every actor on one node. None if none has been heard."""
        heard = {actor.supports for actor in self.actors.values() if actor.supports and node_id in (None, actor.node)}
        return frozenset.intersection(*heard) if heard else None

    def unfit_nodes(self, shard: ShardRecord) -> frozenset[str]:
        """The nodes that would set aside a room which the shard's owner serves."""
        owner = self.owner(shard)
        needs = shard.needs if owner is None else shard.needs & owner.supports
        lacking = (actor for actor in self.actors.values() if actor.supports and not needs <= actor.supports)
        return frozenset(actor.node for actor in lacking if actor.node is not None)

    def retry_everything(self) -> None:
        for shard in self.shards.values():
            shard.takes.reset()
            shard.moves.reset()
            shard.gives.reset()
        for record in self.nodes.values():
            record.starts.reset()

    def limit(self, node: Node) -> int:
        settings = self.settings
        return settings.actors_per_node or default_actor_limit(node.cores, node.memory_bytes, settings.rooms_per_actor)

    def sites(self) -> list[NodeCapacity]:
        everyone = Counter(actor.node for actor in self.actors.values())
        idle = Counter(actor.node for actor in self.idle_actors())
        empty = Counter(shard.node for shard in self.shards.values() if self.is_empty(shard))
        arriving = Counter(
            planned.to_node for shard_id, planned in self.planned_moves.items() if not self.shards[shard_id].work
        )
        arriving.update(self.wanting_actor)
        # Stranded nodes do all the work until a new head's first actor is heard.
        joined = {node_id for node_id, record in self.nodes.items() if not record.stranded}
        has_ray = not self.head_away and any(a.node in joined and self.is_fresh(a) for a in self.actors.values())
        return [
            NodeCapacity(
                id=node_id,
                cores=max(record.node.cores, 0.1),
                limit=self.limit(record.node),
                shards=everyone[node_id] - idle[node_id] + arriving[node_id],
                empty_shards=empty[node_id],
                idle=idle[node_id] - arriving[node_id],
                draining=node_id in self.draining,
                doubted=self.is_doubted(node_id) or self.is_shunned(node_id) or (record.stranded and has_ray),
                parked=node_id in self.parked,
                is_head=record.node.is_head,
            )
            for node_id, record in self.nodes.items()
        ]

    def loads(self, rest_s: float) -> list[ShardLoad]:
        """A shard that is to move counts where it is going. One that moved within `rest_s` is not movable."""
        loads = []
        for shard in self.shards.values():
            planned, owner = self.planned_moves.get(shard.id), self.owner(shard)
            if owner is not None and shard.node is not None:
                rested = self.now() - shard.moved_at > rest_s
                movable = (
                    rested and not shard.moves.exhausted and not planned and not shard.work and self.is_served(shard)
                )
                node, unfit = planned.to_node if planned else shard.node, self.unfit_nodes(shard)
                divisible = not shard.gives.exhausted
                loads.append(ShardLoad(shard.id, node, shard.rooms, owner.cores_used, movable, unfit, divisible))
        return loads

    def regrouping_loads(self, rest_s: float = 0) -> list[ShardLoad]:
        """Nor is a shard movable that has just failed to give rooms, or changed its owner or rooms within `rest_s`."""

        def must_rest(shard: ShardRecord) -> bool:
            has_changed = self.now() - max(shard.known_at, shard.regrouped_at) < rest_s
            return has_changed or self.now() < shard.gives.not_before

        return [replace(load, movable=False) if must_rest(self.shards[load.id]) else load for load in self.loads(0)]

    def is_empty(self, shard: ShardRecord) -> bool:
        return not shard.rooms and not shard.creating and not shard.work and shard.owner_id in self.actors

    def forget_shard(self, shard: ShardRecord) -> None:
        self.shards.pop(shard.id, None)
        self.planned_moves.pop(shard.id, None)
