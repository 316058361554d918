"""Rebuilding a shard's rooms from snapshots and the journal. One that cannot be rebuilt fails alone."""

import logging
import re
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from sqlalchemy import Connection
from sqlalchemy.exc import NoResultFound

from cluster.messages.journal import Entry, EntryRow, StoredEntry, unpack_entries, unpack_rows
from cluster.store.rooms.journal import StoredRooms
from cluster.store.rooms.listing import salvage
from engine.game import Game
from engine.registry import GAMES
from engine.room import capabilities, machine
from engine.room.kinds import KINDS, parse_command
from engine.room.snapshot import Unsupported, load_room
from engine.room.state import Room

log = logging.getLogger(__name__)

DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, NoResultFound)
"""What reading a value of the wrong shape raises."""

_ENTRY_START = re.compile(rb'\["(\w+)",(\d+),')


@dataclass
class Rebuilt:
    room: Room | None = None
    fault: str | None = None
    """Why there is no room."""
    lacks: str | None = None
    """The capability that this release would need to rebuild it, if that is why."""
    remains: Room | None = None
    """In place of the room, what `salvaged` found."""
    was_set_aside: bool = False
    entries: list[StoredEntry] = field(default_factory=list)
    """Those since its snapshot."""
    first_batch: int | None = None
    """The oldest batch that holds one of them."""
    last_number: int = -1

    def fail(self, fault: str, lacks: str | None = None) -> None:
        self.room, self.fault, self.lacks = None, fault, lacks


@dataclass(slots=True)
class _Unbuilt:
    start: Rebuilt | tuple[bytes, bytes | None]
    """The room as it was rebuilt earlier, or its snapshot."""
    entries: list[tuple[int, EntryRow]] = field(default_factory=list)
    """Each with its batch. The snapshot may hold the first of them already."""


class Recovery:
    """Fed the whole shard once, and then what has changed since, as often as wanted."""

    def __init__(self, shard_id: int, games: Mapping[str, Game] = GAMES) -> None:
        self.shard_id, self._games = shard_id, games
        self.batch = -1
        self.rooms: dict[str, Rebuilt] = {}
        self.unbuilt: dict[str, _Unbuilt] = {}

    def advance(self, stored: StoredRooms) -> None:
        self.feed(stored)
        self.rooms = {room_id: self.take(room_id) for room_id in stored.open_ids}

    def feed(self, stored: StoredRooms) -> None:
        """The last step for a new owner, which then `take`s each room when it needs it."""
        self.batch, snapshots = stored.batch, stored.snapshots
        self.unbuilt = {
            room_id: _Unbuilt(snapshots[room_id] if room_id in snapshots else self.rooms[room_id])
            for room_id in stored.open_ids
        }
        self.rooms = {}
        for batch, packed in stored.journal:
            for entry in self._readable(batch, packed):
                if (unbuilt := self.unbuilt.get(entry[0])) is not None:
                    unbuilt.entries.append((batch, entry))

    def oldest_batches(self) -> dict[str, int | None]:
        """For each unbuilt room, a batch before which the journal has nothing that it needs."""
        return {
            room_id: (each.start.first_batch if isinstance(each.start, Rebuilt) else None)
            or (each.entries[0][0] if each.entries else None)
            for room_id, each in self.unbuilt.items()
        }

    def take(self, room_id: str) -> Rebuilt:
        unbuilt = self.unbuilt.pop(room_id)
        rebuilt = unbuilt.start if isinstance(unbuilt.start, Rebuilt) else from_snapshot(*unbuilt.start, self._games)
        for batch, entry in unbuilt.entries:
            if entry[1] > rebuilt.last_number:
                rebuilt.first_batch = rebuilt.first_batch or batch
                _replay(rebuilt, Entry(*entry))
        return rebuilt

    def _readable(self, batch: int, packed: bytes) -> list[EntryRow]:
        try:
            return unpack_rows(packed)
        except ValueError:
            log.error("Batch %d of the journal is damaged", batch, extra={"shard": self.shard_id})
            # Each room still named in it gets an entry that cannot be replayed, and so does not quietly go back.
            named = _ENTRY_START.findall(packed)
            return [(room_id.decode(), int(number), 0, 0, None, {}) for room_id, number in named]


def salvaged(db: Connection, room_id: str) -> Room | None:
    """None if the room's rows are damaged too."""
    try:
        return salvage(db, room_id)
    except DAMAGE:
        return None


def describe_fault(error: Exception) -> str:
    """Its type and place. Not its message, which may name hidden cards."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{'/'.join(PurePath(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames[-3:]]
    return f"{type(error).__name__} at {' < '.join(reversed(places))}"


def from_snapshot(state: bytes, stranded: bytes | None, games: Mapping[str, Game]) -> Rebuilt:
    rebuilt = Rebuilt(was_set_aside=stranded is not None)
    try:
        rebuilt.room = load_room(state, games)
        rebuilt.last_number = rebuilt.room.entries
    except Unsupported as error:
        rebuilt.fail(f"this release lacks {error.capability}", error.capability)
    except Exception as error:
        rebuilt.fail(f"the snapshot cannot be loaded: {describe_fault(error)}")
    try:
        entries = unpack_entries(stranded) if stranded else []
    except ValueError:
        return Rebuilt(fault="the entries that were set aside with it are damaged", was_set_aside=True)
    for entry in entries:
        if entry.number > rebuilt.last_number:
            _replay(rebuilt, entry)
    return rebuilt


def _replay(rebuilt: Rebuilt, entry: StoredEntry) -> None:
    rebuilt.entries.append(entry)
    number = rebuilt.last_number = entry.number
    if (room := rebuilt.room) is None:
        return
    command = parse_command(entry.command)
    if number != room.entries + 1:
        rebuilt.fail(f"the journal has a gap before entry {number}")
    elif (version := entry.rules_version) > room.game.version:
        lacks = capabilities.rules(room.terms.game, version)
        rebuilt.fail(f"entry {number} was played under newer rules, version {version}", lacks)
    elif entry.command and command.t not in KINDS:
        lacks = capabilities.command(command.t)
        rebuilt.fail(f"entry {number} needs {lacks}, which this release lacks", lacks)
    else:
        try:
            machine.apply(room, entry.at, entry.seat, command)
        except Exception as error:
            rebuilt.fail(f"entry {number} cannot be replayed: {describe_fault(error)}")
