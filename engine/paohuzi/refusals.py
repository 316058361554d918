"""Which rule a move breaks, and what it lacks. A reason rests only on what the seat sees or can tell from `legal`."""

from collections import Counter
from collections.abc import Iterable

from engine.moves import Move
from engine.paohuzi.cards import CARDS, ONE, copies, in_order, pack
from engine.paohuzi.chi import is_chi_group
from engine.paohuzi.groups import loose_cards
from engine.paohuzi.offers import card_to_win_with, chi_line, may_win
from engine.paohuzi.seat import Seat
from engine.paohuzi.state import ON_OFFER, OPENING, State
from engine.paohuzi.winning import HUXI_TO_WIN, huxi_of, readings
from engine.paohuzi.words import CALLS
from engine.words import NOT_ALLOWED, NOT_HELD, IllegalMove, Text

REFUSALS = {
    "not_allowed": NOT_ALLOWED,
    "not_held": NOT_HELD,
    "must_discard": Text("请先打出一张牌", "You must discard a card"),
    "must_answer": Text("请先回答桌上这张牌", "First answer the card on the table"),
    "one_card": Text("一次只能打一张牌", "Discard exactly one card"),
    "kan_locked": Text("坎不能拆", "A kan cannot be broken up"),
    "win_only": Text("现在只能胡或过", "Now you may only win or pass"),
    "last_card": Text("最后一张牌不能吃碰", "The wall's last card cannot be taken by chi or peng"),
    "passed_card": Text("过张不能再吃碰", "You cannot chi or peng a passed card"),
    "no_pair": Text("手里有一对才能碰", "A peng needs a pair of that card in your hand"),
    "not_in_line": Text("只能吃上家的牌或自己摸的牌", "You may chi only your own draw or the previous seat's card"),
    "bad_group": Text("要用这张牌组成一句话或绞牌", "Each group must be a run or mixed group holding that card"),
    "bi_required": Text("手里的这张牌必须一起比出", "Every copy of that card in your hand must be laid too"),
    "no_free_card": Text("吃碰之后必须有牌可打", "That would leave you no card to discard"),
    "pao_first": Text("有人要跑这张牌，不能吃碰", "This card makes a pao, which comes before peng and chi"),
    "no_win_on_discard": Text(
        "不能胡别人打出的牌，只能胡墩上翻出的牌", "You win on a card from the wall, not a discard"
    ),
    "too_few_huxi": Text("不够15胡息，不能胡", "A win needs 15 huxi"),
    "not_seven_groups": Text("没有组成七方门子，不能胡", "Your cards do not make seven groups"),
}
_FIELDS = {"discard": {"do", "cards"}, "chi": {"do", "groups"}, "peng": {"do"}, "hu": {"do"}, "pass": {"do"}}


def refusal(code: str, zh: str = "", en: str = "") -> IllegalMove:
    """The rule, followed by how this move falls short of it."""
    rule = REFUSALS[code]
    return IllegalMove(code, Text(f"{rule.zh}：{zh}", f"{rule.en}: {en}") if zh else rule)


def broken_rule(state: State, seat: int, move: Move) -> IllegalMove:
    """The refusal of a move that is not legal, by a seat that is waited for."""
    verb = move["do"]
    if move.keys() != _FIELDS.get(verb):
        return refusal("not_allowed")
    if state.claim is None:
        return _why_no_discard(state.seats[seat], move["cards"]) if verb == "discard" else refusal("must_discard")
    if verb == "discard":
        answers = _named(dict.fromkeys(legal["do"] for legal in state.claim.legal(seat)))
        return refusal("must_answer", f"可以{answers.zh}", f"choose from {answers.en}")
    return _why_no_win(state, seat) if verb == "hu" else _why_not_taken(state, seat, move)


def _named(ids: Iterable[str]) -> Text:
    names = [CALLS[one] for one in ids]
    return Text("、".join(name.zh for name in names), ", ".join(name.en for name in names))


def _lacking(cards: Iterable[str]) -> IllegalMove:
    name = _named(in_order(cards))
    return refusal("not_held", f"还缺{name.zh}", f"you lack {name.en}")


def _locked(card: str) -> IllegalMove:
    name = CALLS[card]
    return refusal("kan_locked", f"三张{name.zh}是一坎", f"your three of {name.en} are one")


def _why_no_discard(cards: Seat, chosen: list[str]) -> IllegalMove:
    if len(chosen) != 1:
        return refusal("one_card", f"你选了{len(chosen)}张", f"you chose {len(chosen)}")
    if chosen[0] in cards.hand:
        return _locked(chosen[0])
    return _lacking(chosen) if chosen[0] in CARDS else refusal("not_held")


def _why_no_win(state: State, seat: int) -> IllegalMove:
    if state.stage != OPENING and seat not in may_win(state):
        return refusal("no_win_on_discard")
    cards, card = state.seats[seat], card_to_win_with(state, seat)
    if found := readings(cards, card, least_huxi=0):
        huxi = max(map(huxi_of, found))
        short = HUXI_TO_WIN - huxi
        return refusal("too_few_huxi", f"只有{huxi}胡息，还差{short}", f"you have {huxi}, which is {short} short")
    has_four = any(len(group.cards) == 4 for group in cards.table + cards.locked)
    if loose := loose_cards(cards.free + (ONE[card] if card else 0), has_four):
        name = _named(in_order(loose))
        return refusal("not_seven_groups", f"还剩{name.zh}不成门子", f"no group takes {name.en}")
    return refusal("not_seven_groups", "有跑或提时还要一对将", "with a pao or ti you also need a pair")


def _why_not_taken(state: State, seat: int, move: Move) -> IllegalMove:
    cards, card = state.seats[seat], state.card
    name = CALLS[card]
    if state.stage not in ON_OFFER:
        return refusal("win_only")
    if not state.wall:
        return refusal("last_card")
    if card in cards.passed:
        return refusal("passed_card", f"你打过或放过{name.zh}", f"you discarded {name.en} or let it go by")
    if move["do"] == "peng":
        if (held := copies(cards.free, card)) != 2:
            return refusal("no_pair", f"能用的{name.zh}有{held}张", f"you have {held} of {name.en} free")
        return refusal("no_free_card" if cards.free == pack([card, card]) else "pao_first")
    return _why_no_chi(cards, card, move["groups"]) if seat in chi_line(state) else refusal("not_in_line")


def _why_no_chi(cards: Seat, card: str, groups: list[list[str]]) -> IllegalMove:
    if not groups:
        return refusal("bad_group", "你没有选牌", "you chose no cards")
    for group in groups:
        if not is_chi_group(group, card):
            return _why_no_group(group, card)
    used = Counter(held for group in groups for held in group) - Counter([card])
    if lacked := used - Counter(cards.hand):
        return _lacking(lacked.elements())
    for held, count in used.items():
        if count > copies(cards.free, held):
            return _locked(held)
    if (kept := copies(cards.free, card) - used[card]) > 0:
        name = CALLS[card]
        return refusal("bi_required", f"还有{kept}张{name.zh}没有比", f"you still hold {kept} of {name.en}")
    return refusal("no_free_card" if pack(used.elements()) == cards.free else "pao_first")


def _why_no_group(group: list[str], card: str) -> IllegalMove:
    if len(group) != 3:
        return refusal("bad_group", f"每组三张，这组有{len(group)}张", f"a group has three cards, not {len(group)}")
    if card not in group:
        return refusal("bad_group", f"有一组里没有{CALLS[card].zh}", f"one group lacks {CALLS[card].en}")
    if not set(group) <= set(CARDS):
        return refusal("bad_group")
    name = _named(in_order(group))
    return refusal("bad_group", f"{name.zh}两样都不是", f"{name.en} is neither")
