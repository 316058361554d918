"""An entry of the journal: one command that changed a room, with all that is needed to apply it again."""

from typing import Generic, NamedTuple, TypeVar

from cluster.messages.codec import decode, encode
from engine.game import Json
from engine.room.commands import Command

C = TypeVar("C", Command, Json)


class Entry(NamedTuple, Generic[C]):
    room_id: str
    number: int
    """It counts the room's entries from 1."""
    rules_version: int
    at: float
    seat: int | None
    command: C


NewEntry = Entry[Command]
StoredEntry = Entry[Json]
"""Its command is parsed only when it is replayed, so a room that is set aside keeps what a newer release wrote."""
EntryRow = tuple[str, int, int, float, int | None, Json]
"""The same as a plain tuple, which is read several times as fast."""
_ROWS = list[EntryRow]


def pack_entries(entries: list[NewEntry] | list[StoredEntry]) -> bytes:
    return encode(entries)


def unpack_entries(packed: bytes) -> list[StoredEntry]:
    """Raises `ValueError` if they are damaged."""
    return [Entry(*row) for row in unpack_rows(packed)]


def unpack_rows(packed: bytes) -> list[EntryRow]:
    """Raises `ValueError` if they are damaged."""
    return decode(_ROWS, packed)
