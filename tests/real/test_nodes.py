"""Two real Ray nodes on PostgreSQL. The tests share one cluster, and each leaves it whole."""

import time
from contextlib import asynccontextmanager, closing, suppress

import psutil
import pytest
from sqlalchemy import select

from cluster.bus import subjects
from cluster.bus.nats_bus import NatsBus
from cluster.messages.envelopes import unpack_commands, unpack_frames
from cluster.settings import Settings
from cluster.store import schema
from cluster.store.db.database import Database
from cluster.store.operators.timeline import recent_events
from deploy.drills.fixtures.nats_cluster import NatsCluster
from deploy.drills.fixtures.temporary_cluster import TemporaryCluster
from tests.support.playing import play, stored_moves, table
from tests.support.real_cluster import eventually, still_running


@pytest.fixture(scope="module")
async def cluster(postgres):
    url = postgres.fresh_database()
    with NatsCluster(1) as nats, closing(Database(url)) as database:
        # On a busy machine a healthy actor can be silent for the default 2 s.
        settings = {"actors_per_node": 1, "dead_after_s": 5, "commands_per_s": 1000, **nats.settings}
        async with TemporaryCluster(nodes=2, database=url, **settings) as running:
            running.database, running.bus = database, await NatsBus.connect(Settings(**nats.settings), "test")
            yield running
            await running.bus.close()


def node_ids(cluster):
    """The head's and the worker's."""
    return [node["id"] for node in cluster.run["nodes"]]


async def serving(cluster, wanted=lambda _: True):
    """The shard that has the room, once it is as wanted."""

    async def found():
        shards = (await cluster.cluster())["shards"]
        return next((each for each in shards if each["rooms"] and each["state"] == "serving" and wanted(each)), None)

    return await eventually(found)


async def is_whole(cluster):
    now = await cluster.cluster()
    warm = {actor["node"] for actor in now["warm"] if psutil.pid_exists(actor["pid"])}
    return set(node_ids(cluster)) <= warm and not any(shard["rooms"] for shard in now["shards"])


@asynccontextmanager
async def hand_on_the_worker(cluster):
    """Afterwards the hand is played out on the same sockets, and its history must be the acknowledged moves."""
    await eventually(lambda: is_whole(cluster))
    head, worker = node_ids(cluster)
    await cluster.admin("POST", f"/admin/nodes/{head}/drain")
    async with table(cluster.url) as clients:
        await cluster.admin("POST", f"/admin/nodes/{head}/undrain")
        moves = await play(clients, 2)
        shard = await serving(cluster)
        assert shard["node"] == worker
        yield clients, moves, shard
        moves += await play(clients)
        assert await stored_moves(clients[0]) == moves
        assert [client.connections for client in clients] == [1] * len(clients)


async def handovers(cluster, shard):
    events = await cluster.database.read(recent_events)
    return [(event.kind, event.cause) for event in reversed(events) if event.shard_id == shard["id"]]


async def test_a_drain_moves_the_room_and_after_an_undrain_it_can_come_back(cluster):
    async with hand_on_the_worker(cluster) as (clients, moves, shard):
        for leaving, staying in (node_ids(cluster)[::-1], node_ids(cluster)):
            await cluster.admin("POST", f"/admin/nodes/{leaving}/drain")
            moves += await play(clients, 1)
            await serving(cluster, lambda shard, staying=staying: shard["node"] == staying)
            await cluster.admin("POST", f"/admin/nodes/{leaving}/undrain")

        async def moved_twice():
            return (await handovers(cluster, shard)).count(("move", "drain")) == 2

        await eventually(moved_twice)


async def test_play_needs_no_supervisor_and_a_new_one_takes_up_the_watch(cluster):
    async with hand_on_the_worker(cluster) as (clients, moves, shard):

        async def supervisor_pids():
            return [each["pid"] for each in (await cluster.cluster())["supervisors"] if each["name"] == "shards"]

        [pid] = await eventually(supervisor_pids)
        psutil.Process(pid).suspend()
        moves += await play(clients, 2)
        psutil.Process(pid).kill()

        async def restarted():
            return set(await supervisor_pids()) - {pid}

        await eventually(restarted)
        assert (await serving(cluster))["actor"] == shard["actor"]

        frozen = psutil.Process(shard["pid"])
        frozen.suspend()
        moves += await play(clients, 1)
        await eventually(lambda: not still_running([frozen]))


async def test_an_owner_that_thaws_after_its_failover_commits_and_sends_nothing(cluster):
    async with hand_on_the_worker(cluster) as (clients, moves, shard):
        commands, frames = [], []
        [gateway] = (await cluster.cluster())["gateways"]
        cluster.bus.subscribe(subjects.shard_commands(shard["id"]), commands.append)
        cluster.bus.subscribe(subjects.gateway_frames(gateway["id"]), frames.append)
        await eventually(lambda: frames)
        # With its whole node frozen, nobody can end it.
        node, old = cluster.node_processes(shard["node"]), psutil.Process(shard["pid"])
        try:
            for process in node:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            moves += await play(clients, 2)
            # The old owner is still subscribed, so these wait for it too.
            assert "move" in [command.t for sent in commands for *_, command in unpack_commands(sent).envelopes]
            frames.clear()
            old.resume()
            await eventually(lambda: not still_running([old]))
        finally:
            for process in node:
                with suppress(psutil.NoSuchProcess):
                    process.resume()
        moves += await play(clients, 1)
        # The players may have their frames before this listener does.
        epochs = await eventually(lambda: [epoch for _, epoch, _, labels in map(unpack_frames, frames) if labels])
        assert min(epochs) > shard["epoch"]
        owner = select(schema.shards.c.actor_id).where(schema.shards.c.id == shard["id"])
        assert await cluster.database.read(lambda db: db.scalar(owner)) != shard["actor"]


async def test_a_hand_goes_on_when_its_node_is_killed(cluster):
    async with hand_on_the_worker(cluster) as (clients, moves, shard):
        worker = shard["node"]
        processes, killed_at = cluster.node_processes(worker), time.time()
        for harm in (psutil.Process.suspend, psutil.Process.kill):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    harm(process)
        moves += await play(clients, 1)
        await serving(cluster, lambda now: now["node"] != worker)

        async def failed_over():
            events = await cluster.database.read(recent_events)
            return [event for event in events if event.kind == "failover" and event.at > killed_at]

        event = (await eventually(failed_over))[-1]
        assert (event.shard_id, event.from_node, event.rooms) == (shard["id"], worker, 1)


async def test_the_standby_outlives_a_head_that_is_replaced_at_once(cluster):
    async def all_supervisors(wanted):
        supervisors = (await cluster.admin("GET", "/admin/status"))["supervisors"]
        return len(supervisors) == 3 and all(each["up"] and wanted(each) for each in supervisors)

    async with hand_on_the_worker(cluster):
        head, worker = node_ids(cluster)
        await eventually(lambda: all_supervisors(lambda each: each["node"] == head and each["standbys"]))
        [standby] = set(cluster.processes()["supervisor"]) & set(cluster.node_processes(worker))
        # Frozen, the worker's own process cannot rejoin, which would end the standby.
        holder = psutil.Process(cluster.run["nodes"][1]["pid"])
        holder.suspend()
        try:
            psutil.Process(cluster.run["head"]).kill()
            await eventually(lambda: all_supervisors(lambda each: each["node"] not in (head, worker)))
            assert still_running([standby])
        finally:
            holder.resume()
        await eventually(lambda: node_ids(cluster)[1] not in (None, worker))
