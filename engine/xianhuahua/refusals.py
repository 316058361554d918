"""Why a move is refused, in the player's words."""

from engine.words import NOT_ALLOWED, NOT_HELD, IllegalMove, Text

REFUSALS = {
    "not_allowed": NOT_ALLOWED,
    "not_held": NOT_HELD,
    "bad_move": Text(
        "只有出牌和紧牌要选牌，动作不能带其他内容", "`play` and `discard` need `cards`; no move takes more"
    ),
    "not_a_pattern": Text("这几张牌不成牌型", "Those cards make no pattern"),
    "over_cap": Text("超过占牌上限", "That lead would take the claimed cards past 16"),
    "does_not_beat": Text("这手牌吃不起上家", "That play does not beat the one on the table"),
    "must_beat": Text("能吃必须吃", "You can beat this play, so you must"),
    "lifted_must_lead": Text("被掀后必须出牌", "You were lifted, so you must lead"),
    "squeezer_must_lead": Text("他人紧牌后只能出牌", "You squeezed, so you must lead"),
    "squeeze_too_early": Text("三家占牌满6张才能紧牌", "A squeeze needs 6 cards claimed in all"),
    "nothing_to_squeeze": Text("另外两家没有多余的牌可紧", "Neither other seat has a card too many"),
    "must_answer_grab": Text("请先选择抢赐或不抢", "Grab or decline first"),
    "must_answer_fold": Text("请选择扣牌或掀牌", "Fold or lift first"),
    "must_discard": Text("请先紧牌", "Discard your extra cards first"),
    "discard_count": Text("紧牌的张数不对", "That is not the number of cards that you must discard"),
    "no_grab": Text(
        "只有发牌后拿到八对或龙凤才能抢赐", "Only eight pairs or a longfeng can grab, right after the deal"
    ),
    "no_offer": Text("没有人扣牌，不能掀牌", "Nobody has folded, so there is nothing to lift"),
}


def refusal(code: str) -> IllegalMove:
    return IllegalMove(code, REFUSALS[code])
