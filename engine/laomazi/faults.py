"""What exactly is wrong with cards that were refused, so that the player can mend them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from engine.laomazi.cards import ACE, RANKS, count_of
from engine.laomazi.patterns import BOMB, SHORTEST_STRAIGHT, Play
from engine.laomazi.words import WORDS
from engine.words import Text

_MOST_OF_A_RANK = 4


def why_no_shape(ranks: Sequence[str]) -> Text:
    """The nearest shape is taken to be the one that the commonest ranks would make."""
    counts = Counter(map(RANKS.index, ranks))
    most = max(counts.values(), default=0)
    body = sorted(rank for rank, count in counts.items() if count == most)
    others = sorted(rank for rank, count in counts.items() if count < most)
    if most == 0:
        return Text("请先选牌", "Choose some cards first")
    if most > _MOST_OF_A_RANK:
        return Text("同一点数最多四张", "There are at most four cards of a rank")
    if most == _MOST_OF_A_RANK:
        return Text("四张是炸弹，须单独出，不能带牌", "Four of a kind is a bomb, which takes no other cards")
    if most == 1:
        return _why_no_straight(body)
    if most == 2:
        return _why_no_pairs(body, others)
    return _why_no_triples(body, len(ranks) - 3 * len(body))


def why_short(play: Play) -> Text:
    needed = _kickers_needed(play.length)
    return Text(
        f"{needed.zh}；只有领出最后一手才能少带", f"{needed.en}. Fewer are allowed only when you lead your last cards"
    )


def why_not_held(play: Play, held: int) -> Text:
    lacking = _named(rank for rank in range(len(RANKS)) if count_of(play.tally, rank) > count_of(held, rank))
    return Text(f"你手里的{lacking.zh}不够", f"You hold too few of: {lacking.en}")


def why_not_beating(play: Play, table: Play) -> Text:
    wanted, given = WORDS[table.shape], WORDS[play.shape]
    if play.shape != table.shape and table.shape == BOMB:
        return Text("管不上：只有更大的炸弹能管炸弹", "Only a higher bomb beats a bomb")
    if play.shape != table.shape:
        return Text(
            f"管不上：须出{wanted.zh}或炸弹，你选的是{given.zh}",
            f"You need a higher {wanted.en.lower()} or a bomb. Yours is: {given.en.lower()}",
        )
    if play.length != table.length:
        size, chosen = len(table.cards), len(play.cards)
        return Text(
            f"管不上：须出{size}张的{wanted.zh}，你选了{chosen}张",
            f"Your {wanted.en.lower()} needs {size} cards, and has {chosen}",
        )
    top, own = RANKS[table.top], RANKS[play.top]
    return Text(f"管不上：须大过{top}，你的只到{own}", f"You must go higher than {top}, and yours reaches only {own}")


def _why_no_straight(body: list[int]) -> Text:
    if len(body) == 2:
        return Text("两张牌须点数相同，才是对子", "Two cards must have the same rank to make a pair")
    if body[-1] >= ACE:
        return Text("连牌最高到K，不能有A或2", "A straight stops at K: it takes no ace and no 2")
    short = SHORTEST_STRAIGHT - (body[-1] - body[0] + 1)
    if not (gaps := _gaps(body)):
        return Text(f"连牌至少五张，还差{short}张", f"A straight needs five cards or more: add {short}")
    also = Text("，而且至少五张", ", and it needs five cards or more") if short > 0 else Text("", "")
    named = _named(gaps)
    return Text(f"连牌须相连，中间缺{named.zh}{also.zh}", f"The straight lacks {named.en}{also.en}")


def _why_no_pairs(pairs: list[int], singles: list[int]) -> Text:
    if len(singles) > len(pairs) and len(pairs) + len(singles) >= SHORTEST_STRAIGHT - 1:
        extra = _named(pairs)
        return Text(f"连牌每种点数只出一张，多了{extra.zh}", f"A straight has one of each rank: drop a {extra.en}")
    ranks = sorted(pairs + singles)
    if singles and (len(pairs) == 1 or _gaps(ranks)):
        extra = _named(singles)
        return Text(f"对子不能带单牌，多了{extra.zh}", f"Pairs carry no single cards: drop {extra.en}")
    if ranks[-1] >= ACE:
        return Text("连对最高到K，不能有A或2", "A pair run stops at K: it takes no ace and no 2")
    if singles:
        half = _named(singles)
        return Text(f"连对每种点数须两张，还缺一张{half.zh}", f"The pair run lacks a second {half.en}")
    gaps = _named(_gaps(pairs))
    return Text(f"连对须相连，中间缺对{gaps.zh}", f"The pair run lacks a pair of {gaps.en}")


def _why_no_triples(triples: list[int], kickers: int) -> Text:
    if triples[-1] == ACE:
        return Text("三张A是炸弹，须单独出，不能带牌", "Three aces are a bomb, which takes no other cards")
    if triples[-1] > ACE:
        return Text("全副牌只有一张2", "The deck has only one 2")
    if gaps := _gaps(triples):
        named = _named(gaps)
        return Text(f"飞机的三张须相连，中间缺三张{named.zh}", f"The aeroplane lacks three of {named.en}")
    needed = _kickers_needed(len(triples))
    if kickers == 2 * len(triples):
        return Text(f"{needed.zh}，你带的{kickers}张不成对", f"{needed.en}. Your {kickers} are not in pairs")
    return Text(f"{needed.zh}，你带了{kickers}张", f"{needed.en}. You added {kickers}")


def _kickers_needed(triples: int) -> Text:
    if triples == 1:
        return Text("三张须带一张或一对", "A triple carries one card or one pair")
    return Text(
        f"{triples}连的飞机须带{triples}张单牌或{triples}对",
        f"An aeroplane of {triples} triples carries {triples} cards or {triples} pairs",
    )


def _gaps(ranks: list[int]) -> list[int]:
    return [rank for rank in range(ranks[0], ranks[-1]) if rank not in ranks]


def _named(ranks: Iterable[int]) -> Text:
    names = [RANKS[rank] for rank in ranks]
    return Text("、".join(names), ", ".join(names))
