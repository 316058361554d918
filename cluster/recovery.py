"""Rebuilding a shard's rooms from snapshots and the journal. One that cannot be rebuilt fails alone."""

import logging
import re
import traceback
from dataclasses import dataclass, field
from pathlib import PurePath

from cluster.store.rooms.journal import Entry, StoredRooms, unpack_entries
from engine.room import machine
from engine.room.state import Room, load_room

log = logging.getLogger(__name__)

_ENTRY_START = re.compile(rb'\["(\w+)",(\d+),')


@dataclass
class Rebuilt:
    room: Room | None = None
    fault: str | None = None
    """Why there is no room."""
    was_set_aside: bool = False
    entries: list[Entry] = field(default_factory=list)
    """Those since its snapshot."""
    first_batch: int | None = None
    """The oldest batch that holds one of them."""
    last_number: int = -1


class Recovery:
    """Fed the whole shard once, and then what has changed since, as often as wanted."""

    def __init__(self, shard_id: int) -> None:
        self.shard_id = shard_id
        self.batch = -1
        self.rooms: dict[str, Rebuilt] = {}

    def advance(self, stored: StoredRooms) -> None:
        self.batch = stored.batch
        self.rooms = {
            room_id: _from_snapshot(*stored.snapshots[room_id]) if room_id in stored.snapshots else self.rooms[room_id]
            for room_id in stored.open_ids
        }
        for batch, packed in stored.journal:
            for entry in self._readable(batch, packed):
                rebuilt = self.rooms.get(entry[0])
                if rebuilt is not None and entry[1] > rebuilt.last_number:
                    rebuilt.first_batch = rebuilt.first_batch or batch
                    _replay(rebuilt, entry)

    def _readable(self, batch: int, packed: bytes) -> list[Entry]:
        try:
            return unpack_entries(packed)
        except ValueError:
            log.error("Batch %d of the journal is damaged", batch, extra={"shard": self.shard_id})
            # Each room still named in it gets an entry that cannot be replayed, and so does not quietly go back.
            named = _ENTRY_START.findall(packed)
            return [(room_id.decode(), int(number), 0, 0, None, {"t": "damaged"}) for room_id, number in named]


def describe_fault(error: Exception) -> str:
    """Its type and place. Not its message, which may name hidden cards."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{'/'.join(PurePath(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames[-3:]]
    return f"{type(error).__name__} at {' < '.join(reversed(places))}"


def _from_snapshot(state: bytes, stranded: bytes | None) -> Rebuilt:
    rebuilt = Rebuilt(was_set_aside=stranded is not None)
    try:
        rebuilt.room = load_room(state)
        rebuilt.last_number = rebuilt.room.entries
    except Exception as error:
        rebuilt.fault = f"the snapshot cannot be loaded: {describe_fault(error)}"
    try:
        entries = unpack_entries(stranded) if stranded else []
    except ValueError:
        return Rebuilt(fault="the entries that were set aside with it are damaged", was_set_aside=True)
    for entry in entries:
        if entry[1] > rebuilt.last_number:
            _replay(rebuilt, entry)
    return rebuilt


def _replay(rebuilt: Rebuilt, entry: Entry) -> None:
    _, number, version, now, index, command = entry
    rebuilt.entries.append(entry)
    rebuilt.last_number = number
    room = rebuilt.room
    if room is None:
        return
    if number != room.entries + 1:
        rebuilt.fault = f"the journal has a gap before entry {number}"
    elif version > room.game.version:
        rebuilt.fault = f"entry {number} was played under newer rules, version {version}"
    else:
        try:
            machine.apply(room, now, index, command)
            return
        except Exception as error:
            rebuilt.fault = f"entry {number} cannot be replayed: {describe_fault(error)}"
    rebuilt.room = None
