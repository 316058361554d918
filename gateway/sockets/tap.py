"""A view of the bytes on a connection that aiohttp serves."""

import asyncio
from collections.abc import Callable


class Tap(asyncio.Protocol):
    """Stands between a transport and its protocol, and passes every event on.

    aiohttp reports only whole messages, and a lost connection only to a caller who is waiting for a message.
    The tap reports both the bytes and the loss as they happen. It does not look inside the bytes.
    """

    __slots__ = ("_admit", "_on_lost", "_protocol")

    def __init__(self, protocol: asyncio.Protocol, admit: Callable[[int], bool], on_lost: Callable[[], None]) -> None:
        """`admit` is given the size of each read. If it returns false, the read is discarded."""
        self._protocol, self._admit, self._on_lost = protocol, admit, on_lost

    def data_received(self, data: bytes) -> None:
        if self._admit(len(data)):
            self._protocol.data_received(data)

    def eof_received(self) -> bool | None:
        return self._protocol.eof_received()

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._protocol.connection_lost(exc)
        self._on_lost()
