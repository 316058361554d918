"""One hand in play: the state, joined to the rules, the scoring and the views."""

from engine.baifen import rules, scoring, view
from engine.baifen.state import State
from engine.skeleton import StateHand


class BaifenHand(StateHand[State]):
    __slots__ = ()

    _rules = rules
    _scoring = scoring
    _view = view
