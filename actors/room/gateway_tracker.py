"""Whether players can reach this actor at all, judged by the gateways' heartbeats."""

import asyncio
from collections.abc import Callable

from cluster.messages.heartbeats import GatewayHeartbeat

BREAK_S = 1.5
"""A longer silence, or a longer commit, is an outage of ours."""

_FORGOTTEN_AFTER_S = 30


class GatewayTracker:
    def __init__(self, on_outage_over: Callable[[float], None]) -> None:
        self._on_outage_over = on_outage_over
        self._loop = asyncio.get_running_loop()
        self._heard_at: dict[str, float] = {}
        self._last_heard_at = self._loop.time()

    @property
    def in_reach(self) -> bool:
        return self._loop.time() - self._last_heard_at <= BREAK_S

    def heard(self, beat: GatewayHeartbeat) -> None:
        now = self._loop.time()
        silent_s = now - self._last_heard_at
        self._heard_at[beat["id"]] = self._last_heard_at = now
        if silent_s > BREAK_S:
            self._on_outage_over(silent_s)

    def is_alive(self, gateway_id: str) -> bool:
        return self._loop.time() - self._heard_at.get(gateway_id, float("-inf")) < _FORGOTTEN_AFTER_S
