"""One hand in play: the state, joined to the rules, the scoring and the views."""

from engine.laomazi import rules, scoring, view
from engine.laomazi.state import State
from engine.skeleton import StateHand


class LaomaziHand(StateHand[State]):
    __slots__ = ()

    _rules = rules
    _scoring = scoring
    _view = view
