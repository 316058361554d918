"""The counts of all actors and gateways added up, so that they do not fall when a process ends."""

import asyncio
from typing import Any, TypeVar

from cluster.messages.heartbeats import ActorHeartbeat, GatewayHeartbeat
from cluster.runtime.metrics import BUCKETS_S, Counts, Durations, no_durations

H = TypeVar("H", ActorHeartbeat, GatewayHeartbeat)

_FORGOTTEN_AFTER_S = 600


class Totals:
    """Counts from the first heartbeat that it is given of each process."""

    def __init__(self) -> None:
        self._clock = asyncio.get_running_loop().time
        self._last: dict[str, tuple[float, Any]] = {}
        self.counts = Counts(moves=0, commits=no_durations(), commands=no_durations(), cpu_s={"actor": 0, "gateway": 0})

    def add_actor(self, beat: ActorHeartbeat) -> None:
        if (before := self._add("actor", beat)) is not None:
            self.counts["moves"] += max(0, beat["moves"] - before["moves"])
            _grow(self.counts["commits"], beat["commits"], before["commits"])

    def add_gateway(self, beat: GatewayHeartbeat) -> None:
        if (before := self._add("gateway", beat)) is not None:
            _grow(self.counts["commands"], beat["commands"], before["commands"])

    def _add(self, role: str, beat: H) -> H | None:
        """Returns the same process's heartbeat before this one."""
        now, last = self._clock(), self._last.get(beat["id"])
        self._last[beat["id"]] = now, beat
        if last is None:
            self._last = {key: heard for key, heard in self._last.items() if now - heard[0] < _FORGOTTEN_AFTER_S}
            return None
        before: H = last[1]
        self.counts["cpu_s"][role] += max(0, beat["cpu_s"] - before["cpu_s"])
        return before


def quantile_s(later: Durations, earlier: Durations, share: float) -> float | None:
    """Of what was observed between the two, estimated within its bucket as Prometheus does. None if nothing was."""
    counts = [after - before for after, before in zip(later["counts"], earlier["counts"], strict=True)]
    rank, lower_s = share * sum(counts), 0.0
    if not rank:
        return None
    for upper_s, count in zip(BUCKETS_S, counts, strict=False):
        if rank <= count:
            return lower_s + (upper_s - lower_s) * rank / count
        rank, lower_s = rank - count, upper_s
    return lower_s


def _grow(total: Durations, now: Durations, before: Durations) -> None:
    # A process of another release may have other buckets.
    if now["sum_s"] > before["sum_s"] and len(now["counts"]) == len(total["counts"]):
        columns = zip(total["counts"], now["counts"], before["counts"], strict=True)
        total["counts"] = [so_far + after - earlier for so_far, after, earlier in columns]
        total["sum_s"] += now["sum_s"] - before["sum_s"]
