"""One hand in play: the state, joined to the rules, the scoring and the views."""

from engine.paohuzi import rules, scoring, view
from engine.paohuzi.state import State
from engine.skeleton import StateHand


class PaohuziHand(StateHand[State]):
    __slots__ = ()

    _rules = rules
    _scoring = scoring
    _view = view
