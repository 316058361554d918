"""What players read and hear."""

from engine.paohuzi.cards import BIG, CARDS, NUMBER
from engine.words import Text

_CHARACTERS = dict(zip(CARDS, "一二三四五六七八九十壹贰叁肆伍陆柒捌玖拾", strict=True))

_ANNOUNCED = {
    "chi": Text("吃", "Chi"),
    "bi": Text("比", "Bi"),
    "peng": Text("碰", "Peng"),
    "wei": Text("偎", "Wei"),
    "chouwei": Text("臭偎", "Chouwei"),
    "pao": Text("跑", "Pao"),
    "ti": Text("提", "Ti"),
    "chongpao": Text("重跑", "Another four"),
    "bupai": Text("补牌", "Replacement"),
    "hu": Text("胡", "Win"),
    "zimo": Text("自摸", "Self-drawn"),
    "huangzhuang": Text("荒庄", "Drawn hand"),
    "pass": Text("过", "Pass"),
}

CALLS = _ANNOUNCED | {
    card: Text(f"大{character}", f"Big {NUMBER[card]}")
    if card in BIG
    else Text(f"小{character}", f"Small {NUMBER[card]}")
    for card, character in _CHARACTERS.items()
}

_TERMS = {
    "discard": Text("请出牌", "Discard a card"),
    "run": Text("一句话", "Run"),
    "mixed": Text("绞牌", "Mixed group"),
    "pair": Text("将", "Pair"),
    "kan": Text("坎", "Kan"),
    "huxi": Text("胡息", "Huxi"),
    "tun": Text("囤", "Tun"),
    "fan": Text("番", "Fan"),
    "shown": Text("亮张", "Shown card"),
    "passed": Text("过张", "Passed cards"),
    "wall": Text("底牌", "Wall"),
    "buried": Text("埋牌", "Buried cards"),
}

_TITLES = {
    "tianhu": Text("天胡", "Heavenly win"),
    "dihu": Text("地胡", "Earthly win"),
    "haidihu": Text("海底胡", "Last card"),
    "honghu": Text("红胡", "Red hand"),
    "hongwu": Text("红乌", "Deep red hand"),
    "duohong": Text("多红", "Many reds"),
    "dianhu": Text("点胡", "One red"),
    "heihu": Text("黑胡", "All black"),
    "dahu": Text("大胡", "Big hand"),
    "xiaohu": Text("小胡", "Small hand"),
    "duizihu": Text("对子胡", "All sets"),
    "shuahou": Text("耍猴", "Lone card"),
    "beikaobei": Text("背靠背", "Back to back"),
    "hanghangxi": Text("行行息", "Every group scores"),
    "jiahanghang": Text("假行行", "All but the pair score"),
    "siqihong": Text("四七红", "Four or seven reds"),
    "datuanyuan": Text("大团圆", "Reunion"),
    "tinghu": Text("听胡", "Ready from the deal"),
    "huangfan": Text("黄番", "Double after a drawn hand"),
}

_HOW_TO_PLAY = {
    "tagline": Text(
        "二至三人的湖南字牌：凑齐七方门子、十五胡息", "Hunan rummy for two or three: seven groups, 15 huxi"
    ),
    "rules_1": Text(
        "小字一到十、大字壹到拾各四张，二、七、十是红字。庄家拿21张并亮出最后一张，其他人各拿20张。",
        "There are four each of the small and big numbers 1 to 10; the 2, 7 and 10 are red. "
        "The dealer gets 21 cards and shows the last, and the others get 20.",
    ),
    "rules_2": Text(
        "目标是把牌排成七方门子：同大小的三连张或二七十、同点数大小混搭的绞牌、三张或四张相同的牌。"
        "有四张一组的，就还要一对将。",
        "Aim for seven groups: three in a row or 2-7-10 of one size, one number in mixed sizes, or three or four "
        "alike. If you have any four alike, one of the seven must be a pair.",
    ),
    "rules_3": Text(
        "胡牌至少要15胡息。小字／大字：碰1／3，坎、偎、一二三、二七十3／6，跑6／9，提9／12，其余不算。",
        "A win needs 15 huxi. Small / big: peng 1 / 3; kan, wei, 1-2-3 and 2-7-10 3 / 6; pao 6 / 9; ti 9 / 12. "
        "Other groups have none.",
    ),
    "rules_4": Text(
        "摸的牌一律翻开，不进手。偎、提、跑由系统自动完成；起手的三张是坎，不能拆。每进一张打一张，重跑不用打。",
        "A drawn card is turned up and never joins your hand. Wei, ti and pao are laid for you, and three alike "
        "in hand (a kan) stay together. Discard after taking a card, except after a second or later four.",
    ),
    "rules_5": Text(
        "谁的牌都能碰；吃只限自己摸的和上家的牌，手里的同一张牌要一并比出。胡最大，其次是跑、碰、吃。"
        "打过或放过的牌，这一局不能再吃碰。",
        "Peng anybody's card; chi only your own draw or the previous seat's card, laying your copies of it too. "
        "A win beats pao, then peng, then chi. You cannot chi or peng a card that you discarded or let go by.",
    ),
    "rules_6": Text(
        "胡的是墩上翻出的牌，谁摸的都行；打出的牌不能胡。开局另有天胡、地胡。牌摸完还没人胡就是荒庄。",
        "You win on a card from the wall, whoever drew it, and not on a discard; the opening has its own wins. "
        "If the wall runs out, the hand is drawn.",
    ),
    "rules_7": Text(
        "囤数从充囤算起，超过15胡息每3息加一囤，自摸再加一囤。各名堂的番数相加，每位输家付囤数乘番数，赢家坐庄。",
        "Tun start at the room's base, plus one for every 3 huxi above 15 and one for a self-drawn win. "
        "Each loser pays tun times the added fan of your titles, and you deal next.",
    ),
}

WORDS = _ANNOUNCED | _TERMS | _TITLES | _HOW_TO_PLAY
