"""The two messages on the way of a move: commands to a shard, and frames to a gateway.

Every move pays for these, so they travel as arrays. Their shapes can change only together with the store's format.
What occurs once for each move or frame is a plain tuple, since orjson needs a call into Python for a named one.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import orjson

from cluster.bus import MOST_MESSAGE_BYTES
from cluster.messages.codec import encode
from engine.room.commands import Command
from engine.room.kinds import parse_command

_LABEL_BYTES = 500
_MOST_COMMANDS = 200
"""An actor does nothing else while it applies one message."""


Envelope = tuple[str, str, int, int, Command]
"""Room, player, connection, serial and command. The serial counts the socket's commands, and a repeat keeps its own."""


class CommandBatch(NamedTuple):
    gateway_id: str
    epoch: int
    """The shard's, as far as the gateway knows."""
    envelopes: list[Envelope]


class Mark(IntEnum):
    """What a gateway must know about a frame, so that it never parses one."""

    OTHER = 0
    STATE = 1
    EXIT = 2
    """The seat is gone: the room closed, or the player left it. The frame has passed `stamp_exit`."""
    NOT_SEATED = 3
    """No frame. The shard knows no such seat, so the gateway asks the store."""
    REPLACED = 4
    """No frame. The player has a newer socket."""
    MOVED = 5
    """The room has gone to another shard. In place of a frame comes `pack_new_shard`."""


Label = tuple[str, int, str, str | None, int]
"""Player, connection, room, the id of the command that the frame answers, and the `Mark`."""
Delivery = tuple[Label, bytes]


class FrameBatch(NamedTuple):
    shard_id: int
    epoch: int
    number: int
    """It counts the shard's batches to this gateway. One without frames repeats the last number, to reveal a loss."""
    deliveries: list[Delivery]


def pack_commands(batch: CommandBatch) -> Iterator[bytes]:
    envelopes = batch.envelopes
    payload = encode(batch) if len(envelopes) <= _MOST_COMMANDS else None
    if payload is not None and (len(payload) <= MOST_MESSAGE_BYTES or len(envelopes) == 1):
        yield payload
    else:
        half = len(envelopes) // 2
        yield from pack_commands(batch._replace(envelopes=envelopes[:half]))
        yield from pack_commands(batch._replace(envelopes=envelopes[half:]))


def unpack_commands(payload: bytes) -> CommandBatch:
    gateway_id, epoch, listed = orjson.loads(payload)
    envelopes = [
        (room_id, player_id, connection, serial, parse_command(command))
        for room_id, player_id, connection, serial, command in listed
    ]
    return CommandBatch(gateway_id, epoch, envelopes)


def stamp_exit(at: float, frame: bytes) -> bytes:
    """The time identifies a seat's exit, here and in the store. The room would not: a player may leave one twice."""
    return b"%r %b" % (at, frame)


def unstamp_exit(stamped: bytes) -> tuple[float, bytes]:
    at, _, frame = stamped.partition(b" ")
    return float(at), frame


def pack_new_shard(shard_id: int, epoch: int) -> bytes:
    return b"%d %d" % (shard_id, epoch)


def unpack_new_shard(packed: bytes) -> tuple[int, int]:
    shard_id, epoch = packed.split()
    return int(shard_id), int(epoch)


def split_deliveries(deliveries: list[Delivery]) -> Iterator[list[Delivery]]:
    """Runs that each fit one message."""
    start = size = 0
    for index, (_, frame) in enumerate(deliveries):
        size += len(frame) + _LABEL_BYTES
        if size > MOST_MESSAGE_BYTES and index > start:
            yield deliveries[start:index]
            start, size = index, len(frame) + _LABEL_BYTES
    yield deliveries[start:]


def pack_frames(batch: FrameBatch) -> bytes:
    """A line of labels, and then one line for each frame."""
    head = encode((batch.shard_id, batch.epoch, batch.number, [label for label, _ in batch.deliveries]))
    return b"\n".join([head, *[frame for _, frame in batch.deliveries]])


def unpack_frames(payload: bytes) -> FrameBatch:
    head, *frames = payload.split(b"\n")
    shard_id, epoch, number, labels = orjson.loads(head)
    return FrameBatch(shard_id, epoch, number, list(zip(labels, frames, strict=True)))
