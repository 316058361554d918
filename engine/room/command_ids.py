"""The ids of a player's latest commands, by which a repeat is known."""

from collections.abc import Iterable

import orjson

REMEMBERED_COMMANDS = 64


class CommandIds:
    """Kept as lines of JSON: searching a list of strings, strewn over memory, took 6% of an actor's time."""

    __slots__ = ("_count", "_lines")

    def __init__(self, ids: Iterable[str] = ()) -> None:
        lines = [orjson.dumps(each) for each in ids]
        self._lines, self._count = b"\n".join([b"", *lines, b""]), len(lines)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CommandIds) and self._lines == other._lines

    def __contains__(self, command_id: str | None) -> bool:
        return b"\n%b\n" % orjson.dumps(command_id) in self._lines

    def add(self, command_id: str) -> None:
        lines = self._lines
        if self._count < REMEMBERED_COMMANDS:
            self._count += 1
        else:
            lines = lines[lines.index(b"\n", 1) :]
        self._lines = b"%b%b\n" % (lines, orjson.dumps(command_id))

    def json(self) -> bytes:
        return b"[%b]" % self._lines[1:-1].replace(b"\n", b",")

    def listed(self) -> list[str]:
        """Oldest first."""
        ids: list[str] = orjson.loads(self.json())
        return ids
