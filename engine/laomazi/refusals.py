"""Why a move is refused, in the player's words. faults.py words the refusals that depend on the cards."""

from engine.laomazi.words import DUTIES
from engine.words import NOT_ALLOWED, NOT_HELD, IllegalMove, Text

REFUSALS = {
    **DUTIES,
    "not_allowed": NOT_ALLOWED,
    "not_held": NOT_HELD,
    "not_ranks": Text("出牌只写点数，不写花色", "Name the cards by rank alone: 3 to 10, J, Q, K, A or 2"),
    "suits_differ": Text("带花色的牌须与所出的点数一一对应", "`groups` must be one list: the cards that `cards` ranks"),
    "must_lead": Text("轮到你领出，不能不出", "It is your lead, so you may not pass"),
}


def refusal(code: str) -> IllegalMove:
    return IllegalMove(code, REFUSALS[code])
