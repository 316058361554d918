"""Who is alive: heartbeats, the fleet's word, and the end of actors that are given up on."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import exp

from actors.fleet import Fleet, FleetError, guest_id, is_guest, process_of
from actors.supervisors.shards.listing import FLEET_TIMEOUT_S
from actors.supervisors.shards.state import FRESH_S, NEVER, START_TIMEOUT_S, ActorRecord, ClusterState
from cluster.bus import subjects
from cluster.bus.listening import ListeningSpan
from cluster.bus.mailbox import Mailbox
from cluster.messages.actor import Release
from cluster.messages.heartbeats import ActorHeartbeat, ShardStatus
from cluster.messages.supervisors import Echo
from cluster.runtime.tasks import Tasks
from cluster.store.operators.timeline import ActorEnd
from cluster.store.rooms.shards import list_shards
from cluster.wiring import Wiring

log = logging.getLogger(__name__)

_START_RETRY_S = 1
_STOP_ATTEMPTS = 5
_REMEMBER_ENDED_S = 600
_LOAD_MEMORY_S = 10


class FailureDetector:
    def __init__(self, wiring: Wiring, fleet: Fleet, cluster: ClusterState, mailbox: Mailbox, tasks: Tasks) -> None:
        self._wiring, self._fleet, self._cluster, self._mailbox, self._tasks = wiring, fleet, cluster, mailbox, tasks
        self._dead_after_s = wiring.settings.dead_after_s
        self._echo_subject = subjects.replies(wiring.random_hex(16))
        self._listening = self._new_span()
        self._ended_at: dict[str, float] = {}
        self._stopping: dict[str, asyncio.Event] = {}
        self._fleet_counted = False
        self._settled = self._stopped = False
        self.store_read = False

    def start(self, on_heartbeat: Callable[[ActorHeartbeat], None]) -> None:
        self._mailbox.listen(subjects.ACTOR_HEARTBEATS, ActorHeartbeat, self._take_heartbeat, on_heartbeat)
        self._mailbox.listen(self._echo_subject, Echo, self._take_echo)
        self._wiring.bus.on_reconnect(self._listen_afresh)

    def inherit(self, heard: Iterable[tuple[float, ActorHeartbeat]], listening: ListeningSpan) -> None:
        """Each actor's last heartbeat from while this process stood by, so that silence counts from then."""
        self._listening = listening
        for at, beat in heard:
            self._take_heartbeat(beat, at)
            if (actor := self._cluster.actors.get(beat["id"])) is not None:
                actor.known_at = at
                if (shard := self._cluster.shards.get(actor.claims or 0)) is not None and shard.owner_id == actor.id:
                    shard.claimed_at, shard.served_at = at, min(shard.served_at, at)

    def stop(self) -> None:
        """The fleet goes on reporting deaths."""
        self._stopped = True

    @property
    def hears(self) -> bool:
        return self._listening.silent_s <= FRESH_S

    @property
    def settled(self) -> bool:
        """Whether the actors of an earlier supervisor have had their chance to be heard."""
        if not self._settled and self.store_read:
            all_heard = self._fleet_counted and all(actor.heard_at > NEVER for actor in self._cluster.actors.values())
            self._settled = all_heard or self._listening.unbroken_s > FRESH_S
        return self._settled

    def send_echo(self) -> None:
        self._mailbox.publish(self._echo_subject, Echo(self._cluster.now()))

    async def read_store(self) -> None:
        cluster, began_at = self._cluster, self._cluster.now()
        known = list(cluster.shards.values())
        served = [shard.id for shard in known if shard.served_at > NEVER]
        stored = {row.id: row for row in await self._wiring.store.read(list_shards, served)}
        # Neither a shard that was dropped during the read, nor one added during it, is judged by it.
        dropped = {shard.id for shard in known} - cluster.shards.keys()
        for row in stored.values():
            if row.id in dropped:
                continue
            shard = cluster.shard(row.id)
            cluster.learn_owner(shard, row.epoch, row.actor_id)
            if shard.served_at == NEVER and shard.claimed_at < began_at:
                shard.rooms = max(shard.rooms, row.rooms)
            if shard.owner_id is not None:
                self._meet(shard.owner_id)
        for shard in known:
            if shard.id not in stored:
                cluster.forget_shard(shard)
                if owner := cluster.owner(shard):
                    self.end(owner, "stray")
        self.store_read = True
        cluster.changed()

    async def count_fleet(self) -> None:
        """Finds the actors that never speak."""
        with suppress(FleetError, TimeoutError):
            async with asyncio.timeout(FLEET_TIMEOUT_S):
                actor_ids = await self._fleet.actors()
            for actor_id in actor_ids:
                if self._meet(actor_id) is None:
                    self._stop(actor_id)
            self._fleet_counted = True
            self._cluster.changed()
        oldest = self._cluster.now() - _REMEMBER_ENDED_S
        self._ended_at = {actor_id: at for actor_id, at in self._ended_at.items() if at > oldest}

    def launch(self, node_id: str) -> None:
        """Where Ray cannot start a process, the new actor is a guest in one that runs."""
        if self._is_in_ray(node_id):
            actor_id = f"actor-{self._wiring.random_hex(12)}"
        elif (host := self._host_on(node_id)) is not None:
            actor_id = guest_id(host.id, self._wiring.random_hex(6))
        else:
            return
        actor = self._cluster.actors[actor_id] = ActorRecord(actor_id, node_id, self._cluster.now())
        self._tasks.spawn(self._launch(actor, node_id))

    def abandon_starts(self) -> None:
        """Those that wait for Ray on a node that it cannot reach, where they would keep guests from starting."""
        cluster = self._cluster
        for actor in list(cluster.actors.values()):
            if actor.heard_at > NEVER or is_guest(actor.id) or actor.node not in cluster.nodes:
                continue
            if not self._is_in_ray(actor.node) and self._host_on(actor.node) is not None:
                self.end(actor, "start_failed")
                cluster.nodes[actor.node].start_after = NEVER

    def end(self, actor: ActorRecord, cause: ActorEnd, *, since: float | None = None) -> None:
        """Stop counting on an actor, for good, and kill it."""
        cluster = self._cluster
        if self._stopped or cluster.actors.pop(actor.id, None) is None:
            return
        self._ended_at[actor.id] = cluster.now()
        actor.gone.set_result(cause)
        for shard in cluster.shards.values():
            if shard.owner_id == actor.id and shard.lost is None:
                shard.lost = (cause, cluster.now() if since is None else since)
                if shard.is_loading:
                    shard.takes.failed(cluster.now())
                    shard.is_loading = False
        if actor.heard_at == NEVER and actor.node in cluster.nodes:
            cluster.nodes[actor.node].start_after = cluster.now() + _START_RETRY_S
            if cause == "actor_died":
                cluster.nodes[actor.node].starts.failed(cluster.now())
        if cause != "actor_died":
            log.info("Ending %s on node %s: %s", actor.id, actor.node, cause)
            self._stop(actor.id, actor.node)
        cluster.changed()

    async def wait_until_stopped(self, actor_id: str | None, most_s: float) -> None:
        if not self._cluster.head_away and (stopped := self._stopping.get(actor_id or "")):
            with suppress(TimeoutError):
                async with asyncio.timeout(most_s):
                    await stopped.wait()

    def _is_in_ray(self, node_id: str | None) -> bool:
        record = self._cluster.nodes.get(node_id or "")
        return not self._cluster.head_away and not (record is not None and record.stranded)

    def _host_on(self, node_id: str) -> ActorRecord | None:
        """An actor in the process that has the fewest actors, and of those the fewest rooms."""
        cluster = self._cluster
        residents = Counter(map(process_of, cluster.actors))
        rooms: Counter[str] = Counter()
        for shard in cluster.shards.values():
            rooms[process_of(shard.owner_id or "")] += shard.rooms
        hosts = [actor for actor in cluster.actors.values() if actor.node == node_id and cluster.is_fresh(actor)]
        return min(hosts, key=lambda host: (residents[process_of(host.id)], rooms[process_of(host.id)]), default=None)

    def _meet(self, actor_id: str) -> ActorRecord | None:
        """None for an actor that was ended."""
        actors = self._cluster.actors
        if actor_id not in actors and actor_id not in self._ended_at:
            actors[actor_id] = ActorRecord(actor_id, None, self._cluster.now())
            self._await_death(actors[actor_id])
        return actors.get(actor_id)

    def _await_death(self, actor: ActorRecord) -> None:
        self._fleet.watch(actor.id, lambda: self.end(actor, "actor_died"))

    async def _launch(self, actor: ActorRecord, node_id: str) -> None:
        try:
            async with asyncio.timeout(START_TIMEOUT_S):
                await (self._fleet.start_guest if is_guest(actor.id) else self._fleet.start_actor)(actor.id, node_id)
        except (FleetError, TimeoutError) as error:
            if actor.heard_at == NEVER and not actor.gone.done():
                log.warning("Could not start an actor on node %s: %r", node_id, error)
                self.end(actor, "start_failed")
                return
        self._await_death(actor)

    def _stop(self, actor_id: str, node_id: str | None = None) -> None:
        self._ended_at[actor_id] = self._cluster.now()
        shares_process = process_of(actor_id) in map(process_of, self._cluster.actors)
        if shares_process or not self._is_in_ray(node_id):
            # It cannot be killed, so it is asked to go. Should it be frozen, it is asked again when it is heard.
            self._mailbox.send(subjects.actor(actor_id), Release())
        if not shares_process and actor_id not in self._stopping:
            self._stopping[actor_id] = asyncio.Event()
            self._tasks.spawn(self._keep_stopping(actor_id))

    async def _keep_stopping(self, actor_id: str) -> None:
        """One that outlasts this is stopped again when it is next heard or listed."""
        try:
            for _ in range(_STOP_ATTEMPTS):
                with suppress(FleetError, TimeoutError):
                    async with asyncio.timeout(FLEET_TIMEOUT_S):
                        return await self._fleet.stop_actor(actor_id)
                await asyncio.sleep(0.5)
        finally:
            self._stopping.pop(actor_id).set()

    def _take_heartbeat(self, beat: ActorHeartbeat, at: float | None = None) -> None:
        cluster, now = self._cluster, self._cluster.now() if at is None else at
        actor = self._meet(beat["id"])
        if actor is None:
            self._stop(beat["id"], beat["node"])
            return
        if not cluster.is_fresh(actor):
            cluster.changed()
        if record := cluster.nodes.get(beat["node"]):
            record.heartbeat_due_at = now + FRESH_S
            if beat["node"] not in cluster.draining:
                record.excused_until = NEVER
            if actor.heard_at == NEVER:
                record.starts.reset()
        actor.node, actor.pid, actor.supports, actor.heard_at = beat["node"], beat["pid"], beat["supports"], now
        if beat["shard"] is not None:
            clock = beat.get("now")
            self._take_claim(actor, beat["shard"], None if clock is None else clock + cluster.now() - now)
            _measure_load(actor, beat["cpu_s"], now)

    def _take_claim(self, actor: ActorRecord, claim: ShardStatus, clock: float | None) -> None:
        cluster = self._cluster
        shard = cluster.shard(claim["id"])
        cluster.learn_owner(shard, claim["epoch"], actor.id)
        if shard.owner_id == actor.id:
            if not cluster.is_served(shard) and claim["stalled"] is None:
                cluster.changed()
            cluster.note_served(shard, actor, claim["rooms"], claim["stalled"], loading=claim.get("loading", False))
            shard.needs = claim["needs"]
            shard.clock_offset = None if clock is None else clock - self._wiring.steady_clock()
        else:
            self.end(actor, "stray")

    def _new_span(self) -> ListeningSpan:
        return ListeningSpan(max(self._dead_after_s / 2, 0.75))

    def _listen_afresh(self) -> None:
        self._listening = self._new_span()

    def _take_echo(self, echo: Echo) -> None:
        """Silence is judged only here, and only up to when the echo left: what was said before then has arrived."""
        if not self.hears:
            self._cluster.changed()
        self._listening.heard()
        until = echo.sent_at
        listening_since = self._cluster.now() - self._listening.unbroken_s
        owned = {shard.owner_id: shard for shard in self._cluster.shards.values()}
        # One actor's heavy work silences all those in its process.
        busy = sorted(self._cluster.actors.values(), key=lambda actor: actor.timeout_factor)
        factors = {process_of(actor.id): actor.timeout_factor for actor in busy}
        for actor in list(self._cluster.actors.values()):
            shard = owned.get(actor.id)
            timeout_s = self._dead_after_s * factors[process_of(actor.id)]
            if actor.heard_at == NEVER and shard is None:
                timeout_s = START_TIMEOUT_S
            last_sign_at = max(actor.heard_at, actor.known_at)
            if until - max(last_sign_at, listening_since) > timeout_s:
                cause: ActorEnd = "node_lost" if self._is_node_silent(actor) else "actor_silent"
                self.end(actor, cause, since=last_sign_at)
            elif shard is not None and not shard.work:
                # It speaks, but not of its shard: the supervisor before us left a handover half done.
                if until - max(shard.claimed_at, shard.known_at, listening_since) > 2 * timeout_s:
                    self.end(actor, "shard_unserved", since=max(shard.claimed_at, shard.known_at))
            elif shard is None and actor.claims is not None and actor.job is None:
                self.end(actor, "stray")

    def _is_node_silent(self, actor: ActorRecord) -> bool:
        return actor.node is not None and self._cluster.is_doubted(actor.node)


def _measure_load(actor: ActorRecord, cpu_s: float, now: float) -> None:
    sampled_at, sampled_cpu_s = actor.cpu_sample or (NEVER, cpu_s)
    # Heartbeats may come bunched up or out of order.
    if now - sampled_at >= 1 and cpu_s >= sampled_cpu_s:
        if actor.cpu_sample is not None:
            cores_used = (cpu_s - sampled_cpu_s) / (now - sampled_at)
            actor.cores_used += (cores_used - actor.cores_used) * (1 - exp((sampled_at - now) / _LOAD_MEMORY_S))
        actor.cpu_sample = (now, cpu_s)
