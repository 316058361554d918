import asyncio

import pytest

from actors.fleet import FleetError
from actors.supervisors.shards import stalls
from cluster.bus import subjects
from cluster.messages.actor import Take
from cluster.messages.supervisors import Drain, MoveShard, Undrain
from tests.actors.supervisors.shards.rig import START_S, Rig
from tests.support.virtual_time import on_virtual_time, run_virtually


async def failovers(rig):
    await asyncio.sleep(1)
    return [(event.cause, event.shard_id, event.rooms) for event in rig.timeline("failover")]


@on_virtual_time
async def test_the_fleets_word_moves_a_shard_to_the_standby_at_once(tmp_path):
    async with Rig(tmp_path, actors_per_node=1) as rig:
        await rig.spread(2)
        (standby,) = rig.beat["warm"]
        rig.fleet.kill(rig.stored()[0].actor_id)
        assert await rig.until(rig.all_served) < 0.1
        assert rig.stored()[0].actor_id == standby["id"]
        assert await failovers(rig) == [("actor_died", 1, 2)]
        await rig.until(lambda: len(rig.beat["warm"]) == 1)


@on_virtual_time
async def test_the_next_standby_starts_only_after_a_large_shard_has_had_the_cpu(tmp_path):
    async with Rig(tmp_path, actors_per_node=1) as rig:
        await asyncio.gather(*(rig.create() for _ in range(200)))
        rig.fleet.kill(rig.stored()[0].actor_id)
        assert 0.4 <= await rig.until(lambda: len(rig.fleet.started) == 3) < 1


@on_virtual_time
async def test_a_silent_actor_is_ended_before_its_shard_is_taken(tmp_path):
    async with Rig(tmp_path) as rig:
        await rig.spread(1)
        old = rig.stored()[0].actor_id
        rig.processes[old].connected = False
        assert 1.5 <= await rig.until(lambda: rig.stored()[0].epoch == 2) < 2.5
        assert old not in rig.fleet.running
        assert await failovers(rig) == [("actor_silent", 1, 1)]
        assert 2 < rig.timeline("failover")[0].duration_s < 2.5


@on_virtual_time
async def test_a_lost_nodes_shards_all_find_actors_beyond_the_limit(tmp_path):
    async with Rig(tmp_path, nodes=2, actors_per_node=3) as rig:
        await rig.spread(6)
        rig.fleet.lose_node("node-2")
        assert await rig.until(lambda: rig.layout()["node-1"] == 4) < 2.5
        await rig.until(rig.all_served, within_s=2 * START_S + 1)
        assert rig.layout() == {"node-1": 6}
        assert [cause for cause, *_ in await failovers(rig)] == ["node_lost"] * 3
        rig.fleet.lose_node("node-2", noticed=True)
        await rig.until(lambda: rig.timeline("node_left"))


@on_virtual_time
async def test_an_owner_that_could_not_be_ended_is_ended_when_its_node_returns(tmp_path):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.spread(1)
        old = rig.stored()[0].actor_id
        cut = [rig.processes[actor] for actor in rig.fleet.running if rig.fleet.node_of(actor) == "node-1"]
        rig.fleet.unreachable.add("node-1")
        for process in cut:
            process.connected = process.reaches_store = False
        assert await rig.until(lambda: rig.layout() == {"node-2": 1}) < 2.6
        await asyncio.sleep(100)
        rig.fleet.unreachable.clear()
        for process in cut:
            process.connected = True
        await rig.until(lambda: old not in rig.fleet.running, within_s=2)
        await rig.until(lambda: "node-1" in {actor["node"] for actor in rig.beat["warm"]})
        assert rig.all_served() and len(await failovers(rig)) == 1


async def deafen_the_supervisor(rig):
    rig.processes["supervisor"].connected = False
    await asyncio.sleep(20)
    rig.processes["supervisor"].connected = True


async def stop_the_bus(rig):
    for process in rig.processes.values():
        process.connected = False
    await asyncio.sleep(20)
    # The supervisor is back a second before the others.
    rig.processes["supervisor"].connected = True
    await asyncio.sleep(1)
    for process in rig.processes.values():
        process.connected = True


async def suspend_the_machine(rig):
    rig.loop.stall(30)


async def stop_the_database(rig):
    rig.store_is_up = False
    await asyncio.sleep(30)
    assert {shard["state"] for shard in rig.beat["shards"]} == {"stalled"}
    rig.store_is_up = True


async def keep_an_actor_busy(rig):
    process = rig.processes[rig.stored()[0].actor_id]
    for _ in range(10):
        process.connected = False
        await asyncio.sleep(1.4)
        process.connected = True
        await asyncio.sleep(0.6)


async def restart_the_supervisor(rig):
    rig.restart_supervisor()


async def restart_it_while_the_database_is_away(rig):
    rig.store_is_up = False
    rig.restart_supervisor()
    await asyncio.sleep(20)
    rig.store_is_up = True


async def break_the_fleet(rig):
    async def fail():
        raise FleetError("the head does not answer")

    rig.fleet.nodes = rig.fleet.actors = fail


@pytest.mark.parametrize(
    "trouble",
    [
        deafen_the_supervisor,
        stop_the_bus,
        suspend_the_machine,
        stop_the_database,
        keep_an_actor_busy,
        restart_the_supervisor,
        restart_it_while_the_database_is_away,
        break_the_fleet,
    ],
)
@on_virtual_time
async def test_no_actor_is_blamed_for_trouble_elsewhere(tmp_path, trouble):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.spread(3)
        actors, owners = set(rig.fleet.running), [shard.actor_id for shard in rig.stored()]
        await trouble(rig)
        await asyncio.sleep(40)
        assert set(rig.fleet.running) == set(rig.fleet.started) == actors
        assert [shard.actor_id for shard in rig.stored()] == owners
        assert rig.all_served() and rig.beat["ready"]
        assert [event.kind for event in rig.timeline("failover", "node_joined", "node_left")] == ["node_joined"] * 2


@on_virtual_time
async def test_a_failover_waits_for_the_database_with_one_actor(tmp_path):
    async with Rig(tmp_path) as rig:
        await rig.spread(1)
        rig.store_is_up = False
        rig.fleet.kill(rig.stored()[0].actor_id)
        await asyncio.sleep(60)
        rig.store_is_up = True
        await rig.until(rig.all_served, within_s=1.5)
        assert len(rig.fleet.started) == 5


@on_virtual_time
async def test_after_everything_is_lost_it_is_ready_only_once_every_shard_is_served(tmp_path):
    async with Rig(tmp_path, actors_per_node=8) as rig:
        await rig.spread(5)
        rig.supervisor.stop()
        rig.fleet.lose_node("node-1", noticed=True)
        rig.fleet.add_node()
        rig.restart_supervisor()
        await rig.until(lambda: not rig.beat["ready"])
        await rig.until(lambda: rig.beat["ready"])
        assert rig.all_served() and rig.layout() == {"node-2": 5}
        assert {cause for cause, *_ in await failovers(rig)} == {"restart"}
        assert [event.from_node for event in rig.timeline("node_left")] == ["node-1"]


@on_virtual_time
async def test_of_two_owners_the_older_is_ended(tmp_path):
    async with Rig(tmp_path) as rig:
        await rig.spread(1)
        old, new = rig.stored()[0].actor_id, rig.beat["warm"][0]["id"]
        # It cannot find out for itself.
        rig.processes[old].reaches_store = False
        await rig.mailbox.call(subjects.actor(new), Take(1, 1, 0), 1)
        await rig.until(lambda: old not in rig.fleet.running, within_s=1)
        assert rig.all_served() and rig.stored()[0].actor_id == new


@on_virtual_time
async def test_an_actor_that_never_speaks_is_found_and_ended(tmp_path):
    async with Rig(tmp_path) as rig:
        await rig.fleet.start_actor("mute", "node-1")
        rig.processes["mute"].connected = False
        await rig.until(lambda: "mute" not in rig.fleet.running, within_s=70)


async def storm(folder, seed, rooms_per_actor):
    """Returns what happened, after checking that the cluster recovers."""
    folder.mkdir()
    async with Rig(folder, nodes=3, seed=seed, rooms_per_actor=rooms_per_actor, actors_per_node=4) as rig:
        rng, asked = rig.rng, []
        rig.fault_rate = 0.08
        for _ in range(40):
            node = rng.choice(await rig.fleet.nodes()).id
            match rng.randrange(9):
                case 0:
                    rig.fleet.kill(rng.choice([*rig.fleet.running, "nobody"]))
                case 1:
                    rig.processes[rng.choice([*rig.fleet.running, "gateway"])].connected = False
                case 2:
                    rig.restart_supervisor()
                case 3 if rng.random() < 0.3:
                    rig.fleet.lose_node(node)
                    rig.fleet.add_node()
                case 4:
                    asked.append(asyncio.create_task(rig.ask(rng.choice([Drain, Undrain])(node))))
                case 5:
                    asked.append(asyncio.create_task(rig.ask(MoveShard(rng.randint(1, 5)))))
                case _:
                    asked.append(asyncio.create_task(rig.create()))
            await asyncio.sleep(rng.uniform(0, 2))
        rig.fault_rate, rig.processes["gateway"].connected = 0, True
        outcomes = await asyncio.gather(*asked, return_exceptions=True)
        rig.fleet.add_node()
        await asyncio.sleep(70)
        places = [4 * rooms_per_actor - n["rooms"] for n in rig.beat["nodes"] if not n["draining"] and not n["silent"]]
        if max(places) > 0:
            outcomes.append(await rig.create())
        await asyncio.sleep(5)

        stored, detail = rig.stored(), rig.supervisor.map
        assert rig.all_served() and detail["ready"]
        assert sum(isinstance(outcome, str) for outcome in outcomes) <= sum(s.rooms for s in stored) <= rig.rooms_asked
        assert all(shard.rooms <= rooms_per_actor and shard.actor_id in rig.fleet.running for shard in stored)
        assert all(node["empty"] for node in detail["nodes"] if node["draining"])
        assert len(rig.fleet.running) == len(stored) + len(detail["warm"])
        assert len(detail["warm"]) <= len(detail["nodes"]) + 2
        return stored, rig.timeline("failover", "move")


@pytest.mark.parametrize("seed", range(6))
def test_it_recovers_from_a_storm_of_faults(tmp_path, seed):
    _, timeline = run_virtually(storm(tmp_path / "store", seed, [1, 2000][seed % 2]))
    assert timeline


def test_one_seed_fixes_a_whole_storm(tmp_path):
    assert run_virtually(storm(tmp_path / "a", 7, 3)) == run_virtually(storm(tmp_path / "b", 7, 3))


@pytest.mark.parametrize("whole_node", [False, True])
@on_virtual_time
async def test_a_shard_whose_actor_alone_loses_the_store_goes_to_another_node_and_stays(tmp_path, whole_node):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.create()
        [before] = [shard for shard in rig.shards() if shard["rooms"]]

        def cut_and_look():
            for actor_id in rig.fleet.running:
                if actor_id == before["actor"] or (whole_node and rig.fleet.node_of(actor_id) == before["node"]):
                    rig.processes[actor_id].reaches_store = False
            return rig.timeline("failover")

        assert await rig.until(cut_and_look) > stalls.STALL_TIMEOUT_S
        # Long enough for the node to be tried again.
        for _ in range(8):
            for _ in range(20):
                cut_and_look()
                await asyncio.sleep(1)
            await rig.create()

        failovers = [event for event in rig.timeline("failover") if event.shard_id == before["id"]]
        assert [(event.cause, event.from_node) for event in failovers] == [("store_unreachable", before["node"])]
        assert failovers[0].to_node != before["node"]
        assert rig.all_served()


@pytest.mark.parametrize(("nodes", "everyone"), [(1, False), (2, True)])
@on_virtual_time
async def test_a_stalled_actor_is_kept_when_no_other_could_do_better(tmp_path, nodes, everyone):
    async with Rig(tmp_path, nodes=nodes) as rig:
        await rig.create()
        [owner] = [shard["actor"] for shard in rig.shards() if shard["rooms"]]

        rig.store_is_up, rig.processes[owner].reaches_store = not everyone, False
        await asyncio.sleep(60)
        rig.store_is_up = True
        await asyncio.sleep(stalls.STALL_TIMEOUT_S / 2)
        rig.processes[owner].reaches_store = True

        await rig.until(rig.all_served)
        assert [shard.actor_id for shard in rig.stored() if shard.rooms] == [owner]
