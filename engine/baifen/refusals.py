"""Why a move is refused, in the player's words."""

from engine.words import NOT_ALLOWED, NOT_HELD, IllegalMove, Text

REFUSALS = {
    "not_allowed": NOT_ALLOWED,
    "not_held": NOT_HELD,
    "bad_move": Text("这个动作缺少内容或带有多余的内容", "That move lacks a field or has one too many"),
    "opener_must_bid": Text("首家必须叫分", "The opener must bid"),
    "bad_bid": Text("叫分须是5的倍数，最高100分", "A bid is a multiple of 5, up to 100"),
    "bid_too_low": Text("叫分须达到起叫分，并高过前面的叫分", "A bid must reach the minimum and top the last bid"),
    "grab_needs_big_joker": Text("有大王才能抢庄", "Only the holder of the big joker may grab"),
    "bad_suit": Text("主牌须是四种花色之一", "Trumps must be one of the four suits"),
    "bad_card": Text("没有这张牌", "There is no such card"),
    "call_own_card": Text("不能叫自己手里或已扣下的牌", "You cannot call a card that you hold or have buried"),
    "bury_six": Text("须扣6张不同的牌", "Bury six different cards"),
    "play_one": Text("每次只能出一张牌", "Play exactly one card"),
    "must_follow": Text("有此花色必须跟", "You must follow suit"),
}


def refusal(code: str) -> IllegalMove:
    return IllegalMove(code, REFUSALS[code])
