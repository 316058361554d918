"""What a move does, in words."""

from engine.coaching import Explanation, counted
from engine.game import Json
from engine.moves import Move
from engine.words import Text
from engine.xianhuahua.cards import CAP, CI, ENOUGH
from engine.xianhuahua.explain import named
from engine.xianhuahua.odds import Odds
from engine.xianhuahua.patterns import pattern_of
from engine.xianhuahua.scoring import LIFT_CHIPS
from engine.xianhuahua.titles import PATTERN_CHIPS
from engine.xianhuahua.words import WORDS

_BARE = {
    "grab": Text("不用打，马上赢下这局", "wins the hand at once, without play"),
    "decline": Text("放弃马上能赢的芯子，照常打", "gives up a sure win, and plays the hand"),
}


def explain(view: Json, seat: int, move: Move) -> Explanation:
    verb, claimed = move["do"], view["claimed"][seat]
    label, room = WORDS[verb], CAP - view["total"]
    if verb == "play":
        return _play(view, claimed, move["cards"])
    if verb == "discard":
        cards = named(move["cards"])
        kept = Text(f"留下{room}张，这些牌不能再出", f"keeps {counted(room, 'card')}, and puts these out of play")
        return Explanation(Text(f"{label.zh} {cards.zh}", f"{label.en} {cards.en}"), [kept])
    if verb == "squeeze":
        squeezed = Text(f"另外两家只能各留{room}张", f"makes the others keep only {counted(room, 'card')} each")
        return Explanation(label, [squeezed, Text("之后你必须出牌", "you must then lead")])
    if verb == "fold":
        return Explanation(
            label,
            [Text("没人掀就按现在的占牌结算", "settles as things stand unless somebody lifts"), _standing(view, seat)],
        )
    if verb == "lift":
        risk = Text(
            f"你最后不够牌，对方够牌就多得{LIFT_CHIPS}芯子",
            f"if you end short and they have enough, they get {LIFT_CHIPS} more chips",
        )
        short = Text(
            f"你还差{ENOUGH - claimed}张够牌，还能占{room}张", f"you need {ENOUGH - claimed} of the {room} cards left"
        )
        return Explanation(
            label, [Text("对方必须接着出", "makes the folder play on"), *[short, risk] * (claimed < ENOUGH)]
        )
    return Explanation(label, [_BARE[verb]])


def _standing(view: Json, seat: int) -> Text:
    if view["claimed"][seat] >= ENOUGH:
        return Text("你已够牌", "you have enough")
    if max(view["claimed"]) >= ENOUGH:
        return Text("你不够牌，要付芯子", "you are short, and would pay")
    return Text("没人够牌，是和局", "nobody has enough, so it would be a draw")


def _play(view: Json, claimed: int, cards: list[str]) -> Explanation:
    pattern, ranks, total = pattern_of(cards), named(cards), claimed + len(cards)
    kind, chance = WORDS[pattern.kind], Odds(view).chance(pattern)
    tenths = min(max(round(10 * chance), 1), 9)
    if chance >= 1:
        effects = [Text("没人吃得起", "nobody can beat it")]
    elif chance < 0.05:
        effects = [Text("几乎一定被吃", "is all but sure to be beaten")]
    else:
        effects = [Text(f"约{tenths}成站得住", f"stands about {tenths} times in 10")]
    effects.append(Text(f"站住就共占{total}张", f"brings you to {counted(total, 'card')} if it stands"))
    if claimed < ENOUGH <= total or claimed < CI <= total:
        effects.append(Text("这就是赐牌", "that is a ci") if total >= CI else Text("这就够牌了", "that is enough"))
    if chips := PATTERN_CHIPS.get(pattern.kind):
        effects.append(Text(f"够牌时最多另加{chips}芯子", f"adds up to {chips} chips if you get enough"))
    return Explanation(Text(f"{kind.zh} {ranks.zh}", f"{kind.en} {ranks.en}"), effects)
