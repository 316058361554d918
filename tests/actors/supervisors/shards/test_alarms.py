"""What an operator does on purpose raises no alarm, and a real loss still does."""

import asyncio

from cluster.messages.supervisors import Drain, Undrain
from tests.actors.supervisors.shards.rig import Rig
from tests.support.virtual_time import on_virtual_time


def silent(rig):
    return [node["id"] for node in rig.supervisor.map["nodes"] if node["silent"]]


async def never_silent(rig, seconds):
    for _ in range(seconds * 10):
        assert silent(rig) == []
        await asyncio.sleep(0.1)


@on_virtual_time
async def test_a_node_is_not_silent_for_being_drained_or_undrained(tmp_path):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.spread(2)
        await rig.ask(Drain("node-2"))
        await never_silent(rig, 60)
        await rig.ask(Undrain("node-2"))
        await never_silent(rig, 5)

        rig.fleet.lose_node("node-2")
        assert await rig.until(lambda: silent(rig) == ["node-2"]) < 2


@on_virtual_time
async def test_a_restart_loses_no_node_and_finishes_no_drain_again(tmp_path):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.spread(2)
        await rig.ask(Drain("node-2"))
        await rig.until(lambda: rig.timeline("drained"))
        rig.supervisor.stop()
        for node_id in ("node-1", "node-2"):
            rig.fleet.lose_node(node_id, noticed=True)
            rig.fleet.add_node()
        rig.restart_supervisor()
        await never_silent(rig, 15)
        assert rig.all_served()

        rig.fleet.lose_node("node-4", noticed=True)
        await rig.until(lambda: len(rig.timeline("node_left")) == 3)
        assert [(each.kind, each.cause, each.from_node) for each in rig.timeline("drain", "drained", "node_left")] == [
            ("drain", "requested", "node-2"),
            ("drained", "drain", "node-2"),
            ("node_left", "restart", "node-1"),
            ("node_left", "drained", "node-2"),
            ("node_left", "lost", "node-4"),
        ]
