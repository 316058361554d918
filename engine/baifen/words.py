"""What players read and hear: prompts, titles, spoken calls and the lobby's how-to-play."""

from engine.baifen.cards import DECK
from engine.baifen.refusals import REFUSALS
from engine.words import Text

SUIT_NAMES = {
    "S": Text("黑桃", "Spades"),
    "H": Text("红桃", "Hearts"),
    "C": Text("梅花", "Clubs"),
    "D": Text("方块", "Diamonds"),
}
_JOKERS = {"BJ": Text("大王", "Big joker"), "LJ": Text("小王", "Little joker")}
_HONOURS = {"A": "Ace", "K": "King", "Q": "Queen", "J": "Jack"}


def _card_name(card: str) -> Text:
    if card in _JOKERS:
        return _JOKERS[card]
    rank, suit = card[:-1], SUIT_NAMES[card[-1]]
    return Text(suit.zh + rank, f"{_HONOURS.get(rank, rank)} of {suit.en.lower()}")


_OUTCOMES = {
    "baofan": Text("保翻", "Clean sweep"),
    "baodi": Text("保底", "Contract made"),
    "podi": Text("破底", "Contract broken"),
    "fandi": Text("翻底", "Contract overturned"),
    "koudi": Text("扣底", "Last trick lost"),
    "dakou": Text("大扣", "Rout"),
}
_MARKS = {"sha": Text("杀", "Trumped"), "dian": Text("垫", "Discard")}

CARD_CALLS = {card: f"card_{card.lower()}" for card in DECK}

CALLS = {
    **{f"bid_{value}": Text(f"{value}分", str(value)) for value in range(60, 101, 5)},
    "pass": Text("不要", "Pass"),
    "grab": Text("抢庄", "Grab"),
    **{f"trump_{key.lower()}": Text(f"{suit.zh}为主", f"{suit.en} are trumps") for key, suit in SUIT_NAMES.items()},
    "call": Text("叫帮手", "Calling a helper"),
    "void_call": Text("叫的牌在底牌中", "The called card is in the kitty"),
    "helper": Text("我是帮手", "I am the helper"),
    **{say: _card_name(card) for card, say in CARD_CALLS.items()},
    **_MARKS,
    **_OUTCOMES,
}

WORDS = {
    **_OUTCOMES,
    **_MARKS,
    "baifenzhuang": Text("百分庄", "Contract of 100"),
    "qiangzhuang": Text("抢庄", "Grabbed"),
    "ask_bid": Text("请叫分", "Your bid"),
    "opener_must_bid": REFUSALS["opener_must_bid"],
    "ask_trump": Text("请叫主", "Name trumps"),
    "ask_call": Text("请叫帮手", "Call a card to find your helper"),
    "call_again": Text("所叫的牌在底牌中，请重叫", "That card was in the kitty: call another"),
    "ask_bury": Text("请扣6张底牌", "Bury six cards"),
    "you_help": Text("你是庄家的帮手", "You are the declarer's helper"),
    "ask_play": Text("请出牌", "Play a card"),
    "tagline": Text("四人叫分争庄，暗藏帮手，抢分保底", "Four bid for the contract, and one helps in secret"),
    "rules_1": Text(
        "四人一副牌，每人12张，另留6张底牌。5算5分，10和K各算10分，全副共100分。",
        "Four players get 12 cards each from one deck, and six go to the kitty. A 5 is worth 5 points, a 10 or a king "
        "10: 100 in all.",
    ),
    "rules_2": Text(
        "首家必须叫分，之后每次至少加5分，不要的人不能再叫，叫得最高的当庄。手里有大王，轮到自己时可以直接抢庄，按100分打。",
        "The opener must bid. Each bid adds at least 5, a pass is final, and the highest bidder declares. On your turn "
        "the big joker lets you grab the contract at 100.",
    ),
    "rules_3": Text(
        "庄家定主牌，再叫一张自己没有的牌，拿着它的人就是帮手，这张牌打出前别人都不知道是谁。庄家收起底牌，再扣下任意6张。",
        "The declarer names trumps and calls a card: its holder is the helper, unknown to the rest until it is played. "
        "The declarer takes the kitty and buries any six cards.",
    ),
    "rules_4": Text(
        "庄家先出，每人一张。有首家的花色必须跟，没有可以用主牌杀，也可以垫牌。大小王是最大的主牌，每轮最大的人下轮先出。",
        "The declarer leads, and all play one card. Follow suit if you can; otherwise trump or discard. The jokers are "
        "the top trumps, and a trick's winner leads next.",
    ),
    "rules_5": Text(
        "庄家一方要赢下最后一轮，且闲家捡的分不超过100减去叫分：做到是保底，赢1倍；闲家一分没捡到是保翻，赢2倍。",
        "The declarer's side must win the last trick and hold the defenders to 100 minus the bid. That wins 1, or 2 if "
        "the defenders catch nothing.",
    ),
    "rules_6": Text(
        "闲家捡分超了是破底，庄家输1倍，满50分是翻底，输2倍。丢了最后一轮是扣底，输3倍，闲家同时满50分是大扣，输5倍。"
        "叫100分时输赢都是4倍，大扣仍是5倍。",
        "If the defenders catch more, the declarer's side loses 1, or 2 from 50 points up. Losing the last trick costs "
        "3, or 5 from 50 points up. A contract of 100 wins or loses 4, though the 5 stays 5.",
    ),
}
