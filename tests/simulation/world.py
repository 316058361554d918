"""The cluster: its real classes, each in a process of its own, on two or three nodes and two gateways."""

import asyncio
from collections import defaultdict
from random import Random

from cluster.settings import Settings
from cluster.wiring import Wiring
from gateway.core import Gateway
from tests.simulation.bus import Bus, Network
from tests.simulation.nodes import Fleet
from tests.simulation.processes import Process
from tests.simulation.store import Server, Store

GATEWAYS = ("gateway-a", "gateway-b")

JUMP_S = 3700
"""Clocks jump by multiples of this, so the true time can be read from any stored one."""

_FIRST_INSTANT = 1_800_000_000
# Short enough for each to run out within a run.
_CLOCKS = {
    "lobby_grace_s": 1.5,
    "lobby_expiry_s": 6,
    "vote_timeout_s": 2.5,
    "vote_limit_s": 6,
    "vote_retry_s": 1,
    "stall_s": 1,
    "rematch_keep_s": 1.5,
    "abandon_s": 3,
    "claim_clock_s": 0.3,
    "bot_pause_s": 0.05,
    "outage_s": 2,
}


class Part(Process):
    """A process of the cluster. `program` is the real class that it runs. Only a room actor has a `node`."""

    def __init__(self, world, name, node=None, machine=None):
        super().__init__(name, node)
        self.machine = node or machine or name
        self.bus, self.store = Bus(world.network, self), Store(world.server, self)
        self._world = world
        self.set_skew(world.rng.uniform(-world.most_skew_s, world.most_skew_s))
        self.program = None
        rng = Random(world.rng.getrandbits(64))
        self.wiring = Wiring(world.settings, self.bus, self.store, self._clock, rng, lambda: self.loop.time() / 100)

    def set_skew(self, skew_s):
        self._skew_s, self._world.clock_error_s = skew_s, max(self._world.clock_error_s, abs(skew_s))

    def _clock(self):
        return self._world.now() + self._skew_s + self._world.jumps_s[self.machine]


class World:
    def __init__(self, rng, trace):
        self.rng, self.trace, self.loop = rng, trace, asyncio.get_running_loop()
        actors_per_node, rooms_per_actor = rng.choice(((1, 2000), (1, 2000), (2, 2000), (1, 2), (2, 3), (2, 1)))
        # Built without reading the environment, which must not change a run.
        self.settings = Settings.model_construct(
            actors_per_node=actors_per_node,
            rooms_per_actor=rooms_per_actor,
            admin_token="simulated",
            wrong_codes_per_min=1000,
            # Less than the clocks' longest jump.
            history_days=30,
            **_CLOCKS,
        )
        self.most_skew_s = rng.choice((0.05, 0.05, 1, 3))
        self.clocks_jump = self.most_skew_s < 1 and rng.random() < 0.6
        self.jumps_s = defaultdict(int)
        """By machine."""
        self.clock_error_s = 0
        """The most by which any wall clock has been off."""
        self.network, self.server = Network(rng, trace), Server(rng, trace)
        self.fleet = Fleet(self, rng.choice((2, 2, 3)))
        self.parts = {}
        """The living ones, by name."""

    def now(self):
        """The true time, which the players have."""
        return _FIRST_INSTANT + self.loop.time()

    def jump_clocks(self, machines, to_s):
        """None is every machine, those that join later included."""
        if machines is None:
            self.jumps_s = defaultdict(lambda: to_s)
        self.jumps_s.update(dict.fromkeys(machines or (), to_s))
        self.clock_error_s = max(self.clock_error_s, abs(to_s) + self.most_skew_s)

    @staticmethod
    def true_time(at):
        return (at - _FIRST_INSTANT + JUMP_S / 2) % JUMP_S - JUMP_S / 2

    def start(self):
        self.fleet.start_supervisors()
        for name in GATEWAYS:
            self._start_gateway(name)

    def add_part(self, name, node=None, machine=None):
        part = self.parts[name] = Part(self, name, node, machine)
        part.on_crash.append(lambda: self.parts.pop(name))
        return part

    @property
    def actors(self):
        return [part for part in self.parts.values() if part.node is not None]

    def _start_gateway(self, name):
        part = self.add_part(name)
        part.on_crash.append(lambda: self.loop.outside(self.rng.uniform(0.1, 2), self._start_gateway, name))
        part.program = part.run(Gateway, part.wiring)
        part.run(part.program.start)
