"""Why a room says no."""

from math import ceil

from engine.words import NOT_YOUR_TURN, Refusal, Text

_TEXTS = {
    "stale": Text("这个操作已经过期", "That command is for something that has passed"),
    "wrong_phase": Text("现在不能这样操作", "The room is not in a phase that allows this"),
    "not_your_turn": NOT_YOUR_TURN,
    "not_seated": Text("你不在房间里", "You have no seat in that room"),
    "not_owner": Text("只有房主可以这样操作", "Only the room's owner may do this"),
    "room_full": Text("房间已满", "The room is full"),
    "already_seated": Text("你已经在另一个房间里", "You already sit in another room"),
    "kicked": Text("房主已把你移出这个房间，不能再加入", "The host removed you from this room, so you cannot return"),
    "seat_empty": Text("这个座位上没有人", "Nobody has that seat"),
    "cannot_kick_host": Text("房主不能移出自己，可以解散房间", "The host cannot be removed, but may disband the room"),
    "hints_off": Text("这个房间关闭了出牌建议", "This room has turned the bot's advice off"),
    "coach_off": Text("只有练习时才有教练", "Only a practice room has a coach"),
    "practice_room": Text("练习房只能和机器人打", "A practice room keeps its bots"),
    "auto_play_off": Text("这个房间没有开启托管", "This room has no auto-play"),
    "spectators_off": Text("这个房间不允许观战", "This room allows no spectators"),
    "spectators_full": Text("观战人数已满", "This table has as many spectators as it allows"),
    "bots_need_owner_pay": Text("只有房主付费的房间可以加电脑", "Bots may sit only in a room that its owner pays for"),
    "unsupported": Text("服务器正在升级，暂时不能这样操作", "Not every server has this yet; try after the upgrade"),
    "vote_open": Text("已经有人申请解散，请先表决", "A vote is already open"),
    "already_voted": Text("你已经表决过了", "You have already answered this vote"),
    "stalling": Text("大家等你太久了，先行动才能拒绝", "You have kept the table waiting; act before you refuse"),
}


def refusal(code: str) -> Refusal:
    return Refusal(code, _TEXTS[code])


def insufficient_cards(price: int, balance: int) -> Refusal:
    """The Chinese words are fixed by the games' own room rules, so clients add the figures."""
    text = Text("房卡不足，请充值", f"You have too few room cards: this takes {price}, and you have {balance}")
    return Refusal("insufficient_cards", text, price=price, balance=balance)


def vote_too_soon(wait_s: float) -> Refusal:
    seconds = max(1, ceil(wait_s))
    return Refusal(
        "vote_too_soon",
        Text(f"申请刚被拒绝，{seconds} 秒后才能再申请", f"Your last proposal failed; try again in {seconds} s"),
    )


def seats_kept(wait_s: float) -> Refusal:
    seconds = max(1, ceil(wait_s))
    return Refusal(
        "room_full",
        Text(
            f"空位留给上一场的玩家，{seconds} 秒后开放",
            f"The empty seats are kept for the last match's players for another {seconds} s",
        ),
    )
