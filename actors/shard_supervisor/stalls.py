"""Actors that are heard but cannot reach the store. While this supervisor cannot either, nobody is to blame."""

from actors.shard_supervisor.census import Actor, Census
from actors.shard_supervisor.watch import Watch
from cluster.store.shards import try_writing
from cluster.wiring import Wiring

PATIENCE_S = 10
"""Longer than an actor takes to notice that its connection is broken and to make another."""
_SHUNNED_S = 60
_LONGEST_GAP_S = 3


class Stalls:
    def __init__(self, wiring: Wiring, census: Census, watch: Watch) -> None:
        self._store, self._census, self._watch = wiring.store, census, watch
        self._stuck_since: dict[Actor, float] = {}
        """Since then this supervisor has been able to write, without a gap."""
        self._wrote_at = 0.0

    async def check(self) -> None:
        census = self._census
        if not self._stuck():
            self._stuck_since.clear()
            return
        await self._store.write(try_writing)
        now = census.now()
        known = self._stuck_since if now - self._wrote_at <= _LONGEST_GAP_S else {}
        self._stuck_since, self._wrote_at = {actor: known.get(actor, now) for actor in self._stuck()}, now
        for actor, since in self._stuck_since.items():
            has_refuge = any(site.open and site.id != actor.node for site in census.sites())
            if now - since > PATIENCE_S * max(1, actor.patience / 2) and has_refuge:
                # Its neighbours probably share the broken link.
                if host := census.hosts.get(actor.node or ""):
                    host.shunned_until = now + _SHUNNED_S
                self._watch.end(actor, "store_unreachable", since=since)

    def _stuck(self) -> list[Actor]:
        census = self._census
        stalled = {shard.owner_id for shard in census.shards.values() if shard.stalled}
        return [
            actor
            for actor in census.actors.values()
            if census.is_fresh(actor) and (actor.taking or actor.id in stalled)
        ]
