"""What the shard supervisor asks of a room actor."""

from dataclasses import dataclass

from cluster.messages.base import Message


@dataclass(frozen=True)
class Preload(Message[None], kind="preload"):
    """Load a shard that another actor still serves, so that taking it is quick."""

    shard_id: int


@dataclass(frozen=True)
class Taken:
    epoch: int
    rooms: int
    loading: bool = False


@dataclass(frozen=True)
class Take(Message[Taken], kind="take"):
    """Raise the shard's epoch from `epoch`, and serve it."""

    shard_id: int
    epoch: int
    outage_s: float
    """How long its rooms have been unserved."""
    clock: float | None = None
    """The time now on its last owner's wall clock, which its deadlines go by."""
    term: int | None = None
    """The shard supervisor's. A take by one that has been replaced fails."""


@dataclass(frozen=True)
class Checkpoint(Message[None], kind="checkpoint"):
    """Snapshot every room that has journal entries."""


@dataclass(frozen=True)
class Release(Message[None], kind="release"):
    """Stop serving, snapshot every room, and exit."""


@dataclass(frozen=True)
class Retire(Message[None], kind="retire"):
    """Exit, unless the shard has rooms."""
