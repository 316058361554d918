"""The faults of a run. Each seed gets its own mix, and they overlap."""

import asyncio
from functools import partial

from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.supervisors import Drain, MoveShard, Rebalance, Undrain
from cluster.messages.transfers import GiveRooms
from cluster.store.operators.draining import draining_since
from tests.simulation.nodes import SUPERVISORS
from tests.simulation.world import GATEWAYS, JUMP_S, Part


class Storm:
    def __init__(self, world, clients):
        self._world, self._clients, self._rng, self._trace = world, clients, world.rng, world.trace
        self._repairs = {}
        operator = Part(world, "operator")
        self._operator = operator.run(Mailbox, operator.wiring)

    async def rage(self, duration_s):
        world, rng = self._world, self._rng
        weights = {fault: weight * rng.choice((0, 1, 1, 3)) + 0.01 for fault, weight in _FAULTS.items()}
        weights[Storm.step_clock] += 5 * world.clocks_jump
        world.network.fault_rate = rng.choice((0, 0.005, 0.02, 0.08))
        world.server.fault_rate = rng.choice((0, 0.002, 0.01))
        world.server.slowness = rng.choice((1, 4, 15))
        # An owner that is given up on and lives is what fencing is for.
        world.fleet.slowest_kill_s = rng.choice((0.2, 8))
        world.server.on_write = partial(self._ambush, rng.choice((0, 0.05, 0.2)))
        pause_s, ends_at = rng.choice((0.4, 0.8, 1.5)), world.loop.time() + duration_s
        while (left_s := ends_at - world.loop.time()) > 1e-6:
            await asyncio.sleep(min(rng.expovariate(1 / pause_s), left_s))
            if world.parts:
                rng.choices(list(weights), list(weights.values()))[0](self)

    def heal(self):
        world = self._world
        world.network.fault_rate = world.server.fault_rate = 0
        world.server.on_write = lambda process, write: None
        for key in list(self._repairs):
            self._repair(key)
        self._trace.note("* healed")
        self._undrain_all()

    def _undrain_all(self):
        """The storm may have lost an undrain, or delayed its drain."""
        with self._world.server.transaction() as db:
            draining = draining_since(db)
        for node in self._world.fleet.node_ids:
            if node in draining:
                self._ask(Undrain(node))
        self._world.loop.outside(2, self._undrain_all)

    def crash(self, part=None):
        part = part or self._any_part()
        self._trace.count(f"crashes of {_role(part)}", part)
        for each in self._process_of(part):
            each.crash()

    def freeze(self, part=None):
        part = part or self._any_part()
        self._freeze(f"freezes of {_role(part)}", self._process_of(part))

    def disconnect(self):
        part = self._any_part()
        part.bus.disconnect()
        self._for_a_while("bus disconnects", part, part.bus.reconnect)

    def restart_bus(self):
        for part in self._world.parts.values():
            part.bus.disconnect()
        buses = [part.bus for part in self._world.parts.values()]
        self._for_a_while("bus restarts", "", lambda: [bus.reconnect() for bus in buses])

    def partition(self):
        """Either way or both, and nobody is told."""
        rng, cuts = self._rng, self._world.network.cuts
        side = [self._any_part() for _ in range(rng.randint(1, 3))]
        ways = rng.choice(({(True, False)}, {(False, True)}, {(True, False), (False, True)}))
        cuts.append(cut := lambda sender, receiver: (sender in side, receiver in side) in ways)
        self._for_a_while("partitions", side, partial(cuts.remove, cut))

    def isolate_node(self):
        """Its actors live on and reach the store, but the supervisor can neither hear nor kill them."""
        fleet, cuts = self._world.fleet, self._world.network.cuts
        if (node := self._any_node()) is None:
            return
        fleet.unreachable.add(node)
        cuts.append(cut := lambda one, other: {one.node or one.name, other.node or other.name} == {node, "shards"})
        self._for_a_while("nodes isolated", node, lambda: (cuts.remove(cut), fleet.unreachable.discard(node)), (2, 6))

    def split_brain(self):
        """A shard's node and one gateway play on by themselves, while the rest give the shard a new owner."""
        fleet, cuts = self._world.fleet, self._world.network.cuts
        if not (owners := self._owners()):
            return
        node = self._rng.choice(owners).node
        side = (node, self._rng.choice(GATEWAYS))
        fleet.unreachable.add(node)
        cuts.append(cut := lambda one, other: (one.machine in side) != (other.machine in side))
        self._for_a_while("split brains", side, lambda: (cuts.remove(cut), fleet.unreachable.discard(node)), (3, 5))

    def lose_node(self):
        fleet = self._world.fleet
        if (node := self._any_node()) is None:
            return
        if node == fleet.head:
            self.kill_head()
            return
        fleet.lose_node(node, noticed=not fleet.head_away and self._rng.random() < 0.3)
        self._for_a_while("nodes lost", node, lambda: (fleet.lose_node(node, noticed=True), fleet.join()))

    def kill_head(self):
        fleet = self._world.fleet
        if not fleet.head_away:
            fleet.head_away = True
            fleet.lose_node(fleet.head)
            self._for_a_while("heads killed", fleet.head, fleet.start_new_head, (1, 9))

    def hang_head(self):
        fleet = self._world.fleet
        if not fleet.head_away:
            fleet.head_away = True
            self._freeze("heads hung", fleet.parts_on(fleet.head), (1, 7), partial(setattr, fleet, "head_away", False))

    def rebalance(self):
        self._ask(Rebalance())

    def drain_node(self):
        if (node := self._any_node()) is not None:
            self._ask(Drain(node))
            self._for_a_while("drains asked for", node, partial(self._ask, Undrain(node)))

    def move_shard(self):
        if owners := self._owners():
            self._ask(MoveShard(self._rng.choice(owners).program._shard.id))

    def give_rooms(self):
        """At any moment and between any two shards, which is more than the supervisor would ask for."""
        shards = [part.program._shard for part in self._world.actors if part.program._shard is not None]
        if len(shards) > 1 and (givers := [shard for shard in shards if shard.rooms]):
            giver = self._rng.choice(givers)
            taker = self._rng.choice([shard for shard in shards if shard is not giver])
            message = GiveRooms(taker.id, self._rng.randrange(giver.rooms), giver.epoch)
            self._trace.count("rooms asked to move", f"from {giver.id}: {message}")
            self._operator.send(subjects.shard(giver.id), message)

    def terminate_actor(self):
        """What SIGTERM does."""
        if owners := self._owners():
            part = self._rng.choice(owners)
            self._trace.count("actors terminated", part)
            part.spawn(part.program.release())

    def stop_store(self):
        self._raise_for_a_while("store outages", self._world.server, "outages")

    def stall_store(self):
        self._raise_for_a_while("store stalls", self._world.server, "stalls")

    def cut_store(self):
        self._raise_for_a_while("store links cut", self._any_part().store, "cuts")

    def step_clock(self):
        part, rng = self._any_part(), self._rng
        if self._world.clocks_jump:
            machines, to_s = (
                rng.choice((None, [part.machine])),
                JUMP_S * rng.choice((-1000, -1, 0, 1, 1000)),
            )
            self._world.jump_clocks(machines, to_s)
            self._trace.count("clock jumps", f"{machines} to {to_s}")
        else:
            part.set_skew(rng.uniform(-3, 3))
            self._trace.count("clock steps", part)

    def silence_socket(self):
        if (client := self._rng.choice(self._clients)).socket is not None:
            self._trace.count("sockets gone silent", client.name)
            client.socket.go_silent()

    def drop_sockets(self):
        away_s = self._rng.choice((0, 0, 2, 6))
        for client in self._rng.sample(self._clients, self._rng.randint(1, len(self._clients) // 2)):
            self._trace.count("sockets dropped", client.name)
            client.go_away(away_s)

    def desert_room(self):
        """All its people leave for long enough to end it."""
        if state := self._rng.choice(self._clients).player.state:
            self._trace.count("rooms deserted", state["room"])
            for client in self._clients:
                if client.name in [seat and seat["player"] for seat in state["seats"]]:
                    client.go_away(5)

    def _ambush(self, chance, process, write):
        """Strikes at the commits that matter most, after which the process never hears the outcome, or only late."""
        changes = write.args[-1] if write.name == "commit" else None
        weighty = changes is None or changes.admissions or changes.seat_exits or changes.hands
        aimed_at = changes or write.name in ("hand_over", "collect")
        if process.running and self._rng.random() < (chance if weighty else chance / 50) / (1 if aimed_at else 5):
            self._trace.count("ambushes", write.name)
            self._rng.choice((self.crash, self.crash, self.freeze))(process)

    def _freeze(self, name, parts, span_s=None, afterwards=lambda: None):
        for part in parts:
            part.freeze()
        self._for_a_while(name, parts, lambda: ([part.thaw() for part in parts], afterwards()), span_s)

    def _process_of(self, part):
        return self._world.fleet.sharing_process(part.name) if part.node else [part]

    def _ask(self, message):
        self._trace.note(f"* the operator asks {message}")
        self._operator.send(subjects.SHARD_SUPERVISOR, message)

    def _owners(self):
        return [part for part in self._world.actors if part.program._shard is not None and part.program._shard.rooms]

    def _any_part(self):
        world = self._world
        named = [[world.parts[name] for name in names if name in world.parts] for names in (SUPERVISORS, GATEWAYS)]
        standbys = [part for name, part in world.parts.items() if name.startswith("standby")]
        groups = [self._owners(), self._owners(), world.actors, *named, standbys]
        return self._rng.choice(self._rng.choice([group for group in groups if group] or [[*world.parts.values()]]))

    def _any_node(self):
        nodes = self._world.fleet.node_ids
        return self._rng.choice(nodes) if nodes else None

    def _raise_for_a_while(self, name, target, counter):
        setattr(target, counter, getattr(target, counter) + 1)
        who = getattr(target, "process", "")
        self._for_a_while(name, who, lambda: setattr(target, counter, getattr(target, counter) - 1))

    def _for_a_while(self, name, detail, repair, span_s=None):
        duration_s = self._rng.uniform(*span_s or self._rng.choice(((0, 0.5), (0, 2), (2, 5))))
        self._trace.count(name, f"{detail} for {duration_s:.3f} s")
        self._repairs[key := object()] = repair
        self._world.loop.outside(duration_s, self._repair, key)

    def _repair(self, key):
        if repair := self._repairs.pop(key, None):
            repair()


def _role(part):
    if part.name in SUPERVISORS:
        return f"the {part.name} supervisor"
    return "actors" if part.node else "gateways" if part.name in GATEWAYS else "standbys"


_FAULTS = {
    Storm.crash: 5,
    Storm.freeze: 4,
    Storm.disconnect: 1.5,
    Storm.restart_bus: 0.5,
    Storm.partition: 2,
    Storm.isolate_node: 1,
    Storm.split_brain: 2.5,
    Storm.lose_node: 1,
    Storm.kill_head: 0.7,
    Storm.hang_head: 0.7,
    Storm.rebalance: 1.5,
    Storm.drain_node: 1.5,
    Storm.move_shard: 2,
    Storm.give_rooms: 4,
    Storm.terminate_actor: 0.7,
    Storm.stop_store: 0.5,
    Storm.stall_store: 0.7,
    Storm.cut_store: 1,
    Storm.step_clock: 0.7,
    Storm.silence_socket: 1.5,
    Storm.drop_sockets: 1.5,
    Storm.desert_room: 0.7,
}
