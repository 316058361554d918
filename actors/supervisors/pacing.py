"""Keeps rooms that fall due together from flooding their shard."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from engine.room.commands import Command

READ_A_SHARD = 400
"""More than are sent at once, so that rooms which keep refusing do not block those behind them."""
BACKLOG_ROUND_S = 0.1
_AT_ONCE_A_SHARD = 50
_AGAIN_S = 0.5


class Errand(NamedTuple):
    key: str
    shard_id: int
    room_id: str
    commands: list[Command]


class Pacer:
    """An errand is under way until the store no longer shows it as due, or for `_AGAIN_S` at most."""

    def __init__(self) -> None:
        self._clock = asyncio.get_running_loop().time
        self._sent: dict[str, tuple[Errand, float]] = {}
        self.has_backlog = False

    def pick(self, due: Sequence[Errand]) -> list[tuple[int, str, Command]]:
        """What to send now. Among errands that have waited alike, the earlier in `due` goes first."""
        now, before = self._clock(), self._sent
        self._sent = {each.key: before[each.key] for each in due if each.key in before and before[each.key][0] == each}
        under_way = Counter(errand.shard_id for errand, at in self._sent.values() if now - at < _AGAIN_S)
        picked: list[tuple[int, str, Command]] = []
        self.has_backlog = False
        for errand in sorted(due, key=self._sent_at):
            if now - self._sent_at(errand) < _AGAIN_S:
                break
            if under_way[errand.shard_id] >= _AT_ONCE_A_SHARD:
                self.has_backlog = self.has_backlog or errand.key not in self._sent
                continue
            under_way[errand.shard_id] += 1
            self._sent[errand.key] = errand, now
            picked += [(errand.shard_id, errand.room_id, command) for command in errand.commands]
        return picked

    def _sent_at(self, errand: Errand) -> float:
        return self._sent[errand.key][1] if errand.key in self._sent else float("-inf")
