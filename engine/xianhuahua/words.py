"""The names of titles, prompts and cards, the lobby's how-to-play, and the spoken calls."""

from engine.words import Text
from engine.xianhuahua.cards import CARDS, HAND_SIZE
from engine.xianhuahua.patterns import PATTERNS
from engine.xianhuahua.refusals import REFUSALS

_KINDS = {
    "single": Text("单牌", "Single"),
    "pair": Text("对子", "Pair"),
    "triple": Text("三张", "Triple"),
    "liangzi": Text("量子", "Quad"),
    "niu_dui": Text("牛对", "Niu pair"),
    "san_niu": Text("三牛", "Three niu"),
    "niu_liangzi": Text("牛量子", "Niu quad"),
    "xi_dui": Text("喜对", "Xi pair"),
    "san_xi": Text("三喜", "Three xi"),
    "xi_liangzi": Text("喜量子", "Xi quad"),
    "dan_yu": Text("单鱼", "Fish"),
    "shuang_yu": Text("双鱼", "Double fish"),
    "sanfu_yu": Text("三副鱼", "Triple fish"),
    "yu_liangzi": Text("鱼量子", "Fish quad"),
    "dan_bai": Text("单摆", "Bai"),
    "shuang_bai": Text("双摆", "Double bai"),
    "sanfu_bai": Text("三副摆", "Triple bai"),
    "bai_liangzi": Text("摆量子", "Bai quad"),
    "shuangtian_guabai": Text("双天挂摆", "Bai with two kings"),
    "santian_guabai": Text("三天挂摆", "Bai with three kings"),
    "shuangxi_baoliang": Text("双喜包量", "Two xi and a quad"),
    "sanxi_baoliang": Text("三喜包量", "Three xi and a quad"),
    "liang_baoliang": Text("量包量", "Two quads"),
}

_TITLES = {
    "ba_dui": Text("八对", "Eight pairs"),
    "longfeng_baozhu": Text("龙凤抱珠", "Dragon and phoenix with a pearl"),
    "longfeng_ci": Text("龙凤赐", "Dragon and phoenix"),
    "goupai": Text("够牌", "Enough"),
    "ci": Text("赐牌", "Ci"),
    "si_niu": Text("四牛", "Four niu in pairs"),
    "si_xi": Text("四喜临门", "Four xi in pairs"),
    "si_tian": Text("四天不破量", "All four kings"),
    "beixian": Text("被掀", "Lifted in vain"),
    "du_hu": Text("独虎", "Lone tiger"),
    "san_hu": Text("三虎闯云州", "The dealer's three tigers"),
    "gu_meizi": Text("孤梅子", "Lone plum"),
    "hongshi_dui": Text("红十对", "Pair of red tens"),
    "jinshou_yu": Text("尽手鱼", "Closing fish"),
    "kaichang_yu": Text("开场鱼", "Opening fish"),
    "shuang_kaichang": Text("双开场", "Two opening fish"),
    "bao_ci": Text("掀赐包赐", "The lifter covers the ci"),
    "draw": Text("和局", "Draw"),
    "basic": Text("基本芯子", "Basic chips"),
    "wiped": Text("掀牌者够牌，被掀无芯子", "No chips: the lifter reached enough"),
}

_VERBS = {
    "grab": Text("抢赐", "Grab"),
    "decline": Text("不抢", "Decline"),
    "play": Text("出牌", "Play"),
    "fold": Text("扣牌", "Fold"),
    "lift": Text("掀牌", "Lift"),
    "squeeze": Text("他人紧牌", "Squeeze"),
    "discard": Text("紧牌", "Discard"),
}

_PROMPTS = {
    "cannot_beat": Text("没有牌大过对方", "You have nothing that beats this play"),
    "late_xi": Text("后出喜没有芯子", "Xi played after your other winners earn no chips"),
    "over_cap": REFUSALS["over_cap"],
    **{
        f"discard_{count}": Text(f"请紧牌{count}张", f"Discard {count} card{'s' * (count > 1)}")
        for count in range(1, HAND_SIZE)
    },
}

_HOW_TO_PLAY = {
    "tagline": Text("三人争十六张牌，占够六张就赢芯子", "Three players, sixteen cards to claim, and six to get paid"),
    "rules_1": Text(
        "三人各拿16张，头家先出。每轮最大的一手牌摆在自己面前，叫占牌。三家一共只能占16张，占到6张就是够牌。",
        "Three players get 16 cards each and the dealer leads. The best play of a trick is claimed by its player. "
        "Only 16 cards can be claimed in all, and 6 are enough to be paid.",
    ),
    "rules_2": Text(
        "从大到小：K、Q、J和10、红9、黑9和8、7、6和红5和3、黑5、4、2。一样大的牌互相不能吃。",
        "From high to low: K; Q; J and 10; red 9; black 9 and 8; 7; 6, red 5 and 3; black 5; 4; 2. "
        "Equal cards do not beat each other.",
    ),
    "rules_3": Text(
        "可以出单牌、对子、三张、量子（四张）、鱼（2 3 4）、摆（8 10 K）和包量。摆吃鱼；红黑搭配的9与K同大；"
        "红黑搭配的5不吃别人，也不被吃。",
        "Lead a single, pair, triple, quad, fish (2 3 4), bai (8 10 K) or a quad wrapped with 5s or another quad. "
        "A bai beats a fish. Mixed red and black 9s rank as kings; mixed 5s neither beat nor lose.",
    ),
    "rules_4": Text(
        "吃得起就一定要吃，哪怕拆牌；吃不起会自动跳过，不用垫牌。",
        "If you can beat a play you must, even by breaking up something better. If you cannot, you are skipped.",
    ),
    "rules_5": Text(
        "轮到你领出时可以扣牌，请求结算。另外两家都扣，本局结束；有人掀牌，你就得接着出。"
        "掀牌的人最后不够牌，你多得4芯子；他够了牌，你的芯子按默认玩法全部作废。",
        "On lead you may fold, which offers to settle now. If either opponent lifts, you must play on. A lifter who "
        "ends short adds 4 chips to your value; one who reaches enough, by default, wipes your value out.",
    ),
    "rules_6": Text(
        "三家占牌满6张后，领出的人可以让另外两家紧牌：还剩几张可占，手里就只留几张。",
        "Once 6 cards are claimed, the player on lead may squeeze: the others keep only as many cards as can still "
        "be claimed.",
    ),
    "rules_7": Text(
        "不够牌的人付给每个够牌的人：底数2芯子，量子、喜、牛和特殊牌另加。喜要先出才算芯子。"
        "占到11张是赐牌，芯子翻倍，扣牌时别人不能掀。",
        "Each short player pays each player with enough: 2 chips, plus chips for quads, 5s, 9s and special leads. "
        "5s earn chips only before your other winning leads. Eleven cards are a ci, which pays double and cannot be "
        "lifted.",
    ),
    "rules_8": Text(
        "起手拿到八对，或者双鱼加双摆，可以抢赐，不用打就赢。",
        "If you are dealt eight pairs, or two fish and two bai, you may grab and win without play.",
    ),
}

WORDS = {
    **{f"card_{card}": facts.name for card, facts in CARDS.items()},
    **_KINDS,
    **_TITLES,
    **_VERBS,
    **_PROMPTS,
    **_HOW_TO_PLAY,
}

_SET_CALLS = {"single": Text("{}", "{}"), "pair": Text("对{}", "{} pair"), "triple": Text("三个{}", "{} triple")}


def _call(kind: str, card: str) -> Text:
    if kind not in _SET_CALLS:
        return _KINDS[kind]
    form, name = _SET_CALLS[kind], CARDS[card].name
    return Text(form.zh.format(name.zh), form.en.format(name.en))


CALLS = {
    **{pattern.say: _call(pattern.kind, pattern.cards[0]) for pattern in PATTERNS},
    **{said: WORDS[said] for said in ("grab", "fold", "lift", "squeeze", "goupai", "ci", "draw")},
    "skip": Text("要不起", "Pass"),
    "claim": Text("占牌", "Claimed"),
    "settle": Text("算芯子", "Settle up"),
}
