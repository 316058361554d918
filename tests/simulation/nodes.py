"""Ray and the launcher: nodes, the head, the supervisors' processes on them, and rejoining."""

import asyncio

from actors.fleet import FleetError, is_guest
from actors.fleet.local_fleet import LocalFleet
from actors.supervisors.candidate import Candidate
from actors.supervisors.programs import programs
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import SupervisorHeartbeat
from cluster.messages.nodes import REJOIN_EVERY_S, Rejoin
from cluster.runtime.tasks import Tasks
from deploy.launch.node_control import until_drained
from tests.simulation.processes import CURRENT

SUPERVISORS = ("shards", "votes", "presence")

_NODE_DRAIN_S = 8


class Fleet(LocalFleet):
    """Each actor is a process. Starting one, killing one and the word of its death all take time."""

    def __init__(self, world, nodes):
        super().__init__(lambda actor_id: world.parts[actor_id].wiring, nodes)
        self._world = world
        self.slowest_kill_s = 0.2
        self.head = next(iter(self._nodes))
        self._lost = set()

    @property
    def node_ids(self):
        return [node_id for node_id in self._nodes if node_id not in self.unreachable]

    def parts_on(self, node_id):
        return [part for part in self._world.parts.values() if part.machine == node_id]

    def start_supervisors(self):
        for node_id in self._nodes:
            self._start_candidates(node_id)

    def join(self):
        """A new node, once there is a head for it."""
        if self.head_away:
            self._world.loop.outside(0.5, self.join)
        else:
            self._start_candidates(self.add_node())

    def lose_node(self, node_id, *, noticed=False):
        self._lost.add(node_id)
        super().lose_node(node_id, noticed=noticed)
        for part in self.parts_on(node_id):
            part.crash()

    def start_new_head(self):
        survivors = [node_id for node_id in self._nodes if node_id not in self._lost]
        self.head = self.replace_head()
        self._start_candidates(self.head)
        for node_id in survivors:
            part = self._world.add_part(f"{node_id} itself", machine=node_id)
            part.spawn(self._rejoin(part.wiring, node_id))

    async def start_actor(self, actor_id, node_id):
        await asyncio.sleep(self._world.rng.uniform(0.05, 0.4))
        await super().start_actor(actor_id, node_id)

    async def start_guest(self, actor_id, node_id):
        await asyncio.sleep(self._world.rng.uniform(0.01, 0.1))
        if not all(part.running for part in self.sharing_process(actor_id)):
            raise FleetError("its host does not answer")
        await super().start_guest(actor_id, node_id)

    async def stop_actor(self, actor_id):
        await asyncio.sleep(self._world.rng.uniform(0, self.slowest_kill_s))
        await super().stop_actor(actor_id)

    def watch(self, actor_id, on_death):
        watcher = CURRENT.get()

        def tell():
            # Ray knows of processes, and not of the actors in them.
            if not is_guest(actor_id) and not self.in_process_of(actor_id):
                watcher.later(self._world.rng.uniform(0, 0.05), on_death)

        super().watch(actor_id, tell)

    def kill(self, actor_id):
        if part := self._world.parts.get(actor_id):
            part.crash()

    def sharing_process(self, actor_id):
        return [self._world.parts[each] for each in self.in_process_of(actor_id)]

    def _run(self, actor_id, node_id):
        part = self._world.add_part(actor_id, node_id)
        part.on_crash.append(lambda: LocalFleet.kill(self, actor_id))
        part.run(super()._run, actor_id, node_id)
        part.program = self.running[actor_id]

    def _start_candidates(self, node_id):
        if node_id == self.head:
            for name in SUPERVISORS:
                self._start_candidate(name, [name], node_id)
        else:
            self._start_candidate(f"standby on {node_id}", SUPERVISORS, node_id)

    def _start_candidate(self, name, names, node_id):
        world = self._world

        def start_again():
            world.loop.outside(world.rng.uniform(0.1, 2), self._start_candidate, name, names, node_id)

        if node_id in self._lost | self.stranded:
            return
        if self.head_away:
            start_again()
            return
        part = world.add_part(name, machine=node_id)
        part.on_crash.append(start_again)
        own = part.run(programs, self.seen_from(node_id), names)
        part.program = part.run(lambda: Candidate(part.wiring, own, node_id, on_head=node_id == self.head))
        part.run(part.program.start)

    async def _rejoin(self, wiring, node_id):
        mailbox, maps, asking = Mailbox(wiring), asyncio.Queue(), Tasks()

        def hear(beat):
            if beat["map"] is not None and beat["map"]["nodes"]:
                maps.put_nowait(beat["map"])

        mailbox.listen(subjects.SUPERVISOR_HEARTBEATS, SupervisorHeartbeat, hear)
        asking.every(REJOIN_EVERY_S, lambda: mailbox.send(subjects.SHARD_SUPERVISOR, Rejoin(node_id)))
        await until_drained(maps, node_id, _NODE_DRAIN_S)
        self._world.trace.count("nodes that rejoined", node_id)
        self._world.loop.outside(0, self.lose_node, node_id)
        self._world.loop.outside(self._world.rng.uniform(0.5, 2), self.join)
