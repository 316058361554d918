"""吃 (chi), taking a card into a run or mixed group, and 比 (bi), laying the hand's copies of it in further ones."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

from engine.moves import Move
from engine.paohuzi.cards import CARDS, ONE, Packed, in_order
from engine.paohuzi.groups import MIXED, RUNS, Group

_MOST_FREE_COPIES = 2
_GROUPS_WITH = {card: [group for group in RUNS + MIXED if card in group.cards] for card in CARDS}


def _every_chi(card: str) -> list[list[tuple[Packed, Move]]]:
    by_copies: list[list[tuple[Packed, Move]]] = [[] for _ in range(_MOST_FREE_COPIES + 1)]
    for count in range(1, _MOST_FREE_COPIES + 2):
        for groups in combinations_with_replacement(_GROUPS_WITH[card], count):
            from_hand = sum(group.cards.count(card) for group in groups) - 1
            if from_hand <= _MOST_FREE_COPIES:
                move = {"do": "chi", "groups": [_led_by(card, group) for group in groups]}
                by_copies[from_hand].append((sum(group.packed for group in groups) - ONE[card], move))
    return by_copies


def _led_by(card: str, group: Group) -> list[str]:
    others = in_order(group.cards)
    others.remove(card)
    return [card, *others]


CHIS = {card: _every_chi(card) for card in CARDS}
"""By offered card, then by the hand's free copies of it: each chi that lays them all, after the free cards it needs.

A group is written the same way wherever it appears, the offered card first, so that a picker can compare them.
"""


def is_chi_group(cards: Sequence[str], card: str) -> bool:
    """Whether these are a run or mixed group that holds the card."""
    return any(sorted(cards) == sorted(group.cards) for group in _GROUPS_WITH[card])
