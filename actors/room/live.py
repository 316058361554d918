"""What a shard keeps about a room beside its state. None of this is in its snapshot."""

from dataclasses import dataclass, field

from engine.room.commands import Position
from engine.room.state import Room


@dataclass(slots=True)
class Route:
    """The way to a seat's socket."""

    gateway_id: str
    player_id: str
    connection: int
    network: str | None = None
    position: Position | None = None
    refused: dict[int, bytes] | None = None
    """Recent refusals by the gateway's serial number, so that a late copy of a refused command cannot succeed."""


@dataclass(slots=True)
class Spectators:
    shown_entry: int
    """The room's entry at its last public change."""
    by_gateway: dict[str, tuple[float, dict[str, str]]] = field(default_factory=dict)
    """When each gateway last named its spectators, and their names by id."""

    @property
    def names(self) -> dict[str, str]:
        return {player_id: name for _, names in self.by_gateway.values() for player_id, name in names.items()}


@dataclass(slots=True)
class LiveRoom:
    room: Room
    clock_offset: float
    """The `Wiring.clock_offset` that the room's times go by."""
    set_aside: bool = False
    """It could not be replayed. `room` is then only good for closing."""
    lacks: str | None = None
    """The capability for want of which it is set aside."""
    routes: dict[int, Route] = field(default_factory=dict)
    talk_ids: tuple[str, ...] = ()
    nearby_json: bytes | None = None
    """The last `nearby` frame, if it said anything."""
    warned: frozenset[tuple[str, str, str]] = frozenset()
    """The warnings about pairs of players that this actor has stored."""
    waits: dict[int, tuple[int, bytes]] | None = None
    """Each seat's last answer to `waits`, after its `seq`. Asking again must not cost a shared actor another search."""
    coaching: tuple[int, bytes] | None = None
    """Likewise the last answer to `coach`, after its `ask`. A practice room has one person."""
    spectators: Spectators | None = None

    @property
    def id(self) -> str:
        return self.room.terms.id
