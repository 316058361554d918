"""A cluster on paper, which carries out plans as the shard supervisor does."""

from collections import Counter
from dataclasses import replace

from cluster.packing import plan_packing, plan_reshaping
from cluster.placement import Move, NodeCapacity, ShardLoad
from cluster.spreading import home_for_room, plan_evening, receiver, rooms_differ


class PaperCluster:
    """Each node is a list of shards, and a shard is its rooms, or its rooms and the cores that it uses."""

    def __init__(self, *nodes, cores=2, limit=4, rooms_per_actor=2000):
        self.sites, self.shards, self.rooms_per_actor, self.moved = [], {}, rooms_per_actor, 0
        self._last_id = 0
        for shards in nodes:
            node = self.add_node(cores, limit)
            for shard in shards:
                self.add_shard(node, *(shard if isinstance(shard, tuple) else (shard, 0)))

    @property
    def loads(self):
        return list(self.shards.values())

    def add_node(self, cores=2, limit=4):
        self.sites.append(NodeCapacity(f"n{len(self.sites)}", cores, limit))
        return self.sites[-1].id

    def add_shard(self, node, rooms=0, cores_used=0):
        self._last_id += 1
        self.shards[self._last_id] = ShardLoad(self._last_id, node, rooms, cores_used)
        return self.shards[self._last_id]

    def mark(self, node, **facts):
        self.sites = [replace(site, **facts) if site.id == node else site for site in self.sites]

    def change(self, shard_id, **facts):
        self.shards[shard_id] = replace(self.shards[shard_id], **facts)

    def layout(self):
        return [sorted((s.rooms for s in self.loads if s.node == site.id), reverse=True) for site in self.sites]

    def rooms(self):
        return [sum(shards) for shards in self.layout()]

    def work(self):
        return [sum(shard.work for shard in self.loads if shard.node == site.id) for site in self.sites]

    def apply(self, step):
        giver, site = self.shards[step.shard_id], next(site for site in self.sites if site.id == step.to_node)
        assert giver.movable and site.open and site.id not in giver.unfit_nodes
        if isinstance(step, Move):
            self.moved += giver.rooms
            self.change(giver.id, node=site.id)
            return
        assert giver.divisible and 0 < step.rooms <= giver.rooms
        if step.to_shard is not None:
            taker = self.shards[step.to_shard]
        else:
            taker = "new" if site.id == giver.node else receiver(giver, site, self.loads, self.rooms_per_actor)
        taker = self.add_shard(site.id) if taker == "new" else taker
        rooms = 0 if taker is None else min(step.rooms, self.rooms_per_actor - taker.rooms)
        if rooms:
            cores, self.moved = giver.cores_used * rooms / giver.rooms, self.moved + rooms
            self.change(taker.id, rooms=taker.rooms + rooms, cores_used=taker.cores_used + cores)
            self.change(giver.id, rooms=giver.rooms - rooms, cores_used=giver.cores_used - cores)
            if rooms == giver.rooms:
                del self.shards[giver.id]

    def settle(self, plan):
        """Returns the rounds that it took, and fails if there is no end."""
        for rounds in range(60):
            if not (steps := plan()):
                return rounds
            for step in steps:
                self.apply(step)
        raise AssertionError(f"still moving: {self.layout()}")

    def even_out(self, by_load=None):
        by_load = rooms_differ(self.sites, self.loads) if by_load is None else by_load
        return self.settle(lambda: plan_evening(self.sites, self.loads, self.rooms_per_actor, by_load=by_load))

    def pack(self, parked):
        for node in parked:
            self.mark(node, parked=True)
        return self.settle(lambda: plan_packing(self.sites, self.loads, self.rooms_per_actor))

    def reshape(self):
        """Returns the causes."""
        causes = []

        def plan():
            planned = [each for site in self.sites if (each := plan_reshaping(site, self.loads, self.rooms_per_actor))]
            causes.extend(cause for _, cause in planned)
            return [give for give, _ in planned]

        self.settle(plan)
        return causes

    def create(self, rooms):
        """With an actor ready wherever the budget allows one."""
        for _ in range(rooms):
            counts = Counter(shard.node for shard in self.loads)
            if site := next((site for site in self.sites if site.open and counts[site.id] < site.limit), None):
                self.add_shard(site.id)
            with_space = {shard.id for shard in self.loads if shard.rooms < self.rooms_per_actor}
            home = home_for_room(self.sites, self.loads, with_space, self.rooms_per_actor)
            self.change(home, rooms=self.shards[home].rooms + 1)
