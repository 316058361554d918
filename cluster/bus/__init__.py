"""The message bus as the cluster relies on it: at most once, and it keeps nothing."""

from collections.abc import Callable
from typing import Protocol

Unsubscribe = Callable[[], None]

MOST_MESSAGE_BYTES = 900_000
"""NATS refuses a message over 1 MB."""


class Bus(Protocol):
    @property
    def connected(self) -> bool: ...

    def publish(self, subject: str, payload: bytes) -> None:
        """Never waits and never raises: what cannot be sent is a lost message."""

    def subscribe(self, subject: str, receive: Callable[[bytes], None]) -> Unsubscribe:
        """Takes effect before any later `publish` of this connection. Subjects have no wildcards."""

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        """Called when the connection is back after a break in which messages may have been lost."""
