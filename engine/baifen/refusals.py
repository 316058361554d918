"""Why a move is refused, in the player's words."""

from engine.words import NOT_ALLOWED, NOT_HELD, IllegalMove, Text

REFUSALS = {
    "not_allowed": NOT_ALLOWED,
    "not_held": NOT_HELD,
    "bad_move": Text("这个动作缺少内容或带有多余的内容", "That move lacks a field or has one too many"),
    "opener_must_bid": Text("首家必须叫分", "The opener must bid"),
    "bad_bid": Text("叫分须是5的倍数，最高100分", "A bid is a multiple of 5, up to 100"),
    "grab_needs_big_joker": Text("有大王才能抢庄", "Only the holder of the big joker may grab"),
    "bad_suit": Text("主牌须是四种花色之一", "Trumps must be one of the four suits"),
    "bad_card": Text("没有这张牌", "There is no such card"),
    "call_own_card": Text("不能叫自己手里或已扣下的牌", "You cannot call a card that you hold or have buried"),
    "play_one": Text("每次只能出一张牌", "Play exactly one card"),
}


def refusal(code: str) -> IllegalMove:
    return IllegalMove(code, REFUSALS[code])


def bid_too_low(on_offer: range) -> IllegalMove:
    if not on_offer:
        return IllegalMove("bid_too_low", Text("已经叫到100分，不能再加", "The bid is 100 already, and none is higher"))
    return IllegalMove("bid_too_low", Text(f"至少要叫{on_offer[0]}分", f"Bid at least {on_offer[0]}"))


def bury_six(different: int, named: int) -> IllegalMove:
    if different < named:
        return IllegalMove(
            "bury_six", Text("须扣6张不同的牌，有一张重复了", "Bury six different cards: one is repeated")
        )
    return IllegalMove("bury_six", Text(f"须扣6张牌，你选了{named}张", f"Bury six cards: you chose {named}"))


def must_follow(led: Text, held: int) -> IllegalMove:
    text = Text(
        f"有此花色必须跟：这轮出的是{led.zh}，你还有{held}张",
        f"You must follow suit: {led.en.lower()} were led, and you hold {held}",
    )
    return IllegalMove("must_follow", text)
