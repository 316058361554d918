"""What a hand remembers, kept in the form that its views show."""

from dataclasses import dataclass, field, fields
from typing import Any

from engine.game import Json
from engine.laomazi.cards import SEATS


def _list_for_each_seat() -> list[list[Any]]:
    return [[] for _ in range(SEATS)]


@dataclass(slots=True)
class State:
    options: Json
    dealer: int
    opener: int
    turn: int | None
    hands: list[list[str]]
    decision: int = 0
    spent: list[str] = field(default_factory=list)
    """The cards played. Their suits stay secret: the engine picks them, so they would hint at the rest of a hand."""
    plays: list[list[Any]] = field(default_factory=list)
    """`[seat, ranks]` for every play so far."""
    passed: list[int] = field(default_factory=list)
    """The seats that have passed since the latest play."""
    skipped: list[int] = field(default_factory=list)
    """Those of them that had no choice. Secret."""
    bombs: list[Json] = field(default_factory=list)
    """`seat`, `rank`, `void` and `beaten` for every bomb played."""
    voided: list[list[str]] = field(default_factory=_list_for_each_seat)
    """The ranks of the bombs that each seat has forfeited. Secret."""
    calls: list[list[int]] = field(default_factory=_list_for_each_seat)

    def save(self) -> Json:
        return _copied({key: getattr(self, key) for key in _KEYS})

    @classmethod
    def load(cls, saved: Json) -> "State":
        return cls(**_copied(saved))


_KEYS = tuple(entry.name for entry in fields(State))


def _copied(saved: Json) -> Json:
    """A deep copy, several times quicker than `deepcopy` for knowing the layout."""
    return {
        **saved,
        **{key: saved[key].copy() for key in ("options", "spent", "passed", "skipped")},
        **{key: [item.copy() for item in saved[key]] for key in ("hands", "bombs", "voided", "calls")},
        "plays": [[seat, ranks.copy()] for seat, ranks in saved["plays"]],
    }
