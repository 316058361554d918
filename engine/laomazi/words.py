"""What players read and hear: prompts, titles, spoken calls and the lobby's how-to-play."""

from engine.laomazi.cards import RANKS
from engine.words import Text

DUTIES = {
    "must_open_with_three": Text("红桃3先出，第一手须带3", "You hold the 3 of hearts: open with a play that has a 3"),
    "king_forces_ace": Text("见K必须出牌", "You hold an ace, so you must beat the king"),
    "kings_force_aces": Text("见对K必须出牌", "You hold two aces, so you must beat the kings"),
    "ace_forces_two": Text("有2必须出2或炸弹", "You hold the 2, so you must play it or a bomb"),
    "highest_single": Text("下家报单，单牌须出最大", "The next player has one card: a single must be your highest"),
    "highest_pair": Text("下家报双，须出最大对子", "The next player has two cards: play your highest pair or a bomb"),
    "no_pair_lead": Text("下家报双，不能出对子", "The next player has two cards: you may not lead a pair"),
}

_SHAPES = {
    "single": Text("单牌", "Single"),
    "pair": Text("对子", "Pair"),
    "straight": Text("连牌", "Straight"),
    "pair_run": Text("连对", "Pair run"),
    "triple_one": Text("三带一", "Triple with one"),
    "triple_pair": Text("三带二", "Triple with a pair"),
    "plane_singles": Text("飞机带单", "Aeroplane with single wings"),
    "plane_pairs": Text("飞机带对", "Aeroplane with pair wings"),
    "bomb": Text("炸弹", "Bomb"),
    "short_finish": Text("少带出完", "Short finish"),
}

_ANNOUNCEMENTS = {
    "opener": Text("红桃3先出", "The 3 of hearts opens"),
    "pass": Text("不出", "Pass"),
    "left_1": Text("剩1张", "One card left"),
    "left_2": Text("剩2张", "Two cards left"),
    "left_3": Text("剩3张", "Three cards left"),
    "void_bomb": Text("炸弹作废", "Void bomb"),
    "caught": Text("被捉老麻子", "Caught without playing a card"),
}

_HOW_TO_PLAY = (
    Text(
        "三个人各打各的，每人16张。3最小，往上到K、A，全副牌只有三张A和一张2，2最大。谁先把牌出光谁赢。",
        "Three players get 16 cards each and play for themselves. Cards rank from 3 up to K, then the three aces, "
        "then the only 2. The first to run out wins.",
    ),
    Text(
        "红桃3在谁手里谁开局，第一手里要有3。只出一张3要罚10分。",
        "Whoever has the 3 of hearts opens, with a play that includes a 3. Opening with a lone 3 costs 10 points.",
    ),
    Text(
        "能出的牌有单牌、对子、五张起的连牌、两对起的连对、三带一、三带一对和飞机，相连的牌最高到K。"
        "四张同点或三张A是炸弹，三张A最大。",
        "You may play a single, a pair, a straight of five or more, a run of pairs, or triples in a row that each "
        "carry one card or each carry a pair. Runs stop at K. Four of a kind is a bomb, and AAA is the top bomb.",
    ),
    Text(
        "跟牌要牌型、张数都一样而且更大，或者用炸弹。一般可以不出；另两家都不出，就由你重新领出。",
        "Answer with the same shape and size but higher, or with a bomb. You may usually pass. "
        "When both others pass, you lead again.",
    ),
    Text(
        "别人出A，你有2就得管；按房间设置，A也得管K，对A得管对K。别人出2或炸弹，你能炸却不炸，那些炸弹就不再得分。",
        "If you hold the 2 you must beat an ace. The room may also make an ace beat a king, and two aces two kings. "
        "A bomb that you hold back against the 2 or a lower bomb no longer scores.",
    ),
    Text(
        "剩三张以内会自动报牌。下家剩一张，你的单牌只能出最大的；下家剩两张，你不能领出对子，跟对子要用最大的。",
        "Three cards or fewer are announced. If the next player has one, your single must be your highest. "
        "If they have two, you may not lead a pair, and must answer one with your highest.",
    ),
    Text(
        "输家每剩一张付1分，一张没出就是老麻子，付32分。手里留着2或对A各加10分。有效又没被压的炸弹向另两家各收10分。",
        "Losers pay 1 a card, or 32 if they never played (the laomazi), plus 10 for the 2 and 10 for two aces. "
        "A live bomb that is not beaten collects 10 from each opponent.",
    ),
)

WORDS = {
    **DUTIES,
    **_SHAPES,
    **_ANNOUNCEMENTS,
    **{f"rules_{number}": text for number, text in enumerate(_HOW_TO_PLAY, 1)},
    "tagline": Text("陕北三人争先，别让自己一张没出", "A three-way race from northern Shaanxi: don't get caught"),
    "cannot_beat": Text("要不起", "You cannot beat that"),
    "lone_three_costs": Text("单出3扣10分", "Opening with a lone 3 costs 10 points"),
    "pass_voids_bombs": Text("不出则炸弹作废", "If you pass, the bombs that you could play now become void"),
    "cards_left": Text("剩牌", "Cards left"),
    "laomazi": Text("老麻子", "Laomazi"),
    "da_laomazi": Text("大老麻子", "Big laomazi"),
    "dada_laomazi": Text("大大老麻子", "Biggest laomazi"),
    "held_two": Text("没出2", "Still held the 2"),
    "held_aces": Text("没出对A", "Still held two aces"),
    "beaten_bomb": Text("炸弹被压", "Bomb beaten"),
    "lone_three": Text("单出红桃3", "Opened with a lone 3"),
}

_SPOKEN_RANKS = (
    ("三", "three"),
    ("四", "four"),
    ("五", "five"),
    ("六", "six"),
    ("七", "seven"),
    ("八", "eight"),
    ("九", "nine"),
    ("十", "ten"),
    ("勾", "jack"),
    ("圈", "queen"),
    ("K", "king"),
    ("尖", "ace"),
    ("二", "two"),
)
_SPOKEN = {rank.lower(): Text(*names) for rank, names in zip(RANKS, _SPOKEN_RANKS, strict=True)}

CALLS = {
    **_ANNOUNCEMENTS,
    **{shape: text for shape, text in _SHAPES.items() if shape not in ("single", "pair")},
    **{f"single_{rank}": Text(name.zh, name.en.capitalize()) for rank, name in _SPOKEN.items()},
    **{f"pair_{rank}": Text(f"对{name.zh}", f"Double {name.en}") for rank, name in _SPOKEN.items() if rank != "2"},
    "win": Text("出完了", "I'm out"),
}
