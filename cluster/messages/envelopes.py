"""The two messages on the way of a move: commands to a shard, and frames to a gateway."""

from collections.abc import Iterator
from enum import IntEnum

import orjson

from cluster.bus import MOST_MESSAGE_BYTES
from engine.game import Json

Envelope = tuple[str, str, int, Json]
"""Room id, player id, connection number, command."""


class Mark(IntEnum):
    """What a gateway must know about a frame, so that it never parses one."""

    OTHER = 0
    STATE = 1
    EXIT = 2
    """The seat is gone: the room closed, or the player left it. The frame has passed `stamp_farewell`."""
    NOT_SEATED = 3
    """No frame. The shard knows no such seat, so the gateway asks the store."""
    REPLACED = 4
    """No frame. The player has a newer socket."""


Label = tuple[str, int, str, str | None, int]
"""Player id, connection number, room id, the command id that the frame answers, mark."""

Delivery = tuple[Label, bytes]

_LABEL_BYTES = 500
_MOST_COMMANDS = 200
"""An actor does nothing else while it applies one message."""


def pack_commands(gateway_id: str, envelopes: list[Envelope], epoch: int) -> Iterator[bytes]:
    """`epoch` is the shard's, as far as the gateway knows."""
    payload = orjson.dumps((gateway_id, envelopes, epoch)) if len(envelopes) <= _MOST_COMMANDS else None
    if payload is not None and (len(payload) <= MOST_MESSAGE_BYTES or len(envelopes) == 1):
        yield payload
    else:
        half = len(envelopes) // 2
        yield from pack_commands(gateway_id, envelopes[:half], epoch)
        yield from pack_commands(gateway_id, envelopes[half:], epoch)


def unpack_commands(payload: bytes) -> tuple[str, list[Envelope], int]:
    gateway_id, envelopes, epoch = orjson.loads(payload)
    return gateway_id, envelopes, epoch


def stamp_exit(at: float, frame: bytes) -> bytes:
    """Its time names a farewell, here and in the store. Its room would not: a player may leave one twice."""
    return b"%r %b" % (at, frame)


def unstamp_exit(stamped: bytes) -> tuple[float, bytes]:
    at, _, frame = stamped.partition(b" ")
    return float(at), frame


def split_deliveries(deliveries: list[Delivery]) -> Iterator[list[Delivery]]:
    """Runs that each fit one message."""
    start = size = 0
    for index, (_, frame) in enumerate(deliveries):
        size += len(frame) + _LABEL_BYTES
        if size > MOST_MESSAGE_BYTES and index > start:
            yield deliveries[start:index]
            start, size = index, len(frame) + _LABEL_BYTES
    yield deliveries[start:]


def pack_frames(shard_id: int, epoch: int, number: int, deliveries: list[Delivery]) -> bytes:
    """A line of labels, then one line a frame. With no frames it repeats the last number, to show up a loss."""
    head = orjson.dumps((shard_id, epoch, number, [label for label, _ in deliveries]))
    return b"\n".join([head, *[frame for _, frame in deliveries]])


def unpack_frames(payload: bytes) -> tuple[int, int, int, list[Label], list[bytes]]:
    head, *frames = payload.split(b"\n")
    shard_id, epoch, number, labels = orjson.loads(head)
    return shard_id, epoch, number, labels, frames
