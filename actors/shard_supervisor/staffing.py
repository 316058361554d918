"""Keeping the right actors: one for each orphaned shard, a standby a node, two for new rooms, and no more."""

from collections import Counter
from math import ceil

from actors.shard_supervisor.census import NEVER, Actor, Census, Shard
from actors.shard_supervisor.handovers import Handovers
from actors.shard_supervisor.watch import Watch
from cluster.placement import READY_ACTORS, Site, plan_starts, refuges, standbys

LINGER_S = 15
"""An actor that is not needed stays this long, since it is costly to start another."""
_UNCLAIMED_S = 10


class Staffing:
    def __init__(self, census: Census, watch: Watch, handovers: Handovers) -> None:
        self._census, self._watch, self._handovers = census, watch, handovers

    def recover_orphans(self) -> None:
        census = self._census
        for shard in census.orphans():
            if (actor := self._rescuer(shard)) is None:
                break
            self._handovers.recover(shard, actor)
        for shard in list(census.shards.values()):
            # One that never had an owner may be about to get its first.
            settled = shard.epoch or census.now() - shard.known_at > _UNCLAIMED_S
            if settled and not shard.rooms and not shard.work and not census.owner(shard):
                self._handovers.drop(shard)

    def start_actors(self, waiting_rooms: int) -> None:
        census = self._census
        orphans = len(census.orphans())
        # An actor that nobody waits for must not take the CPU from one that players do.
        if not orphans and not waiting_rooms and census.now() < self._handovers.hurrying_until:
            return
        starting = Counter(actor.node for actor in census.actors.values() if actor.heard_at == NEVER)
        with_rooms = {shard.node for shard in census.shards.values() if shard.rooms}
        for node_id in plan_starts(census.sites(), orphans, waiting_rooms):
            # An actor that is retiring counts as a shard. A standby for it would be retired next, and so on for ever.
            if node_id in census.draining and not orphans and node_id not in with_rooms:
                continue
            host = census.hosts[node_id]
            # Starting is all CPU: more at once than there are cores only makes the first one later.
            if starting[node_id] < max(2, ceil(host.node.cores)) and census.now() >= host.start_after:
                starting[node_id] += 1
                self._watch.launch(node_id)

    def retire_one(self, waiting_rooms: int) -> None:
        census, sites = self._census, self._census.sites()
        if waiting_rooms or census.orphans():
            return
        surplus = sum(site.ready for site in sites if site.open) > READY_ACTORS
        by_id: dict[str | None, Site] = {site.id: site for site in sites}
        for shard in census.shards.values():
            site, owner = by_id.get(shard.node), census.owner(shard)
            if site and owner and census.is_empty(shard) and census.is_served(shard):
                unwanted = surplus or site.shards > site.limit
                if site.draining or (unwanted and census.now() - shard.used_at > LINGER_S):
                    self._handovers.retire(owner, shard)
                    return
        warm = census.warm_actors()
        for actor in warm:
            site = by_id.get(actor.node)
            if site and min(site.idle, sum(other.node == site.id for other in warm)) > standbys(site, sites):
                # Empty shards go first: an actor that has none can also take an orphan.
                spares = sum(other.ready - other.empty_shards for other in sites if other.open)
                unwanted = spares > READY_ACTORS or site.shards + site.idle - 1 > site.limit
                if site.draining or (unwanted and census.now() - actor.known_at > LINGER_S):
                    self._handovers.retire(actor, None)
                    return

    def _rescuer(self, shard: Shard) -> Actor | None:
        """The best warm actor. Players are waiting, so one on a draining node will do."""
        census = self._census
        sites = census.sites()
        welcome: dict[str | None, Site] = {site.id: site for site in refuges(sites)}
        suspect_node = shard.node if shard.lost and shard.lost[0] == "node_lost" else None

        def drawbacks(actor: Actor) -> tuple[bool, bool, float]:
            site = welcome.get(actor.node)
            return actor.node == suspect_node, site is None, site.shards / site.cores if site else 0

        usable = [actor for actor in census.warm_actors() if actor.node in welcome or not census.is_shunned(actor.node)]
        return min(usable, key=drawbacks, default=None)
