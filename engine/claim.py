"""One card on offer to several seats, which answer in any order and unseen by each other."""

from collections.abc import Callable
from dataclasses import dataclass, field

from engine.game import Json
from engine.moves import Move
from engine.saving import Keys, as_json, loaded

_MOVE = Keys("do", "cards", "groups", "value", "choose")

Priority = Callable[[int, Move], int]
"""How strong a seat's answer is. A pass is 0; equal answers all get the card."""


@dataclass(slots=True)
class Claim:
    offers: dict[int, list[Move]]
    """The moves of each seat that was asked, its pass included."""
    answers: dict[int, Move] = field(default_factory=dict)

    def waiting(self) -> list[int]:
        return [seat for seat in self.offers if seat not in self.answers]

    def legal(self, seat: int) -> list[Move]:
        return [] if seat in self.answers else self.offers.get(seat, [])

    def takers(self, priority: Priority) -> list[int] | None:
        """The seats that get the card, or None while a missing answer could change that."""
        best = max((priority(seat, move) for seat, move in self.answers.items()), default=0)
        if any(priority(seat, move) >= best for seat in self.waiting() for move in self.offers[seat]):
            return None
        return sorted(seat for seat, move in self.answers.items() if 0 < priority(seat, move) == best)

    def save(self) -> Json:
        # Lists of [seat, value], because a JSON object cannot have numbers for keys.
        return {
            "offers": [[seat, as_json(moves)] for seat, moves in self.offers.items()],
            "answers": [[seat, as_json(move)] for seat, move in self.answers.items()],
        }

    @classmethod
    def load(cls, saved: Json) -> "Claim":
        return cls(dict(loaded(saved["offers"], _MOVE)), dict(loaded(saved["answers"], _MOVE)))
