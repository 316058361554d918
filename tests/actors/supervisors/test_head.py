"""The head's machine dies or hangs, and comes back. Real candidates and room actors, on virtual time."""

import asyncio
from dataclasses import replace

import pytest

from actors.fleet import FleetError, is_guest
from actors.supervisors.candidate import PROBATION_S, Candidate
from actors.supervisors.programs import programs
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.actor import Take
from cluster.messages.heartbeats import SupervisorHeartbeat
from cluster.messages.nodes import REJOIN_EVERY_S, Rejoin
from cluster.runtime.tasks import Tasks
from cluster.store import leases
from cluster.store.db.database import StoreUnavailable
from cluster.store.rooms.shards import add_shard
from deploy.launch.node_control import until_drained
from engine.words import Refusal
from tests.actors.supervisors.shards.rig import Rig
from tests.support.virtual_time import on_virtual_time

HEAD = "node-1"


class HeadRig(Rig):
    """Each node has a candidate, whose process has the node's name. Their wall clocks are days apart."""

    def __init__(self, folder, nodes, names=("shards",), **settings):
        self.candidates, self.names = {}, names
        super().__init__(folder, nodes, **settings)
        self._first_nodes = [f"node-{number + 1}" for number in range(nodes)]

    async def __aexit__(self, *_):
        for candidate in self.candidates.values():
            candidate.stop()
        await super().__aexit__()

    @property
    def beat(self):
        return self._map

    @beat.setter
    def beat(self, mapped):
        """The other supervisors' heartbeats have no map."""
        if mapped is not None:
            self._map = mapped

    def restart_supervisor(self):
        for node in self._first_nodes:
            self.start_candidate(node, on_head=node == HEAD)
        self.supervisor = _LatestMap(self)

    def start_candidate(self, node, on_head):
        skew_s = 86400 * len(self.candidates)
        wiring = replace(self.wire(node), clock=lambda: self.loop.time() + skew_s)
        fleet = self.fleet.seen_from(node)
        self.candidates[node] = Candidate(wiring, programs(fleet, self.names), node, on_head=on_head)
        self.candidates[node].start()

    def leaders(self, name="shards"):
        return [node for node, candidate in self.candidates.items() if name in candidate.leading]

    def term(self):
        with self.database.reading() as db:
            return leases.holding(db, "shards")[0]

    def kill_head(self):
        self.fleet.head_away = True
        self.candidates.pop(HEAD).stop()
        self.fleet.lose_node(HEAD)

    def cut_head_off(self, is_cut):
        self.fleet.head_away = is_cut
        for name in [HEAD, *(actor for actor in self.fleet.running if self.fleet.node_of(actor) == HEAD)]:
            self.processes[name].connected = self.processes[name].reaches_store = not is_cut

    def served_off(self, node):
        return self.all_served() and not self.layout()[node]

    def guests(self):
        return [actor for actor in self.fleet.running if is_guest(actor)]

    async def rejoin(self, node):
        """As a stranded node's process does. Returns the rooms that it still had as it restarted."""
        mailbox, maps, asking = Mailbox(self.wire(f"{node} itself")), asyncio.Queue(), Tasks()
        mailbox.listen(subjects.SUPERVISOR_HEARTBEATS, SupervisorHeartbeat, lambda beat: maps.put_nowait(beat["map"]))
        asking.every(REJOIN_EVERY_S, lambda: mailbox.send(subjects.SHARD_SUPERVISOR, Rejoin(node)))
        await until_drained(maps, node, 60)
        asking.cancel()
        owners = {actor for actor in self.fleet.running if self.fleet.node_of(actor) == node}
        left = sum(shard.rooms for shard in self.stored() if shard.actor_id in owners)
        self.candidates.pop(node).stop()
        self.fleet.lose_node(node)
        await asyncio.sleep(3)
        self.fleet.add_node()
        return left


class _LatestMap:
    def __init__(self, rig):
        self._rig = rig

    @property
    def map(self):
        leaders = [each.leading["shards"] for each in self._rig.candidates.values() if "shards" in each.leading]
        return leaders[-1].map if leaders else self._rig.beat

    def stop(self):
        pass


@pytest.mark.parametrize("hangs", [False, True])
@on_virtual_time
async def test_the_heads_shards_fail_over_within_three_seconds_though_they_outnumber_the_warm_actors(tmp_path, hangs):
    async with HeadRig(tmp_path, 2, rooms_per_actor=1, actors_per_node=4) as rig:
        await rig.spread(8)
        assert (rig.layout()[HEAD], [actor["node"] for actor in rig.beat["warm"]].count("node-2")) == (4, 1)
        others = {shard.id: shard.epoch for shard in rig.stored() if rig.fleet.node_of(shard.actor_id) != HEAD}

        rig.cut_head_off(True) if hangs else rig.kill_head()

        assert await rig.until(lambda: rig.served_off(HEAD) and rig.layout()["node-2"] == 8) < 3
        assert others.items() <= {shard.id: shard.epoch for shard in rig.stored()}.items()
        await rig.until(lambda: rig.beat["head_away"])


@on_virtual_time
async def test_without_a_head_rooms_are_created_and_survive_the_loss_of_actors_and_of_the_leader(tmp_path):
    async with HeadRig(tmp_path, 3, names=("shards", "votes", "presence")) as rig:
        await rig.spread(4)
        rig.kill_head()
        await rig.create()
        await rig.until(lambda: all(len(rig.leaders(name)) == 1 for name in rig.names), 1)
        for _ in range(3):
            await asyncio.sleep(10)
            rig.fleet.kill(next(shard.actor_id for shard in rig.stored() if shard.rooms))
            assert await rig.until(rig.all_served) < 3
        [leader] = rig.leaders()
        rig.candidates.pop(leader).stop()
        rig.fleet.lose_node(leader)
        assert await rig.until(lambda: rig.served_off(leader)) < 3
        await rig.create()
        assert sum(shard.rooms for shard in rig.stored()) == 6


@on_virtual_time
async def test_nodes_rejoin_a_new_head_one_at_a_time_and_only_by_live_moves(tmp_path):
    async with HeadRig(tmp_path, 3, actors_per_node=2) as rig:
        await rig.spread(6)
        rig.kill_head()
        await rig.until(lambda: rig.served_off(HEAD))
        await asyncio.sleep(5)
        failovers = len(rig.timeline("failover"))

        rig.start_candidate(head := rig.fleet.replace_head(), on_head=True)
        assert await asyncio.gather(rig.rejoin("node-2"), rig.rejoin("node-3")) == [0, 0]

        await rig.until(lambda: rig.all_served() and not any(node["stranded"] for node in rig.beat["nodes"]))
        steps = [event.kind for event in rig.timeline("drain", "drained", "node_joined") if event.to_node != head]
        assert steps[3:7] == ["drain", "drained", "node_joined", "drain"]
        assert (len(rig.timeline("failover")), rig.leaders(), rig.guests()) == (failovers, [head], [])
        assert not {event.to_node for event in rig.timeline("move")} & {"node-2", "node-3"}


@on_virtual_time
async def test_a_standby_does_not_give_up_its_own_node_for_a_head_that_it_has_not_yet_missed(tmp_path):
    async with HeadRig(tmp_path, 2) as rig:
        await rig.create()
        await asyncio.sleep(5)
        assert rig.layout()[HEAD] == 1
        # Its supervisor dies first, so that the standby leads while the head's actors have only just been heard.
        rig.candidates.pop(HEAD).stop()
        await rig.until(lambda: rig.leaders() == ["node-2"] and rig.supervisor.map["ready"])
        rig.fleet.lose_node(HEAD)
        head = rig.fleet.replace_head()
        rejoining = asyncio.create_task(rig.rejoin("node-2"))
        assert await rig.until(lambda: rig.served_off(HEAD), 5) < 3
        assert rig.timeline("drain") == []
        rig.start_candidate(head, on_head=True)
        assert await rejoining == 0


@pytest.mark.parametrize("rooms", [0, 2])
@on_virtual_time
async def test_rooms_are_created_while_a_new_heads_actors_are_slow_to_start(tmp_path, monkeypatch, rooms):
    async with HeadRig(tmp_path, 2) as rig:
        await rig.spread(rooms)
        rig.kill_head()
        await asyncio.sleep(5)
        monkeypatch.setattr("tests.actors.supervisors.shards.rig.START_S", 15)
        rig.start_candidate(rig.fleet.replace_head(), on_head=True)
        rejoining = asyncio.create_task(rig.rejoin("node-2"))
        while not rejoining.done():
            await asyncio.wait_for(rig.create(), 2.5)
            await asyncio.sleep(2)
        assert rejoining.result() == 0


@on_virtual_time
async def test_a_hung_head_that_wakes_harms_nobody_and_the_guests_get_processes_of_their_own(tmp_path):
    async with HeadRig(tmp_path, 2, rooms_per_actor=1, actors_per_node=3) as rig:
        await rig.spread(6)
        rig.cut_head_off(True)
        await asyncio.sleep(20)
        assert any(is_guest(shard.actor_id) for shard in rig.stored())
        failovers = len(rig.timeline("failover"))

        rig.cut_head_off(False)

        await rig.until(lambda: rig.leaders() == ["node-2"], 1)
        await rig.until(lambda: rig.leaders() == [HEAD] and not rig.guests() and rig.all_served())
        assert (len(rig.timeline("failover")), rig.term()) == (failovers, 3)


@on_virtual_time
async def test_a_replaced_supervisor_that_has_not_heard_of_it_can_neither_kill_nor_take_nor_write(tmp_path):
    async with HeadRig(tmp_path, 1) as rig:
        await rig.create()
        [shard] = [shard for shard in rig.stored() if shard.rooms]
        old, term = rig.candidates[HEAD].leading["shards"]._detector, rig.term()
        with rig.database.writing() as db:
            leases.claim(db, "shards", "somebody else", term)

        with pytest.raises(StoreUnavailable, match="replaced"):
            await old._wiring.store.write(add_shard)
        with pytest.raises(Refusal, match="newer owner"):
            await rig.mailbox.call(
                subjects.actor(rig.beat["warm"][0]["id"]), Take(shard.id, shard.epoch, 0, None, term), 1
            )
        with pytest.raises(FleetError, match="replaced"):
            await old._fleet.stop_actor(shard.actor_id)

        assert shard in rig.stored()
        assert shard.actor_id in rig.fleet.running


@on_virtual_time
async def test_a_supervisor_that_may_have_been_missed_says_nothing_until_the_store_confirms_it(tmp_path):
    async with HeadRig(tmp_path, 1) as rig:
        process = rig.processes[HEAD]
        process.connected = process.reaches_store = False
        await asyncio.sleep(2)
        process.connected, rig.beat = True, {}
        await asyncio.sleep(5)
        assert not rig.beat
        process.reaches_store = True
        await rig.until(lambda: rig.beat, 2)
        assert rig.term() == 1


@pytest.mark.parametrize("away", ["store", "bus"])
@on_virtual_time
async def test_the_lease_stays_where_it_is_through_an_outage(tmp_path, away):
    async with HeadRig(tmp_path, 3) as rig:
        await rig.create()
        for away_s in (1, 4, 20):
            rig.store_is_up = away != "store"
            for process in rig.processes.values():
                process.connected = away != "bus"
            await asyncio.sleep(away_s)
            rig.store_is_up = True
            for name, process in rig.processes.items():
                process.connected = name != HEAD or away != "bus"
            # The holder is the last to connect again.
            await asyncio.sleep(1.5)
            rig.processes[HEAD].connected = True
            await asyncio.sleep(PROBATION_S + 2)
        assert (rig.leaders(), rig.term(), rig.timeline("failover")) == ([HEAD], 1, [])


@on_virtual_time
async def test_a_holder_that_alone_has_lost_the_store_is_replaced_once(tmp_path):
    async with HeadRig(tmp_path, 3) as rig:
        rig.processes[HEAD].reaches_store = False
        await rig.until(lambda: rig.leaders() not in ([], [HEAD]), 15)
        await asyncio.sleep(20)
        assert (len(rig.leaders()), rig.term()) == (1, 2)


@on_virtual_time
async def test_a_standby_gives_way_to_an_older_releases_supervisor_for_as_long_as_that_is_heard(tmp_path):
    async with HeadRig(tmp_path, 2) as rig:
        rig.kill_head()
        await rig.until(lambda: rig.leaders() == ["node-2"])
        older, beating = Mailbox(rig.wire("older")), Tasks()
        heartbeat = SupervisorHeartbeat(name="shards", pid=1, supports=frozenset(), map=rig.beat)
        beating.every(0.5, lambda: older.publish(subjects.SUPERVISOR_HEARTBEATS, heartbeat))
        await asyncio.sleep(15)
        assert (rig.leaders(), rig.term()) == ([], 2)
        beating.cancel()
        await rig.until(lambda: rig.leaders() == ["node-2"], 3)
