"""One hand in play: the state, joined to the rules, the scoring and the views."""

from engine.skeleton import StateHand
from engine.xianhuahua import rules, scoring, view
from engine.xianhuahua.state import State


class XianhuahuaHand(StateHand[State]):
    __slots__ = ()

    _rules = rules
    _scoring = scoring
    _view = view
