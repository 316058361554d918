"""The names of titles, prompts and payments, the spoken calls, and the lobby's how-to-play."""

from engine.huashui.tiles import KINDS
from engine.words import Text

_TITLES = {
    "pinghu": Text("平胡", "Plain win"),
    "qidui": Text("七对", "Seven pairs"),
    "haoqi": Text("豪七", "Luxury seven pairs"),
    "shuanghaoqi": Text("双豪七", "Double luxury seven pairs"),
    "sanhaoqi": Text("三豪七", "Triple luxury seven pairs"),
    "yitiaolong": Text("一条龙", "Straight"),
    "qingyise": Text("清一色", "Flush"),
    "gangkai": Text("杠头开花", "Kong bloom"),
    "qianggang": Text("抢杠", "Robbing a kong"),
    "dahu": Text("大胡", "Big hand"),
    "zimo": Text("自摸", "Self-draw"),
    "dianpao": Text("点炮", "Win on a discard"),
    "shuangxiang": Text("一炮双响", "Two winners"),
    "sanxiang": Text("一炮三响", "Three winners"),
    "genzhuang": Text("跟庄", "Following the dealer"),
    "liuju": Text("流局", "Drawn hand"),
}

_MELDS_AND_MARKS = {
    "pung": Text("碰", "Pung"),
    "claimed_kong": Text("放杠", "Claimed kong"),
    "added_kong": Text("过路杠", "Added kong"),
    "concealed_kong": Text("暗杠", "Concealed kong"),
    "sanxiang_reversed": Text("一炮三响，胡家赔放炮者", "Three winners pay the discarder"),
    "burst": Text("暴锅", "Burst"),
}

_PROMPTS = {
    "discard": Text("请出牌", "Discard a tile"),
    "may_win": Text("可以胡", "You may win"),
    "may_kong": Text("可以杠", "You may kong"),
    "may_pung": Text("可以碰", "You may pung"),
    "answered": Text("已选择，等待其他玩家", "Waiting for the others"),
    "outranked": Text(
        "别人胡了这张牌：胡比碰、杠优先", "Another seat won on that tile: a win outranks a pung or a kong"
    ),
    "wall_empty": Text("牌墙已摸完，不能杠", "No kong is allowed once the wall is empty"),
    "missed_win": Text(
        "漏胡：摸牌、碰或杠之前，不能胡别人的牌",
        "Missed win: no winning on another seat's tile until you draw, pung or kong",
    ),
    "missed_pung": Text(
        "漏碰：摸牌、碰或杠之前，不能再碰这张牌",
        "Missed pung: no pung of this tile until you draw, pung or kong",
    ),
    "burst_pot": Text("暴锅：不能胡暴锅玩家的牌", "Burst pot: nobody may win on a burst seat's tile"),
}

_HOW_TO_PLAY = {
    "tagline": Text("只碰不吃，每人一百分，输光一家才起锅", "Mahjong with no chow, played until one stack is gone"),
    "rules_1": Text(
        "四人用 136 张牌：万、筒、条和字牌。每人带 100 分入锅，一局接一局，直到有人输光。",
        "Four play with 136 tiles: three suits and the honours. Each brings 100 points to the pot, and hands follow "
        "one another until somebody has nothing left.",
    ),
    "rules_2": Text(
        "轮到你就摸一张、打一张。别人打出的牌可以碰、杠或胡，但不能吃；有人要胡时，碰和杠都得让。",
        "In your turn, draw a tile and discard one. You may pung, kong or win on another seat's discard, but never "
        "chow it. A win goes before a pung or a kong.",
    ),
    "rules_3": Text(
        "凑成四副加一对，或者七个对子，就能胡。自摸三家都付，点炮只由放炮的人付；一张牌可以几家同时胡。",
        "Four sets and a pair win, and so do seven pairs. All three others pay for a self-draw; for a discard, only "
        "the seat that threw it. Several seats may win on one tile.",
    ),
    "rules_4": Text(
        "平胡 15 分。七对、一条龙、清一色、杠头开花、抢杠各算 45 分，可以相加；七对里每有四张相同再加 45 分。"
        "一条龙、清一色和豪七由房间选项决定。",
        "A plain win is worth 15. Seven pairs, a straight, a flush, a kong bloom and robbing a kong are worth 45 each "
        "instead, and add up. Each four alike within seven pairs adds 45. The room may turn off straights, flushes "
        "and that last bonus.",
    ),
    "rules_5": Text(
        "杠另外算分：放杠的人付 15 分，过路杠每家付 5 分，暗杠每家付 10 分。开局头四张打的都一样叫跟庄，"
        "庄家付每家 5 分。",
        "Kongs are paid besides: 15 from the discarder for a claimed one, 5 from each seat for an added one, 10 from "
        "each for a concealed one. If the first four discards match, the dealer pays everybody 5.",
    ),
    "rules_6": Text(
        "能胡却点了过，在自己下次摸牌、碰或杠之前就不能胡别人的牌；能碰不碰，同一张牌也暂时不能碰。"
        "开局时只剩 15 分或更少的人算暴锅，他打的牌谁也不能胡。",
        "Pass up a win, and you cannot win on anybody's tile until you next draw, pung or kong. Passing up a pung "
        "bars that kind for as long. A seat that starts a hand on 15 or less is burst: nobody may win on its tiles.",
    ),
    "rules_7": Text(
        "牌摸完还没人胡就是流局，谁也不付分。流局或跟庄的下一局是大胡，胡牌多算 15 分。"
        "一锅打完，各家剩下的分减去 100，再乘以基础，就是总成绩。",
        "If the wall runs out with no winner, nothing is paid. After such a hand, or one where the dealer was "
        "followed, a win is worth 15 more. When the pot ends, your score is your stack less 100, times the base.",
    ),
}

WORDS = _TITLES | _MELDS_AND_MARKS | _PROMPTS | _HOW_TO_PLAY

_SUIT_NAMES = {"m": Text("万", "characters"), "p": Text("筒", "dots"), "s": Text("条", "bamboo")}
_HONOUR_NAMES = (
    Text("东风", "East"),
    Text("南风", "South"),
    Text("西风", "West"),
    Text("北风", "North"),
    Text("白板", "White dragon"),
    Text("发财", "Green dragon"),
    Text("红中", "Red dragon"),
)


def _tile_name(kind: str) -> Text:
    number = int(kind[0])
    if kind[1] == "z":
        return _HONOUR_NAMES[number - 1]
    suit = _SUIT_NAMES[kind[1]]
    return Text("一二三四五六七八九"[number - 1] + suit.zh, f"{number} of {suit.en}")


CALLS = {
    **{kind: _tile_name(kind) for kind in KINDS},
    **{title: _TITLES[title] for title in ("zimo", "gangkai", "qianggang", "genzhuang", "liuju")},
    "pung": Text("碰", "Pung"),
    "kong": Text("杠", "Kong"),
    "win": Text("胡", "Mahjong"),
    "pass": Text("过", "Pass"),
}
