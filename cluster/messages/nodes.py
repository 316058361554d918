"""What keeps a node at work while it is out of Ray's reach."""

from dataclasses import dataclass

from cluster.bus import subjects
from cluster.messages.base import Message

REJOIN_EVERY_S = 1


@dataclass(frozen=True)
class Rejoin(Message[None], kind="rejoin"):
    """From a node that has lost its place in Ray to the shard supervisor, which drains it when its turn comes."""

    node_id: str


@dataclass(frozen=True)
class StartGuest(Message[None], kind="start_guest"):
    """To a room actor's process: run another room actor as well."""

    actor_id: str


def process_subject(process_id: str) -> str:
    """Unlike that of its first actor, it is served for as long as the process runs."""
    return subjects.actor(f"{process_id}+process")
