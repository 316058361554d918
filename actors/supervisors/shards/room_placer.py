"""Finding a shard for each new room: an empty actor while there is one, else a shard on the least loaded node."""

import asyncio
from collections import Counter, deque
from dataclasses import dataclass, field

from actors.supervisors.shards.handovers import Handovers
from actors.supervisors.shards.state import ActorRecord, ClusterState, ShardRecord
from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.shard import Admitted, CreateRoom
from cluster.placement import ShardLoad
from cluster.spreading import home_for_room
from cluster.store.rooms.transfers import shard_of
from cluster.wiring import Wiring
from engine.room import capabilities
from engine.words import Refusal

_FORWARD_S = 2
_WANTED_FOR_S = 5
"""A gateway asks again every 2 s for as long as it wants the room."""
_RETRY_S = 0.2
_OPENING_WAIT_S = 0.5


@dataclass(eq=False)
class _Creation:
    message: CreateRoom
    asked_at: float
    answer: asyncio.Future[Admitted] = field(default_factory=lambda: asyncio.get_running_loop().create_future())


class RoomPlacer:
    def __init__(self, wiring: Wiring, cluster: ClusterState, handovers: Handovers, mailbox: Mailbox) -> None:
        self._store, self._cluster, self._handovers, self._mailbox = wiring.store, cluster, handovers, mailbox
        self._rooms_per_actor = wiring.settings.rooms_per_actor
        self._creations: dict[str, _Creation] = {}
        self._queue: deque[tuple[_Creation, asyncio.Future[ShardRecord | None]]] = deque()

    @property
    def waiting(self) -> int:
        """The rooms for which no actor has been found."""
        return max(0, len(self._queue) - len(self._handovers.opening))

    async def create(self, message: CreateRoom) -> Admitted:
        """A repeat of a create that is under way shares its outcome, and asks for no second actor."""
        if creation := self._creations.get(message.room_id):
            creation.asked_at = self._cluster.now()
            return await asyncio.shield(creation.answer)
        creation = self._creations[message.room_id] = _Creation(message, self._cluster.now())
        try:
            creation.answer.set_result(await self._carry_out(creation))
        except Exception as error:
            creation.answer.set_exception(error)
        finally:
            del self._creations[message.room_id]
        return creation.answer.result()

    def place_waiting(self) -> None:
        cluster, opening = self._cluster, self._handovers.opening
        while len(opening) < len(self._queue) - sum(map(cluster.is_empty, self._with_space())):
            if (spare := self._spare()) is None:
                break
            self._handovers.open(spare)
        # Otherwise the first shard to open would get the whole of a burst.
        only_empty = any(cluster.now() - since < _OPENING_WAIT_S for since in opening.values())
        while self._queue:
            creation, placed = self._queue[0]
            shard = self._best_for(creation.message.setup.game)
            if shard is not None and only_empty and not cluster.is_empty(shard):
                return
            if shard is None and not self.is_full():
                return
            self._queue.popleft()
            if not placed.done():
                if shard is not None:
                    shard.creating += 1
                placed.set_result(shard)

    def expire_waiting(self) -> None:
        for entry in [entry for entry in self._queue if not self._is_wanted(entry[0])]:
            self._queue.remove(entry)
            if not entry[1].done():
                entry[1].set_exception(refusals.unavailable())

    def can_place(self) -> bool:
        return bool(self._with_space() or self._handovers.opening or self._spare())

    def is_full(self) -> bool:
        """Whether waiting would not help: every node that takes rooms is at its limit of full shards."""
        cluster = self._cluster
        if not cluster.nodes or self._handovers.opening:
            return False
        for shard in cluster.shards.values():
            coming_back = shard.rooms or cluster.owner(shard)
            if coming_back and shard.rooms < self._rooms_per_actor and shard.node not in cluster.draining:
                return False
        sites = [site for site in cluster.sites() if not site.draining]
        hopeful = [site for site in sites if not site.doubted]
        return all(site.shards >= site.limit for site in hopeful or sites)

    async def _carry_out(self, creation: _Creation) -> Admitted:
        while self._is_wanted(creation):
            shard = await self._place(creation)
            if shard is None:
                shard = await self._home_of(creation.message.room_id)
                shard.creating += 1
            try:
                if (answer := await self._forward(creation, shard)) is not None:
                    return answer
            finally:
                shard.creating -= 1
                shard.used_at = self._cluster.now()
                if self._queue:
                    self._cluster.changed()
            await asyncio.sleep(_RETRY_S)
        raise refusals.unavailable()

    async def _place(self, creation: _Creation) -> ShardRecord | None:
        """None if the cluster is full."""
        placed: asyncio.Future[ShardRecord | None] = asyncio.get_running_loop().create_future()
        self._queue.append((creation, placed))
        self._cluster.changed()
        return await placed

    async def _home_of(self, room_id: str) -> ShardRecord:
        """The room that filled the cluster may be this very one, whose answer was lost."""
        shard_id = await self._store.read(shard_of, room_id)
        if shard_id not in self._cluster.shards:
            raise refusals.cluster_full()
        return self._cluster.shards[shard_id]

    async def _forward(self, creation: _Creation, shard: ShardRecord) -> Admitted | None:
        """None to look for a shard again. One that does not answer may have made the room, so it is asked first."""
        while self._is_wanted(creation):
            try:
                answer = await self._mailbox.call(subjects.shard(shard.id), creation.message, _FORWARD_S)
            except NoAnswer:
                if self._cluster.is_served(shard):
                    continue
            except Refusal as refusal:
                if refusal.code == "shard_full":
                    shard.rooms = max(shard.rooms, self._rooms_per_actor)
                elif refusal.code != "unavailable":
                    raise
            else:
                shard.rooms = max(shard.rooms, answer.rooms)
                return answer
            break
        return None

    def _is_wanted(self, creation: _Creation) -> bool:
        return self._cluster.now() - creation.asked_at < _WANTED_FOR_S

    def _best_for(self, game: str) -> ShardRecord | None:
        """A shard whose actor has the game. If no such shard has space, another one, which will refuse."""
        cluster, needed, with_space = self._cluster, capabilities.game(game), self._with_space()
        able = [shard for shard in with_space if (owner := cluster.owner(shard)) and needed in owner.supports]
        staying = [shard for shard in able if shard.giving_to is None]
        loads = [
            ShardLoad(shard.id, shard.node, shard.rooms + shard.creating, owner.cores_used)
            for shard in cluster.shards.values()
            if shard.node is not None and (owner := cluster.owner(shard))
        ]
        candidates = {shard.id for shard in staying or able or with_space}
        shard_id = home_for_room(cluster.sites(), loads, candidates, self._rooms_per_actor)
        return None if shard_id is None else cluster.shards[shard_id]

    def _with_space(self) -> list[ShardRecord]:
        cluster = self._cluster
        return [
            shard
            for shard in cluster.shards.values()
            if shard.rooms + shard.creating < self._rooms_per_actor
            and not shard.work
            and shard.node not in cluster.draining
            and shard.node not in cluster.parked
            and cluster.is_served(shard)
        ]

    def _spare(self) -> ActorRecord | None:
        rooms = Counter[str | None]()
        for shard in self._cluster.shards.values():
            rooms[shard.node] += shard.rooms + shard.creating
        # An actor that is opening has no rooms yet, and is about to get one.
        for site in sorted(self._cluster.sites(), key=lambda site: max(rooms[site.id], site.shards) / site.cores):
            if site.open and site.shards < site.limit and (spare := self._cluster.spare_on(site.id)):
                return spare
        return None
