"""Writes the timeline in the background, so that no failover waits for it."""

import logging
from collections import deque
from typing import Any

from cluster.store.operators.timeline import Cause, Event, Kind, record_events
from cluster.wiring import Wiring

log = logging.getLogger(__name__)

_MOST_UNWRITTEN = 1000


class TimelineWriter:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._unwritten: deque[Event] = deque(maxlen=_MOST_UNWRITTEN)

    def note(self, kind: Kind, cause: Cause, **facts: Any) -> None:
        log.info("%s (%s): %s", kind, cause, facts, extra={"shard": facts.get("shard_id")})
        self._unwritten.append(Event(self._wiring.clock(), kind, cause, **facts))

    async def write(self) -> None:
        if events := list(self._unwritten):
            await self._wiring.store.write(record_events, events)
            while self._unwritten and self._unwritten[0] in events:
                self._unwritten.popleft()
