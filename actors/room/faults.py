"""What has gone wrong with this actor's rooms, so that it does not try the same thing for ever.

Each of these faults also flags its room, which alerts the operator. Another actor starts afresh.
"""

from collections import Counter
from collections.abc import Mapping

MOST_CRASHES = 3


class Faults:
    def __init__(self) -> None:
        self._crashes: Counter[tuple[str, str]] = Counter()
        self._crashed: set[str] = set()
        self._rejections: dict[str, list[str]] = {}

    def note_crash(self, room_id: str, work: str) -> None:
        """The rules threw during `work`, which the cluster would otherwise repeat: a kind of command, or a snapshot."""
        self._crashes[room_id, work] += 1
        self._crashed.add(room_id)

    def has_crashed(self, room_id: str) -> bool:
        return room_id in self._crashed

    def has_given_up(self, room_id: str, work: str) -> bool:
        return self._crashes[room_id, work] >= MOST_CRASHES

    def note_rejections(self, parts: Mapping[str, str]) -> None:
        """The store rejected these parts of a commit: rooms by their ids, and creates and joins by their keys."""
        for name, fault in parts.items():
            self._rejections.setdefault(name, []).append(fault)

    def rejection(self, name: str) -> str | None:
        return f"the store rejected its rows: {self._rejections[name][0]}" if name in self._rejections else None

    def is_unwritable(self, room_id: str) -> bool:
        """Even setting it aside or ending it was rejected."""
        return len(self._rejections.get(room_id, ())) > 1
