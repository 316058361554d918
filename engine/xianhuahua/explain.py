"""Refusals that name the cards at fault, and say what would mend the move. They use only what the seat can see."""

from collections import Counter
from collections.abc import Iterable

from engine.words import IllegalMove, Text
from engine.xianhuahua.cards import CAP, CARDS, SQUEEZE_FROM, in_order
from engine.xianhuahua.patterns import PATTERNS, Pattern
from engine.xianhuahua.refusals import REFUSALS
from engine.xianhuahua.state import State
from engine.xianhuahua.words import WORDS

_COLOURS = {"r": Text("红", "red "), "b": Text("黑", "black ")}
_MOST_PLAYS_NAMED = 4


def not_a_pattern(state: State, seat: int, cards: list[str]) -> IllegalMove:
    if state.top is not None:
        return _refusal("not_a_pattern", _beaters(state, seat, state.top))
    if not cards:
        return _refusal("not_a_pattern", Text("请先选牌", "choose some cards first"))
    one, other = cards[0], cards[-1]
    if len(cards) == 2 and CARDS[one].rank == CARDS[other].rank:
        first, second = named([one]), named([other])
        zh = f"{first.zh} 和 {second.zh} 一样大，但不是同一种牌，不成对"
        return _refusal("not_a_pattern", Text(zh, f"{first.en} and {second.en} rank alike, but they do not pair"))
    return _refusal("not_a_pattern", _nearest_lead(Counter(cards), Counter(state.hands[seat]), state.room))


def does_not_beat(state: State, seat: int, play: Pattern, top: Pattern) -> IllegalMove:
    if len(play.cards) != len(top.cards):
        why = Text(f"要出{len(top.cards)}张", f"it takes {_cards(len(top.cards))}")
    elif play.family != top.family:
        mine, theirs = WORDS[play.kind], WORDS[top.kind]
        why = Text(f"{mine.zh}不能吃{theirs.zh}", f"“{mine.en}” never beats “{theirs.en}”")
    elif play.ranks == top.ranks:
        why = Text("一样大不能吃", "an equal play is not enough")
    else:
        why = Text("不够大", "it is too low")
    mend = _beaters(state, seat, top)
    return _refusal("does_not_beat", Text(f"{why.zh}。{mend.zh}", f"{why.en}; {mend.en}"))


def over_cap(state: State, count: int) -> IllegalMove:
    zh = f"只能再占{state.room}张，你选了{count}张"
    return _refusal("over_cap", Text(zh, f"only {state.room} more can be claimed, and you chose {count}"))


def discard_count(due: int, chosen: int) -> IllegalMove:
    return _refusal("discard_count", Text(f"要紧{due}张，你选了{chosen}张", f"{due} must go, and you chose {chosen}"))


def squeeze_too_early(state: State) -> IllegalMove:
    missing = SQUEEZE_FROM - (CAP - state.room)
    return _refusal("squeeze_too_early", Text(f"还差{missing}张", f"it takes {missing} more"))


def _refusal(code: str, detail: Text) -> IllegalMove:
    rule = REFUSALS[code]
    return IllegalMove(code, Text(f"{rule.zh}：{detail.zh}", f"{rule.en}: {detail.en}"))


def _beaters(state: State, seat: int, top: Pattern) -> Text:
    held = [beater for beater in top.beaters if not beater.mask & ~state.masks[seat]]
    plays, target = [named(beater.cards) for beater in held[:_MOST_PLAYS_NAMED]], named(top.cards)
    return Text(
        f"要吃 {target.zh}，可以出 {' 或 '.join(play.zh for play in plays)}",
        f"to beat {target.en}, play {' or '.join(play.en for play in plays)}",
    )


def _nearest_lead(chosen: Counter[str], hand: Counter[str], room: int) -> Text:
    """The fewest changes that make a lead of the chosen cards."""

    def effort(pattern: Pattern) -> tuple[int, int, bool]:
        cards = Counter(pattern.cards)
        spare = (chosen - cards).total()
        return spare + (cards - chosen).total(), spare, not cards <= hand

    nearest = min((pattern for pattern in PATTERNS if len(pattern.cards) <= room), key=effort)
    cards, kind = Counter(nearest.cards), WORDS[nearest.kind]
    add, drop = named((cards - chosen).elements()), named((chosen - cards).elements())
    if not cards <= hand:
        whole, lacking = named(nearest.cards), named((cards - hand).elements())
        return Text(
            f"{kind.zh}是 {whole.zh}，你手里缺 {lacking.zh}", f"“{kind.en}” is {whole.en}, and you lack {lacking.en}"
        )
    if add.zh and drop.zh:
        change = Text(f"把 {drop.zh} 换成 {add.zh}", f"swap {drop.en} for {add.en}")
    elif add.zh:
        change = Text(f"再加上 {add.zh}", f"add {add.en}")
    else:
        change = Text(f"去掉 {drop.zh}", f"put back {drop.en}")
    return Text(f"{change.zh} 就是{kind.zh}", f"{change.en} to make “{kind.en}”")


def named(cards: Iterable[str]) -> Text:
    """By the rank that is printed at each card's head."""
    parts = [(_COLOURS.get(card[-1], Text("", "")), card.rstrip("rb")) for card in in_order(cards)]
    return Text(
        " ".join(colour.zh + rank for colour, rank in parts), " ".join(colour.en + rank for colour, rank in parts)
    )


def _cards(count: int) -> str:
    return f"{count} card{'s' * (count > 1)}"
