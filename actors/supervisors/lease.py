"""One term of a supervisor. It reaches the bus and the store through this, so that it is harmless once replaced."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from cluster.bus import Bus, Unsubscribe
from cluster.store import leases
from cluster.store.db.database import Store, StoreUnavailable
from cluster.store.rooms.shards import Fenced
from cluster.wiring import Wiring

P = ParamSpec("P")
T = TypeVar("T")


class Lease:
    """`heard_since` gives the time since which no other candidate can have missed this one, or None."""

    def __init__(self, wiring: Wiring, name: str, term: int, heard_since: Callable[[], float | None]) -> None:
        self.name, self.term = name, term
        self._store, self._heard_since = wiring.store, heard_since
        self._now = asyncio.get_running_loop().time
        self.confirmed_at = float("-inf")
        """When the latest transaction began in which the term was still this one."""
        self.is_lost = False
        self.bus = _FencedBus(wiring.bus, self)
        self.wiring = replace(wiring, bus=self.bus, store=_FencedStore(wiring.store, self))

    @property
    def is_sure(self) -> bool:
        """After a freeze or a break in the bus, only the store can tell whether a standby has taken over."""
        since = self._heard_since()
        return not self.is_lost and since is not None and self.confirmed_at >= since

    async def confirm(self) -> bool:
        began_at = self._now()
        term, _ = await self._store.read(leases.holding, self.name)
        if term == self.term:
            self.confirmed_at = max(self.confirmed_at, began_at)
        else:
            self.is_lost = True
        return not self.is_lost


class _FencedBus:
    def __init__(self, bus: Bus, lease: Lease) -> None:
        self._bus, self._lease = bus, lease
        self._callbacks: list[Callable[[], None]] = []

    @property
    def connected(self) -> bool:
        return self._bus.connected

    def publish(self, subject: str, payload: bytes) -> None:
        if self._lease.is_sure:
            self._bus.publish(subject, payload)

    def subscribe(self, subject: str, receive: Callable[[bytes], None]) -> Unsubscribe:
        return self._bus.subscribe(subject, receive)

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        """Kept here, since the real bus would keep every term's supervisor for ever."""
        self._callbacks.append(callback)

    def reconnected(self) -> None:
        for callback in self._callbacks:
            callback()


class _FencedStore:
    def __init__(self, store: Store, lease: Lease) -> None:
        self._store, self._lease = store, lease

    async def read(self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._store.read(work, *args, **kwargs)

    async def read_slowly(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._store.read_slowly(work, *args, **kwargs)

    async def write(self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        def in_term(db: Connection) -> T:
            leases.check_term(db, self._lease.name, self._lease.term)
            return work(db, *args, **kwargs)

        try:
            return await self._store.write(in_term)
        except Fenced as error:
            raise StoreUnavailable(str(error)) from None
