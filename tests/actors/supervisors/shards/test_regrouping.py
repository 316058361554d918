"""Splits, merges and packing. What is planned is tested on paper in tests/cluster; here it is carried out."""

import asyncio
from collections import Counter

import pytest

from actors.room.runner import RoomRunner
from actors.supervisors.shards import parking, regrouping
from cluster import packing, spreading
from cluster.bus import subjects
from cluster.messages.heartbeats import GatewayHeartbeat
from cluster.messages.supervisors import Drain, Rebalance, Undrain
from cluster.runtime.metrics import no_durations
from tests.actors.supervisors.shards.rig import START_S, Rig
from tests.support.virtual_time import on_virtual_time


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(parking, "QUIET_S", 4)
    monkeypatch.setattr(parking, "HOLD_S", 10)
    monkeypatch.setattr(regrouping, "SHARD_REST_S", 2)
    monkeypatch.setattr(spreading, "BUSY_ROOMS_PER_CORE", 2)


async def create(rig, rooms):
    await asyncio.gather(*(rig.create() for _ in range(rooms)))


def rooms(rig):
    return [node["rooms"] for node in rig.supervisor.map["nodes"]]


def nodes_that_are(rig, what):
    return [node["id"] for node in rig.supervisor.map["nodes"] if node[what]]


def events(rig, *kinds):
    return [(event.kind, event.cause, event.rooms) for event in rig.timeline(*kinds)]


@on_virtual_time
async def test_nodes_that_join_get_their_share_of_a_shard_and_keep_it(tmp_path):
    async with Rig(tmp_path, actors_per_node=1) as rig:
        await create(rig, 12)
        rig.fleet.add_node()
        await rig.until(lambda: rooms(rig) == [6, 6], within_s=10)
        rig.fleet.add_node()
        await rig.until(lambda: rooms(rig) == [4, 4, 4], within_s=10)
        await asyncio.sleep(15)
        assert events(rig, "split", "merge", "move", "failover") == [("split", "node_joined", n) for n in (6, 2, 2)]
        assert [shard.rooms for shard in rig.stored()] == [4, 4, 4]
        assert Counter(actor["node"] for actor in rig.beat["warm"]) == {"node-1": 1, "node-2": 1, "node-3": 1}


@on_virtual_time
async def test_a_rebalance_waits_for_a_large_shard_that_is_silent_for_a_moment(tmp_path):
    async with Rig(tmp_path, nodes=2, actors_per_node=2, dead_after_s=10) as rig:
        await rig.ask(Drain("node-2"))
        await rig.spread(2)
        await create(rig, 6)
        await rig.ask(Undrain("node-2"))
        large = rig.processes[rig.stored()[0].actor_id]
        large.connected = False
        await asyncio.sleep(2)
        await rig.ask(Rebalance())
        await asyncio.sleep(2)
        large.connected = True
        await asyncio.sleep(8)
        assert events(rig, "split", "merge", "move") == [("split", "rebalance", 4)]


@on_virtual_time
async def test_only_whole_shards_move_while_an_older_gateway_lives(tmp_path):
    beat = GatewayHeartbeat(
        id="old", pid=1, supports=frozenset(), sockets=0, draining=False, cpu_s=0, commands=no_durations()
    )
    async with Rig(tmp_path, actors_per_node=2) as rig:
        await create(rig, 2)
        await create(rig, 6)
        rig.fleet.add_node()
        for _ in range(20):
            rig.mailbox.publish(subjects.GATEWAY_HEARTBEATS, beat)
            await asyncio.sleep(0.5)
        assert (sorted(rooms(rig)), len(events(rig, "move")), events(rig, "split", "merge")) == ([1, 7], 1, [])

        await asyncio.sleep(10)
        await rig.ask(Rebalance())
        await rig.until(lambda: rooms(rig) == [4, 4], within_s=10)


@on_virtual_time
async def test_a_quiet_cluster_packs_down_and_spreads_for_an_operator_and_for_the_load(tmp_path, hurried):
    async with Rig(tmp_path, nodes=3, actors_per_node=1) as rig:
        await rig.spread(6)
        await rig.until(lambda: nodes_that_are(rig, "removable") == ["node-3"], within_s=15)
        await rig.until(lambda: [*map(rig.fleet.node_of, rig.fleet.running)].count("node-3") == 1, within_s=3)
        assert "node-3" in [actor["node"] for actor in rig.supervisor.map["warm"]]

        await rig.ask(Rebalance())
        spread_s = await rig.until(lambda: rooms(rig) == [2, 2, 2], within_s=8)
        assert spread_s + await rig.until(lambda: nodes_that_are(rig, "parked"), within_s=15) >= 10
        await rig.until(lambda: nodes_that_are(rig, "removable") == ["node-3"], within_s=5)

        await create(rig, 10)
        assert rooms(rig) == [8, 8, 0]
        await create(rig, 2)
        await rig.until(lambda: rooms(rig) == [6, 6, 6], within_s=10)
        causes = [event.cause for event in rig.timeline("park", "unpark", "failover")]
        assert causes == ["quiet", "rebalance", "quiet", "busy"]


@on_virtual_time
async def test_each_node_is_parked_once_it_has_itself_been_spare_for_long_enough(tmp_path, monkeypatch):
    spare = ["node-4"]
    monkeypatch.setattr(parking, "QUIET_S", 20)
    monkeypatch.setattr(parking, "HOLD_S", 0)
    monkeypatch.setattr(packing, "spare_nodes", lambda sites, *_: [s.id for s in sites if s.open and s.id in spare])
    async with Rig(tmp_path, nodes=4, actors_per_node=1) as rig:
        await asyncio.sleep(5)
        spare.append("node-3")
        waited_s = await rig.until(lambda: nodes_that_are(rig, "parked"), within_s=20)
        assert len(nodes_that_are(rig, "parked")) == 1
        assert 19 < waited_s + await rig.until(lambda: len(nodes_that_are(rig, "parked")) == 2, within_s=10) < 22


@on_virtual_time
async def test_a_new_supervisor_keeps_rooms_off_a_parked_node_until_it_is_taken_back(tmp_path, hurried, monkeypatch):
    async def replace_supervisor():
        await asyncio.sleep(1)
        rig.restart_supervisor()
        await rig.until(lambda: rig.supervisor.map["ready"], within_s=5)

    async with Rig(tmp_path, nodes=3, actors_per_node=1) as rig:
        await create(rig, 2)
        await rig.until(lambda: nodes_that_are(rig, "removable") == ["node-3"], within_s=15)
        monkeypatch.setattr(parking, "QUIET_S", 1000)
        await replace_supervisor()
        await create(rig, 4)
        assert (rooms(rig), nodes_that_are(rig, "removable")) == ([3, 3, 0], ["node-3"])

        await rig.ask(Drain("node-3"))
        await rig.ask(Undrain("node-3"))
        await replace_supervisor()
        assert nodes_that_are(rig, "parked") == []


@pytest.mark.parametrize("how", ["drained", "lost"])
@on_virtual_time
async def test_a_parked_node_takes_the_place_of_one_that_goes(tmp_path, hurried, how):
    async with Rig(tmp_path, nodes=3, actors_per_node=1) as rig:
        await create(rig, 2)
        await rig.until(lambda: nodes_that_are(rig, "removable") == ["node-3"], within_s=15)
        if how == "drained":
            await rig.ask(Drain("node-2"))
        else:
            rig.fleet.lose_node("node-2")
        await rig.until(lambda: rig.layout() == {"node-1": 1, "node-3": 1} and rig.all_served(), within_s=5)
        assert nodes_that_are(rig, "parked") == []


@on_virtual_time
async def test_a_hot_shard_splits_and_merges_when_it_cools_while_a_lone_room_keeps_its_actor(tmp_path, hurried):
    async with Rig(tmp_path, actors_per_node=2) as rig:
        await create(rig, 9)
        hot = rig.processes[rig.stored()[0].actor_id]
        hot.cores_used = 1
        await rig.until(lambda: [shard.rooms for shard in rig.stored()] == [4, 5], within_s=20)
        hot.cores_used = 0
        await rig.until(lambda: rig.timeline("merge"), within_s=20)
        await rig.create()
        await asyncio.sleep(10)
        assert [shard.rooms for shard in rig.stored()] == [1, 9]
        assert events(rig, "split", "merge") == [("split", "hot_shard", 4), ("merge", "light_load", 4)]


@on_virtual_time
async def test_rooms_that_cannot_leave_are_tried_a_limited_number_of_times(tmp_path, monkeypatch):
    tries = []
    monkeypatch.setattr(RoomRunner, "can_leave", lambda _, live: tries.append(live.id))
    async with Rig(tmp_path, actors_per_node=1) as rig:
        await create(rig, 2)
        rig.fleet.add_node()
        await asyncio.sleep(45)
        assert (rooms(rig), len(tries), events(rig, "split", "merge", "move")) == ([2, 0], 2 * 8, [])

        monkeypatch.undo()
        await rig.ask(Rebalance())
        await rig.until(lambda: rooms(rig) == [1, 1], within_s=10)


@pytest.mark.parametrize("victim", ["giver", "taker", "supervisor"])
@on_virtual_time
async def test_every_room_is_served_whoever_dies_in_a_split(tmp_path, victim):
    async with Rig(tmp_path, actors_per_node=1) as rig:
        await create(rig, 6)
        rig.fleet.add_node()
        await rig.until(lambda: len(rig.fleet.started) == 4)
        await asyncio.sleep(START_S - 0.1)
        # The store has handed the rooms over, and neither shard has heard of it.
        while [shard.rooms for shard in rig.stored()] != [3, 3]:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        assert rig.shards()[0]["giving_to"] == 2
        if victim == "supervisor":
            rig.restart_supervisor()
        else:
            rig.fleet.kill(rig.stored()[victim == "taker"].actor_id)
        await asyncio.sleep(5)
        assert rig.all_served() and [(shard["rooms"], shard["giving_to"]) for shard in rig.shards()] == [(3, None)] * 2
