"""What a move does, in words."""

from engine.coaching import Explanation, listing, waiting_for
from engine.game import Json
from engine.moves import Move
from engine.options import Options
from engine.paohuzi.bot import free_cards
from engine.paohuzi.cards import ONE, RED, SHORT, copies
from engine.paohuzi.groups import RUNS, TRIPLES, laid_by
from engine.paohuzi.waits import ready_hands
from engine.paohuzi.winning import HUXI_TO_WIN
from engine.paohuzi.words import CALLS
from engine.words import Text

_NOT_AGAIN = Text("这局不能再吃碰这个字", "you cannot chi or peng this card again")


def explain(view: Json, seat: int, options: Options, move: Move) -> Explanation:
    verb = move["do"]
    if verb == "hu":
        return Explanation(CALLS["hu"], [Text("赢下这局", "wins the hand")])
    if verb == "pass":
        forgone = [Text("放弃胡牌", "gives up your win")] * ("hu" in view["prompts"])
        claimable = [_NOT_AGAIN] * bool({"chi", "peng"} & {*view["prompts"]})
        return Explanation(CALLS["pass"], [*forgone, Text("手牌不变", "keeps your hand as it is"), *claimable])
    if verb == "discard":
        name = CALLS[move["cards"][0]]
        return Explanation(Text(f"打{name.zh}", f"Discard {name.en}"), _discard(view, seat, options, *move["cards"]))
    laid = laid_by(move, view["offer"]["card"])
    names = [listing(CALLS[card] for card in group.cards[: 1 if verb == "peng" else 3]) for group in laid]
    label = Text(
        CALLS[verb].zh + " 比".join(name.zh for name in names),
        f"{CALLS[verb].en} " + "; bi ".join(name.en for name in names),
    )
    gained = sum(group.huxi for group in laid)
    total = view["own_huxi"] + gained
    huxi = Text(f"加{gained}胡息，共{total}胡息", f"adds {gained} huxi, making {total}")
    short = Text(f"还差{HUXI_TO_WIN - total}胡息", f"a win needs {HUXI_TO_WIN - total} more")
    effects = [huxi if gained else Text("不加胡息", "adds no huxi"), *[short] * (total < HUXI_TO_WIN)]
    return Explanation(label, [*effects, Text("之后要打一张", "you must then discard")])


def _discard(view: Json, seat: int, options: Options, card: str) -> list[Text]:
    ready = ready_hands(view, seat, options)
    if waits := [each for each in ready if each["discard"] == card]:
        return [waiting_for(waits[0], CALLS)]
    red = [Text("少一张红字", "gives up a red card")] * (card in RED)
    return [*[Text("不听牌", "leaves you not ready")] * bool(ready), _part_played(free_cards(view["hand"]), card), *red]


def _part_played(free: int, card: str) -> Text:
    """The best thing that the hand can no longer make."""

    def is_lost(cards: int) -> bool:
        return not (free - cards) & SHORT and bool((free - ONE[card] - cards) & SHORT)

    if huxi := max((run.huxi for run in RUNS if is_lost(run.packed)), default=0):
        return Text(f"拆了{huxi}胡息的一句话", f"breaks a run worth {huxi} huxi")
    if copies(free, card) == 2:
        return Text("拆了对子，不能再碰或偎", "breaks a pair, and so its peng or wei")
    if any(is_lost(group.packed) for group in TRIPLES):
        return Text("拆了一句没有胡息的门子", "breaks a group that has no huxi")
    starts = [group for group in TRIPLES if any(is_lost(group.packed - ONE[lacking]) for lacking in group.cards)]
    if huxi := max((group.huxi for group in starts), default=0):
        return Text(f"放弃一个能成{huxi}胡息的搭子", f"gives up two cards of a group worth {huxi} huxi")
    if starts:
        return Text("放弃一个没有胡息的搭子", "gives up two cards of a group that has no huxi")
    return Text("是孤张，不拆任何门子", "is a loose card, and breaks nothing")
