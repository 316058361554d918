import asyncio
from collections import Counter

import pytest

from engine.words import Refusal
from tests.actors.supervisors.shards.rig import START_S, Rig
from tests.support.virtual_time import on_virtual_time


@on_virtual_time
async def test_an_idle_cluster_keeps_two_ready_and_a_standby_a_node(tmp_path):
    async with Rig(tmp_path, nodes=2) as rig:
        await asyncio.sleep(120)
        assert Counter(actor["node"] for actor in rig.beat["warm"]) == {"node-1": 2, "node-2": 2}
        assert len(rig.fleet.started) == 4


@on_virtual_time
async def test_rooms_get_actors_of_their_own_and_share_only_past_the_limit(tmp_path):
    async with Rig(tmp_path, actors_per_node=3) as rig:
        await rig.spread(3)
        assert [shard.rooms for shard in rig.stored()] == [1, 1, 1]
        await rig.spread(3)
        assert [shard.rooms for shard in rig.stored()] == [4, 1, 1]
        assert (len(rig.beat["warm"]), len(rig.fleet.running)) == (1, 4)


@on_virtual_time
async def test_a_new_room_is_on_the_map_by_the_time_it_is_answered(tmp_path):
    async with Rig(tmp_path) as rig:
        for rooms in range(1, 6):
            await rig.create()
            assert sum(shard["rooms"] for shard in rig.beat["shards"]) == rooms


@on_virtual_time
async def test_a_burst_is_spread_evenly_and_waits_for_no_actor_to_start(tmp_path):
    async with Rig(tmp_path, nodes=2) as rig:
        began_at = rig.loop.time()
        await asyncio.gather(*(rig.create() for _ in range(100)))
        assert rig.loop.time() - began_at < START_S
        assert [shard.rooms for shard in rig.stored()] == [50, 50]
        assert rig.layout() == {"node-1": 1, "node-2": 1}


@on_virtual_time
async def test_lone_rooms_wait_for_their_actors_until_the_cluster_is_full(tmp_path):
    async with Rig(tmp_path, rooms_per_actor=1, actors_per_node=6) as rig:
        outcomes = await asyncio.gather(*(rig.create() for _ in range(8)), return_exceptions=True)
        assert [outcome.code for outcome in outcomes if isinstance(outcome, Exception)] == ["cluster_full"] * 2
        assert [shard.rooms for shard in rig.stored()] == [1] * 6
        await asyncio.sleep(5)
        assert rig.beat["ready"] and len(rig.beat["warm"]) == 1

        await rig.end(1, "room-1")
        await asyncio.sleep(1)
        await rig.create()
        assert len(rig.fleet.started) == 7


@on_virtual_time
async def test_a_repeat_of_the_create_that_filled_the_cluster_gets_its_answer(tmp_path):
    async with Rig(tmp_path, rooms_per_actor=2, actors_per_node=1) as rig:
        rooms = [await rig.create(), await rig.create()]
        assert [await rig.create(room_id) for room_id in rooms] == rooms
        with pytest.raises(Refusal, match="no space"):
            await rig.create()


@on_virtual_time
async def test_a_players_own_refusal_is_passed_on_and_leaves_its_actor_for_the_next(tmp_path):
    async with Rig(tmp_path) as rig:
        for _ in range(5):
            with pytest.raises(Refusal) as refused:
                await rig.create(cards=0)
            assert refused.value.code == "insufficient_cards"
        assert len(rig.stored()) == 1 and len(rig.fleet.started) == 4


@on_virtual_time
async def test_a_create_sent_to_an_actor_that_has_just_gone_silent_makes_one_room(tmp_path):
    async with Rig(tmp_path, actors_per_node=1) as rig:
        await rig.create()
        rig.processes[rig.stored()[0].actor_id].connected = False
        await rig.create()
        assert [shard.rooms for shard in rig.stored()] == [2]


@on_virtual_time
async def test_actors_retire_when_their_rooms_have_closed(tmp_path):
    async with Rig(tmp_path, actors_per_node=8) as rig:
        await rig.spread(6)
        for number in range(1, 6):
            await rig.end(number, f"room-{number}")
        await asyncio.sleep(60)
        assert [(shard.id, shard.rooms) for shard in rig.stored()] == [(6, 1)]
        assert (len(rig.fleet.running), len(rig.fleet.started)) == (4, 9)
        assert rig.timeline("failover") == []


@on_virtual_time
async def test_a_new_node_whose_first_actor_is_slow_does_not_make_the_cluster_full(tmp_path, monkeypatch):
    async with Rig(tmp_path, rooms_per_actor=1, actors_per_node=1) as rig:
        await rig.create()
        monkeypatch.setattr("tests.actors.supervisors.shards.rig.START_S", 20)
        node = rig.fleet.add_node()
        await asyncio.sleep(15)

        await rig.create()

        assert rig.layout()[node] == 1
