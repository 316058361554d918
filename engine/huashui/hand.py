"""One hand in play: the state, joined to the rules, the scoring and the views."""

from engine.huashui import rules, scoring, view
from engine.huashui.legal import PASS, WIN
from engine.huashui.state import State
from engine.moves import Move
from engine.skeleton import StateHand


class HuashuiHand(StateHand[State]):
    __slots__ = ()

    _rules = rules
    _scoring = scoring
    _view = view

    def on_clock(self, seat: int) -> Move | None:
        """Seats are timed only where two or three were offered a win on one tile, even after some have answered."""
        claim = self.state.claim
        if claim is None or WIN not in claim.legal(seat):
            return None
        return PASS if sum(WIN in moves for moves in claim.offers.values()) > 1 else None
