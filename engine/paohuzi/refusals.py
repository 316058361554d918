"""Which rule a move breaks. The reason rests only on what the seat can see or tell from its own choices."""

from collections import Counter

from engine.moves import Move
from engine.paohuzi.cards import copies, pack
from engine.paohuzi.chi import is_chi_group
from engine.paohuzi.offers import card_to_win_with, chi_line, may_win
from engine.paohuzi.seat import Seat
from engine.paohuzi.state import ON_OFFER, OPENING, State
from engine.paohuzi.winning import readings
from engine.words import NOT_ALLOWED, NOT_HELD, IllegalMove, Text

REFUSALS = {
    "not_allowed": NOT_ALLOWED,
    "not_held": NOT_HELD,
    "must_discard": Text("请先打出一张牌", "You must discard a card"),
    "must_answer": Text("请先选择胡、碰、吃或过", "First choose to win, peng, chi or pass"),
    "one_card": Text("一次只能打一张牌", "Discard exactly one card"),
    "kan_locked": Text("坎不能拆", "A kan cannot be broken up"),
    "win_only": Text("现在只能胡或过", "Now you may only win or pass"),
    "last_card": Text("最后一张牌不能吃碰", "The wall's last card cannot be taken by chi or peng"),
    "passed_card": Text("过张不能再吃碰", "You passed this card, so you cannot chi or peng it"),
    "no_pair": Text("手里有一对才能碰", "A peng needs a pair of that card in your hand"),
    "not_in_line": Text("只能吃上家的牌或自己摸的牌", "You may chi only your own draw or the previous seat's card"),
    "bad_group": Text("要用这张牌组成一句话或绞牌", "Each group must be a run or mixed group holding that card"),
    "bi_required": Text("手里的这张牌必须一起比出", "Every copy of that card in your hand must be laid too"),
    "no_free_card": Text("吃碰之后必须有牌可打", "That would leave you no card to discard"),
    "pao_first": Text("有人要跑这张牌，不能吃碰", "This card makes a pao, which comes before peng and chi"),
    "no_win_on_discard": Text("不能胡别人打出的牌", "You cannot win on a discard"),
    "too_few_huxi": Text("不够15胡息，不能胡", "A win needs 15 huxi"),
    "not_seven_groups": Text("没有组成七方门子，不能胡", "Your cards do not make seven groups"),
}
_FIELDS = {"discard": {"do", "cards"}, "chi": {"do", "groups"}, "peng": {"do"}, "hu": {"do"}, "pass": {"do"}}


def refusal(code: str) -> IllegalMove:
    return IllegalMove(code, REFUSALS[code])


def broken_rule(state: State, seat: int, move: Move) -> str:
    """The code for a move that is not legal, by a seat that is waited for."""
    verb = move["do"]
    if move.keys() != _FIELDS.get(verb):
        return "not_allowed"
    if state.claim is None:
        if verb != "discard":
            return "must_discard"
        if len(move["cards"]) != 1:
            return "one_card"
        return "kan_locked" if move["cards"][0] in state.seats[seat].hand else "not_held"
    if verb == "discard":
        return "must_answer"
    if verb == "hu":
        if state.stage != OPENING and seat not in may_win(state):
            return "no_win_on_discard"
        has_groups = readings(state.seats[seat], card_to_win_with(state, seat), least_huxi=0)
        return "too_few_huxi" if has_groups else "not_seven_groups"
    return _why_not_taken(state, seat, move)


def _why_not_taken(state: State, seat: int, move: Move) -> str:
    cards, card = state.seats[seat], state.card
    if state.stage not in ON_OFFER:
        return "win_only"
    if not state.wall:
        return "last_card"
    if card in cards.passed:
        return "passed_card"
    if move["do"] == "peng":
        if copies(cards.free, card) != 2:
            return "no_pair"
        return "no_free_card" if cards.free == pack([card, card]) else "pao_first"
    return _why_no_chi(cards, card, move["groups"]) if seat in chi_line(state) else "not_in_line"


def _why_no_chi(cards: Seat, card: str, groups: list[list[str]]) -> str:
    if not groups or not all(is_chi_group(group, card) for group in groups):
        return "bad_group"
    used = Counter(held for group in groups for held in group) - Counter([card])
    if used - Counter(cards.hand):
        return "not_held"
    if any(count > copies(cards.free, held) for held, count in used.items()):
        return "kan_locked"
    if used[card] < copies(cards.free, card):
        return "bi_required"
    return "no_free_card" if pack(used.elements()) == cards.free else "pao_first"
