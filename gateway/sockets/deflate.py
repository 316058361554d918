"""The small form of a socket's frames, for a client whose `hello` has `"deflate": true`.

A frame differs little from the last of its kind, so that one is its preset dictionary. A socket keeps one frame where
permessage-deflate would keep a compressor and an inflater, and no client can make the gateway inflate anything.
"""

import zlib

_STATE, _WAITS, _WATCHING, _HALL, _SPECTATORS = range(5)
_LANES = {b"stat": _STATE, b"wait": _WAITS, b"watc": _WATCHING, b"hall": _HALL, b"spec": _SPECTATORS}
"""By the start of `t`. Lanes share nothing, so text that others can change during a hand never meets a seat's cards."""
_KIND = slice(len('{"t":"'), len('{"t":"stat'))
_LANE_BYTES = [bytes([lane]) for lane in _LANES.values()]

_LEVEL, _WINDOW_BITS, _MEMORY_LEVEL = 1, 13, 4
_DICTIONARY_BYTES = 6 * 1024
_SIZE_STEP = 32
"""A card that is in the seat's hand too compresses a byte or two better, and TLS does not hide a frame's size."""


class Deflater:
    __slots__ = ("_previous",)

    _latest = (b"", b"", b"", b"")
    """Spectators and a hall's members are sent the same frames, so one result serves them all."""

    def __init__(self) -> None:
        self._previous = [b""] * len(_LANES)

    def deflated(self, frame: bytes) -> bytes | None:
        """None for a kind of frame that goes as text."""
        lane = _LANES.get(frame[_KIND])
        if lane is None:
            return None
        previous = self._previous[lane]
        latest_frame, latest_previous, packed, tail = Deflater._latest
        if frame is not latest_frame or previous != latest_previous:
            packer = zlib.compressobj(_LEVEL, zlib.DEFLATED, -_WINDOW_BITS, _MEMORY_LEVEL, 0, previous)
            packed, tail = _LANE_BYTES[lane] + packer.compress(frame) + packer.flush(), frame[-_DICTIONARY_BYTES:]
            if lane <= _WAITS:
                packed += bytes(-len(packed) % _SIZE_STEP)
            Deflater._latest = frame, previous, packed, tail
        self._previous[lane] = tail
        return packed


class Inflater:
    """A client's side. Each socket needs a new one."""

    def __init__(self) -> None:
        self._previous: dict[int, bytes] = {}

    def inflated(self, message: bytes) -> bytes:
        unpacker = zlib.decompressobj(-zlib.MAX_WBITS, self._previous.get(message[0], b""))
        frame = self._previous[message[0]] = unpacker.decompress(message[1:])
        return frame
