"""The skeleton that the games share: a `State` that holds the data, and modules of functions that work on it.

`StateHand` joins them into the `Hand` of engine/game.py. docs/games/adding-a-game.md describes every file.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from engine.game import Event, Hand, Json
from engine.moves import Move
from engine.saving import Saved


@dataclass(slots=True, kw_only=True)
class BaseState(Saved):
    """What every game's `State` has."""

    decision: int = 0
    """The rules add to it whenever they ask the seats a new question. See `Hand.decision`."""
    events: list[Event] = field(init=False, default_factory=list)
    """The rules append to it. It is emptied before each move."""


S = TypeVar("S", bound=BaseState)
S_contra = TypeVar("S_contra", bound=BaseState, contravariant=True)


class Rules(Protocol[S_contra]):
    """A game's `rules` module."""

    def waiting(self, state: S_contra) -> Sequence[int]:
        """The seats that have a legal move. The hand is over when there are none."""

    def legal(self, state: S_contra, seat: int) -> list[Move]:
        """The moves of a seat that is waited for."""

    def apply(self, state: S_contra, seat: int, move: Move) -> None:
        """Make the move of a seat that is waited for, or raise `IllegalMove` before changing anything."""


class Scoring(Protocol[S_contra]):
    """A game's `scoring` module. Both functions take a finished hand."""

    def payments(self, state: S_contra) -> list[Json]:
        """Who pays whom, and why."""

    def result(self, state: S_contra) -> Json:
        """See `Hand.result`."""


class View(Protocol[S_contra]):
    """A game's `view` module. `Hand` defines the methods of the same names."""

    def public_view(self, state: S_contra) -> Json: ...

    def private_view(self, state: S_contra, seat: int) -> Json: ...

    def summary(self, state: S_contra) -> Json: ...


class StateHand(Hand, Generic[S]):
    """A hand that keeps all its data in `state`. A subclass names its game's three modules."""

    __slots__ = ("_waiting", "decision", "events", "result", "state")

    _rules: Rules[S]
    _scoring: Scoring[S]
    _view: View[S]

    def __init__(self, state: S) -> None:
        self.state = state
        self._read_state()

    def _read_state(self) -> None:
        state = self.state
        self.events, self.decision = state.events, state.decision
        self._waiting = self._rules.waiting(state)
        self.result = None if self._waiting else self._scoring.result(state)

    def waiting(self) -> Sequence[int]:
        return self._waiting

    def legal(self, seat: int) -> list[Move]:
        return self._rules.legal(self.state, seat) if seat in self._waiting else []

    def _apply(self, seat: int, move: Move) -> None:
        self.state.events = []
        self._rules.apply(self.state, seat, move)
        self._read_state()

    def public_view(self) -> Json:
        return self._view.public_view(self.state)

    def private_view(self, seat: int) -> Json:
        return self._view.private_view(self.state, seat)

    def summary(self) -> Json:
        if self.result is None:
            raise ValueError("A hand has no summary until it is over")
        return self._view.summary(self.state)

    def save(self) -> Json:
        return self.state.save()
