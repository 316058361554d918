"""Finding a shard for each new room: an empty actor while there is one, else the shard with the fewest rooms."""

import asyncio
from collections import deque
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from actors.shard_supervisor.census import Actor, Census, Shard
from actors.shard_supervisor.handovers import Handovers
from cluster import refusals, subjects
from cluster.mailbox import Mailbox, NoAnswer
from cluster.store.schema import rooms
from cluster.wiring import Wiring
from engine.game import Json
from engine.words import Refusal

_FORWARD_S = 2
_WANTED_FOR_S = 5
"""A gateway asks again every 2 s for as long as it wants the room."""
_RETRY_S = 0.2
_OPENING_WAIT_S = 0.5


@dataclass(eq=False)
class _Order:
    asked_at: float
    answer: asyncio.Future[Json] = field(default_factory=lambda: asyncio.get_running_loop().create_future())


class Creating:
    def __init__(self, wiring: Wiring, census: Census, handovers: Handovers, mailbox: Mailbox) -> None:
        self._store, self._census, self._handovers, self._mailbox = wiring.store, census, handovers, mailbox
        self._rooms_per_actor = wiring.settings.rooms_per_actor
        self._orders: dict[str, _Order] = {}
        self._queue: deque[tuple[_Order, asyncio.Future[Shard | None]]] = deque()

    @property
    def waiting(self) -> int:
        """The rooms for which no actor has been found."""
        return max(0, len(self._queue) - len(self._handovers.opening))

    async def create(self, message: Json) -> Json:
        """A repeat of a create that is under way shares its outcome, and asks for no second actor."""
        if order := self._orders.get(message["room"]):
            order.asked_at = self._census.now()
            return await asyncio.shield(order.answer)
        order = self._orders[message["room"]] = _Order(self._census.now())
        try:
            order.answer.set_result(await self._carry_out(order, message))
        except Exception as error:
            order.answer.set_exception(error)
        finally:
            del self._orders[message["room"]]
        return order.answer.result()

    def place_waiting(self) -> None:
        census, opening = self._census, self._handovers.opening
        while len(opening) < len(self._queue) - sum(map(census.is_empty, self._with_space())):
            if (spare := self._spare()) is None:
                break
            self._handovers.open(spare)
        # Otherwise the first shard to open would get the whole of a burst.
        only_empty = any(census.now() - since < _OPENING_WAIT_S for since in opening.values())
        while self._queue:
            shard = min(self._with_space(), key=lambda shard: shard.rooms + shard.creating, default=None)
            if shard is not None and only_empty and not census.is_empty(shard):
                return
            if shard is None and not self.is_full():
                return
            _, placed = self._queue.popleft()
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
        census = self._census
        if not census.hosts or self._handovers.opening:
            return False
        for shard in census.shards.values():
            coming_back = shard.rooms or census.owner(shard)
            if coming_back and shard.rooms < self._rooms_per_actor and shard.node not in census.draining:
                return False
        sites = [site for site in census.sites() if not site.draining]
        hopeful = [site for site in sites if not site.doubted or census.now() < census.hosts[site.id].awaited_until]
        return all(site.shards >= site.limit for site in hopeful or sites)

    async def _carry_out(self, order: _Order, message: Json) -> Json:
        while self._is_wanted(order):
            shard = await self._place(order)
            if shard is None:
                shard = await self._home_of(message["room"])
                shard.creating += 1
            try:
                if (answer := await self._forward(order, shard, message)) is not None:
                    return answer
            finally:
                shard.creating -= 1
                shard.used_at = self._census.now()
                if self._queue:
                    self._census.changed()
            await asyncio.sleep(_RETRY_S)
        raise refusals.unavailable()

    async def _place(self, order: _Order) -> Shard | None:
        """None if the cluster is full."""
        placed: asyncio.Future[Shard | None] = asyncio.get_running_loop().create_future()
        self._queue.append((order, placed))
        self._census.changed()
        return await placed

    async def _home_of(self, room_id: str) -> Shard:
        """The room that filled the cluster may be this very one, whose answer was lost."""
        shard_id = await self._store.read(_shard_of, room_id)
        if shard_id not in self._census.shards:
            raise refusals.cluster_full()
        return self._census.shards[shard_id]

    async def _forward(self, order: _Order, shard: Shard, message: Json) -> Json | None:
        """None to look for a shard again. One that does not answer may have made the room, so it is asked first."""
        while self._is_wanted(order):
            try:
                answer = await self._mailbox.call(subjects.shard(shard.id), message, _FORWARD_S)
            except NoAnswer:
                if self._census.is_served(shard):
                    continue
            except Refusal as refusal:
                if refusal.code == "shard_full":
                    shard.rooms = max(shard.rooms, self._rooms_per_actor)
                elif refusal.code != "unavailable":
                    raise
            else:
                shard.rooms = max(shard.rooms, answer["rooms"])
                return answer
            break
        return None

    def _is_wanted(self, order: _Order) -> bool:
        return self._census.now() - order.asked_at < _WANTED_FOR_S

    def _with_space(self) -> list[Shard]:
        census = self._census
        return [
            shard
            for shard in census.shards.values()
            if shard.rooms + shard.creating < self._rooms_per_actor
            and not shard.work
            and shard.node not in census.draining
            and census.is_served(shard)
        ]

    def _spare(self) -> Actor | None:
        for site in sorted(self._census.sites(), key=lambda site: site.shards / site.cores):
            if site.open and site.shards < site.limit and (spare := self._census.spare_on(site.id)):
                return spare
        return None


def _shard_of(db: Connection, room_id: str) -> int | None:
    shard_id: int | None = db.scalar(select(rooms.c.shard_id).where(rooms.c.id == room_id))
    return shard_id
