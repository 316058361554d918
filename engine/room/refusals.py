"""Why a room says no."""

from engine.words import NOT_YOUR_TURN, Refusal, Text

_TEXTS = {
    "stale": Text("这个操作已经过期", "That command is for something that has passed"),
    "wrong_phase": Text("现在不能这样操作", "The room is not in a phase that allows this"),
    "not_your_turn": NOT_YOUR_TURN,
    "not_seated": Text("你不在房间里", "You have no seat in that room"),
    "not_owner": Text("只有房主可以这样操作", "Only the room's owner may do this"),
    "room_full": Text("房间已满", "The room is full"),
    "already_seated": Text("你已经在另一个房间里", "You already sit in another room"),
    "insufficient_cards": Text("房卡不足，请充值", "You have too few room cards"),
    "bots_need_owner_pay": Text("只有房主付费的房间可以加电脑", "Bots may sit only in a room that its owner pays for"),
    "unsupported": Text("服务器正在升级，暂时不能这样操作", "Not every server has this yet; try after the upgrade"),
    "vote_open": Text("已经有人申请解散，请先表决", "A vote is already open"),
    "already_voted": Text("你已经表决过了", "You have already answered this vote"),
    "vote_too_soon": Text("申请刚被拒绝，请稍后再试", "Your last proposal failed a moment ago; wait a little"),
}


def refusal(code: str) -> Refusal:
    return Refusal(code, _TEXTS[code])
