"""Whether players can reach this actor at all, judged by the gateways' heartbeats."""

import asyncio
from collections.abc import Callable, Iterable

from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, GatewayHeartbeat

BREAK_S = 1.5
"""A longer silence, or a longer commit, is an outage of ours."""

_LATE_AFTER_S = 1.5 * HEARTBEAT_INTERVAL_S
_FORGOTTEN_AFTER_S = 30


class GatewayTracker:
    def __init__(self, on_outage_over: Callable[[float], None]) -> None:
        self._on_outage_over = on_outage_over
        self._loop = asyncio.get_running_loop()
        self._heard_at: dict[str, float] = {}
        self._lost: set[str] = set()
        self._last_heard_at = self._loop.time()

    @property
    def in_reach(self) -> bool:
        return self._loop.time() - self._last_heard_at <= BREAK_S

    def heard(self, beat: GatewayHeartbeat) -> None:
        now = self._loop.time()
        silent_s = now - self._last_heard_at
        self._heard_at[beat["id"]] = self._last_heard_at = now
        self._lost.discard(beat["id"])
        if silent_s > BREAK_S:
            self._on_outage_over(silent_s)

    def may_be_lost(self, gateway_id: str) -> bool:
        """Its heartbeat is late, and `newly_lost` has not named it yet."""
        now = self._loop.time()
        return gateway_id not in self._lost and now - self._heard_at.get(gateway_id, now) > _LATE_AFTER_S

    def newly_lost(self, in_use: Iterable[str]) -> set[str]:
        """Each gateway is named once for each silence. One may die before this actor has heard its first heartbeat."""
        now = self._loop.time()
        lost = {each for each in in_use if now - self._heard_at.setdefault(each, now) > BREAK_S} - self._lost
        self._lost |= lost
        return lost

    def is_alive(self, gateway_id: str) -> bool:
        return self._loop.time() - self._heard_at.get(gateway_id, float("-inf")) < _FORGOTTEN_AFTER_S
