"""Why a move is refused, in the player's words."""

from engine.laomazi.words import DUTIES
from engine.words import NOT_ALLOWED, NOT_HELD, IllegalMove, Text

REFUSALS = {
    **DUTIES,
    "not_allowed": NOT_ALLOWED,
    "not_held": NOT_HELD,
    "not_ranks": Text("出牌只写点数，不写花色", "Name the cards by rank alone: 3 to 10, J, Q, K, A or 2"),
    "no_shape": Text("这些牌不成牌型", "Those cards do not make a play"),
    "short_of_kickers": Text("少带只能在领出时一手出完", "Triples lacking kickers may only be led as your last cards"),
    "does_not_beat": Text(
        "管不上：须出同样牌型的更大的牌或炸弹", "Play the same shape but higher, or a bomb that beats it"
    ),
    "must_lead": Text("轮到你领出，不能不出", "It is your lead, so you may not pass"),
}


def refusal(code: str) -> IllegalMove:
    return IllegalMove(code, REFUSALS[code])
