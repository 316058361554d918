"""What one seat knows when it must choose. The search is given this and never the hand, so it cannot peek."""

from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from engine.game import Event, Hand, Json
from engine.moves import Move
from engine.options import Options
from engine.saving import as_json
from engine.shuffle import Draws


@dataclass(frozen=True, slots=True)
class Knowledge:
    seat: int
    options: Options
    events: list[Event]
    """All that the seat was sent since the deal, in one list. Grouping them by move would show the hidden passes."""
    view: Json
    legal: list[Move]

    def draws(self) -> Draws:
        """Positions that look the same to the seat get the same numbers."""
        return Draws(orjson.dumps(self, option=orjson.OPT_SORT_KEYS).decode(), (), "search")

    def events_of(self, *kinds: str) -> Iterator[Event]:
        return (event for event in self.events if event["e"] in kinds)


class Observer:
    """Follows a hand from its deal, and can tell what any seat knows."""

    def __init__(self, hand: Hand, options: Options) -> None:
        self.hand, self._options = hand, dict(options)
        self._events: list[Event] = as_json(hand.events)

    def apply(self, seat: int, move: Move) -> None:
        """Raises `IllegalMove`."""
        self.hand.apply(seat, move)
        self._events += as_json(self.hand.events)

    def knowledge(self, seat: int) -> Knowledge:
        events = [event for event in self._events if event.get("to", seat) == seat]
        return Knowledge(seat, self._options, events, as_json(self.hand.view(seat)), as_json(self.hand.legal(seat)))
