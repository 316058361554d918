"""Guests: further room actors in a process that runs already."""

import asyncio

from actors.fleet.actor_process import ActorProcess
from cluster.bus import subjects
from cluster.messages.actor import Retire
from cluster.messages.heartbeats import ActorHeartbeat
from cluster.messages.nodes import StartGuest, process_subject
from tests.actors.supervisors.shards.rig import Rig
from tests.support.virtual_time import on_virtual_time


@on_virtual_time
async def test_a_process_lives_as_long_as_any_of_its_actors_and_starts_each_guest_once(tmp_path):
    async with Rig(tmp_path) as rig:
        rig.supervisor.stop()
        closed, heard = [], {}

        async def connect(actor_id):
            async def close():
                closed.append(actor_id)

            return rig.wire(actor_id), close

        async def speaking():
            heard.clear()
            await asyncio.sleep(1)
            return sorted(actor_id for actor_id in heard if actor_id.startswith("host"))

        rig.mailbox.listen(subjects.ACTOR_HEARTBEATS, ActorHeartbeat, lambda beat: heard.update({beat["id"]: beat}))
        process = ActorProcess(rig.wire("host"), "host", "node-1", connect)
        process.start()
        for guest in ("host+1", "host+1", "host+2"):
            await rig.mailbox.call(process_subject("host"), StartGuest(guest), 1)
        rig.processes["host"].cores_used = 0.9
        await asyncio.sleep(10)
        assert await speaking() == ["host", "host+1", "host+2"]
        assert [round(heard[each]["cpu_s"]) for each in ("host", "host+1", "host+2")] == [3, 3, 3]

        for leaving in ("host", "host+1"):
            await rig.mailbox.call(subjects.actor(leaving), Retire(), 1)
        await asyncio.sleep(1)
        await rig.mailbox.call(process_subject("host"), StartGuest("host+1"), 1)
        assert (await speaking(), closed, process.finished.is_set()) == (["host+2"], ["host+1"], False)

        await process.release()
        await asyncio.wait_for(process.finished.wait(), 1)
