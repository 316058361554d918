"""Rebuilding a shard's rooms while it already serves. A room that somebody asks for goes first."""

import asyncio
from collections.abc import Callable
from itertools import islice

from actors.room.faults import Faults
from actors.room.live import LiveRoom
from actors.room.runner import RoomRunner
from cluster.recovery import Rebuilt, Recovery, salvaged
from cluster.store.db.database import Store, StoreUnavailable

_ROOMS_AT_ONCE = 10
_REST_S = 0.02


class Loading:
    def __init__(
        self,
        store: Store,
        recovery: Recovery,
        clock_offset: float,
        runner: RoomRunner,
        faults: Faults,
        on_loaded: Callable[[LiveRoom, float], None],
    ) -> None:
        """`on_loaded` gets each room, and how long it has been unserved."""
        self._store, self._recovery, self._clock_offset = store, recovery, clock_offset
        self._runner, self._faults, self._on_loaded = runner, faults, on_loaded
        self._loop = asyncio.get_running_loop()
        self._unserved_since = self._loop.time()
        self._failed: dict[str, Rebuilt] = {}
        self._stopped = False
        runner.await_loading(recovery, self._load)

    def note_outage(self, outage_s: float) -> None:
        self._unserved_since = min(self._unserved_since, self._loop.time() - outage_s)

    def stop(self) -> None:
        self._stopped = True

    def load_some(self) -> None:
        for room_id in list(islice(self._recovery.unbuilt, _ROOMS_AT_ONCE)):
            self._load(room_id)

    async def load_the_rest(self, on_lost: Callable[[Exception], None]) -> None:
        while self._runner.unloaded and not self._stopped:
            for room_id, rebuilt in list(self._failed.items()):
                try:
                    rebuilt.remains = await self._store.read(salvaged, room_id)
                except StoreUnavailable as error:
                    on_lost(error)
                    return
                self._adopt(room_id, self._failed.pop(room_id))
            await asyncio.sleep(_REST_S)
            self.load_some()

    def _load(self, room_id: str) -> None:
        if room_id in self._recovery.unbuilt and not self._stopped:
            rebuilt = self._recovery.take(room_id)
            if (rejection := self._faults.rejection(room_id)) is not None:
                rebuilt.fail(rejection)
            if rebuilt.room is None:
                self._failed[room_id] = rebuilt
            else:
                self._adopt(room_id, rebuilt)

    def _adopt(self, room_id: str, rebuilt: Rebuilt) -> None:
        runner = self._runner
        runner.unloaded.remove(room_id)
        runner.adopt(room_id, rebuilt, self._clock_offset)
        if (live := runner.rooms.get(room_id)) is not None:
            self._on_loaded(live, self._loop.time() - self._unserved_since)
        runner.free(room_id)
