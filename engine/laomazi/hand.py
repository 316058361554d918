"""One hand in play: the state, joined to the rules, the scoring and the views."""

from engine.laomazi import rules, scoring, suits, view
from engine.laomazi.state import State
from engine.moves import Move
from engine.skeleton import StateHand


class LaomaziHand(StateHand[State]):
    __slots__ = ()

    _rules = rules
    _scoring = scoring
    _view = view

    def spell_out(self, seat: int, move: Move) -> Move:
        return suits.spell_out(self.state, seat, move)
