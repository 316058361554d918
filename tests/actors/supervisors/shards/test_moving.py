import asyncio

import pytest

from cluster.messages.supervisors import Drain, MoveShard, Rebalance, Undrain
from engine.words import Refusal
from tests.actors.supervisors.shards.rig import Rig
from tests.support.virtual_time import on_virtual_time


def node(rig, node_id):
    return next(node for node in rig.beat["nodes"] if node["id"] == node_id)


@pytest.mark.parametrize(("nodes", "target"), [(1, "node-1"), (2, "node-2")])
@on_virtual_time
async def test_an_operator_moves_a_shard(tmp_path, nodes, target):
    async with Rig(tmp_path, nodes=nodes, actors_per_node=1) as rig:
        await rig.spread(1)
        old = rig.stored()[0].actor_id
        await rig.ask(MoveShard(1))
        await asyncio.sleep(30)
        (move,) = rig.timeline("move", "failover")
        assert (move.kind, move.cause, move.from_node, move.to_node) == ("move", "operator", "node-1", target)
        assert move.rooms == 1 and 0 < move.duration_s < 0.05
        assert rig.all_served() and old not in rig.fleet.running
        assert len(rig.fleet.running) == 2 * nodes


@pytest.mark.parametrize("victim", ["old", "new", "supervisor"])
@on_virtual_time
async def test_a_shard_is_served_again_whoever_dies_at_whichever_step_of_a_move(tmp_path, victim):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.spread(1)
        for delay_ms in range(1, 32, 2):
            shard = rig.shards()[0]
            target = "node-2" if shard["node"] == "node-1" else "node-1"
            await rig.ask(MoveShard(1, target))
            while rig.shards()[0]["state"] != "moving":  # noqa: ASYNC110
                await asyncio.sleep(0.001)
            known = {actor["id"] for actor in rig.supervisor.map["warm"]} | {shard["actor"]}
            new = next(actor for actor in rig.fleet.running if actor not in known)
            await asyncio.sleep(delay_ms / 1000)
            if victim == "supervisor":
                rig.restart_supervisor()
            else:
                rig.fleet.kill(new if victim == "new" else shard["actor"])
            await asyncio.sleep(0.2)
            await rig.until(rig.all_served, within_s=1)
            await asyncio.sleep(8)
        assert [shard.rooms for shard in rig.stored()] == [1]


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (Drain("node-9"), "node_not_found"),
        (Undrain(["node-1"]), "unsupported"),
        (MoveShard(9), "shard_not_found"),
        (MoveShard("one"), "unsupported"),
        (MoveShard(1, "node-9"), "node_not_found"),
        (MoveShard(1, "node-2"), "node_closed"),
    ],
)
@on_virtual_time
async def test_an_order_that_makes_no_sense_is_refused(tmp_path, message, code):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.spread(1)
        await rig.ask(Drain("node-2"))
        with pytest.raises(Refusal) as refused:
            await rig.ask(message)
        assert refused.value.code == code


@on_virtual_time
async def test_a_drain_outlives_the_supervisor_and_an_undrain_opens_the_node_again(tmp_path):
    async with Rig(tmp_path, nodes=2, actors_per_node=5) as rig:
        await rig.spread(10)
        await rig.ask(Drain("node-1"))
        await rig.until(lambda: rig.timeline("move"))
        rig.restart_supervisor()
        await rig.create()
        await rig.until(lambda: node(rig, "node-1")["empty"])
        assert rig.layout() == {"node-2": 10}
        await rig.until(lambda: "node-1" not in map(rig.fleet.node_of, rig.fleet.running))
        assert rig.timeline("failover") == []

        await rig.ask(Undrain("node-1"))
        await asyncio.sleep(5)
        await rig.create()
        assert rig.layout()["node-1"] >= 1
        assert [event.kind for event in rig.timeline("drain", "drained", "undrain")] == ["drain", "drained", "undrain"]


@on_virtual_time
async def test_the_last_node_serves_its_rooms_while_draining_and_takes_no_more(tmp_path):
    async with Rig(tmp_path) as rig:
        await rig.spread(2)
        await rig.ask(Drain("node-1"))
        with pytest.raises(Refusal, match="no space"):
            await rig.create()
        await asyncio.sleep(30)
        rig.fleet.kill(rig.stored()[0].actor_id)
        assert await rig.until(rig.all_served) < 0.1
        assert not node(rig, "node-1")["empty"]

        rig.fleet.add_node()
        await rig.until(lambda: rig.layout() == {"node-2": 2})


@on_virtual_time
async def test_a_node_that_joins_gets_its_share_a_few_shards_at_a_time_and_keeps_it(tmp_path):
    async with Rig(tmp_path, actors_per_node=12) as rig:
        await rig.spread(12)
        rig.fleet.add_node()
        for _ in range(600):
            assert sum(shard["state"] == "moving" for shard in rig.shards()) <= 3
            await asyncio.sleep(0.02)
        await asyncio.sleep(150)
        assert rig.layout() == {"node-1": 6, "node-2": 6}
        assert [event.cause for event in rig.timeline("move")] == ["node_joined"] * 6


@pytest.mark.parametrize(
    ("cores_used", "asked", "causes"), [(0.8, 0, ["hot_node"]), (0.3, 0, []), (0.3, 1, ["rebalance"])]
)
@on_virtual_time
async def test_uneven_load_moves_a_shard_only_if_its_node_is_hot_or_an_operator_asks(
    tmp_path, cores_used, asked, causes
):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.spread(4)
        busy = [shard["id"] for shard in rig.shards() if shard["node"] == "node-1"]
        for second in range(200):
            for shard in rig.stored():
                rig.processes[shard.actor_id].cores_used = cores_used if shard.id in busy else 0
            if asked and second == 50:
                await rig.ask(Rebalance())
            await asyncio.sleep(1)
        moves = rig.timeline("move")
        assert [move.cause for move in moves if move.shard_id in busy] == causes
        assert len(moves) == len({move.shard_id for move in moves})
