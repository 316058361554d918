"""What each thing that a player does costs in round trips, as counted by a relay in front of PostgreSQL."""

from collections import defaultdict
from contextlib import asynccontextmanager, closing
from dataclasses import replace

import pytest

from cluster.store.db.database import Database
from cluster.store.rooms import journal, shards, transfers
from deploy.client import Client
from deploy.drills.fixtures.far_postgres import FarPostgres
from tests.clubs.rig import found
from tests.rooms.rig import Cluster
from tests.support.databases import migrated
from tests.support.playing import choose, first_of, wants_ready

COUNTS = {"hello": 1, "hello in a room": 2, "create": 5, "join": 5, "quick seat": 6}
COUNTS |= {"move": 1, "hand's end": 1, "match's end": 1}
"""Each until the player's socket has shown the result."""
MOST_TRIES = 20


class Counted(Cluster):
    """Gateways and room actors go through the relay. No player waits for a supervisor's own rounds."""

    far = None

    def wiring(self, name):
        wiring = super().wiring(name)
        return wiring if name.startswith(("shards", "votes", "presence")) else replace(wiring, store=self.far)


@pytest.fixture
async def relay(postgres_url):
    migrated(postgres_url).close()
    async with FarPostgres(postgres_url) as relay:
        yield relay


@pytest.fixture
def far(relay):
    with closing(Database(relay.url)) as store:
        yield store


async def test_each_thing_that_a_player_waits_for_takes_few_round_trips(tmp_path, postgres_url, relay, far):
    samples = defaultdict(list)

    @asynccontextmanager
    async def counting(name):
        before = relay.round_trips
        yield
        samples[name() if callable(name) else name].append(relay.round_trips - before)

    async def play_a_match():
        clients = [await Client.sign_up(cluster.url, "小李") for _ in range(3)]
        for client in clients:
            async with counting("hello"):
                await cluster.keep(client)
        async with counting("create"):
            code = await clients[0].create_room("laomazi", hands=2, pay="split")
        for client in clients[1:]:
            async with counting("join"):
                await client.join(code)
        await clients[2].close()
        await clients[0].until(lambda state: not state["seats"][2]["online"])
        async with counting("hello in a room"):
            clients[2] = await cluster.keep(Client(cluster.url, clients[2].token))
            await clients[2].until(lambda _: True)
        names = {"playing": "move", "between": "hand's end", "closed": "match's end"}
        while client := await first_of(clients, lambda state: state["legal"] or wants_ready(state)):
            if client.state["legal"]:
                async with counting(lambda client=client: names[client.state["phase"]]):
                    await client.move(choose(client.state, stalling=False))
            else:
                await client.ready()
        member = await club.admit(await cluster.player())
        async with counting("quick seat"):
            await club.sit(member)

    cluster = Counted(tmp_path, database=postgres_url, actors_per_node=1, gateway_drain_s=0)
    cluster.far = far
    async with cluster:
        club = await found(cluster, members=0, cards=3 * MOST_TRIES)
        # Timers and new connections add round trips now and then, but never take one away.
        for _ in range(MOST_TRIES):
            await play_a_match()
            least = {name: min(counts) for name, counts in samples.items()}
            if all(least[name] <= COUNTS[name] for name in COUNTS):
                break
    assert least == COUNTS


async def test_each_step_that_a_pause_waits_for_takes_one_round_trip(relay, far):
    giver, taker = await far.write(shards.add_shard), await far.write(shards.add_shard)
    before = relay.round_trips
    steps = [
        (far.write, shards.take_shard, giver, 0, "actor"),
        (far.read, journal.read_shard, giver),
        (far.read, shards.check_epoch, giver, 1),
        (far.write, transfers.hand_over, giver, 1, taker, ["room"]),
        (far.read, transfers.has_arrivals, taker),
        (far.write, transfers.collect, taker, 0),
    ]
    for lane, *work in steps:
        await lane(*work)
    assert relay.round_trips - before == len(steps)
