"""Which cards a play is made of. The rules look at ranks alone, but players tap and see cards.

A move may name its cards, as the one entry of `groups`. Otherwise the engine picks them, in one of two ways:

- By a fixed order of suits, until some play of the hand names its cards. Stored hands replay by this order. It would
  tell what else the seat holds, so those suits are not shown.
- From then on, in the order in which they were dealt. Nobody knows that order, so those suits are shown to all.
"""

from collections.abc import Iterable

from engine.laomazi.cards import CARDS_OF_RANK, OPENING_CARD
from engine.laomazi.refusals import refusal
from engine.laomazi.state import State
from engine.moves import Move


def named_cards(state: State, seat: int, ranks: list[str], groups: list[list[str]]) -> list[str]:
    """The cards that a move names, in the order of `ranks`. Raises `IllegalMove`."""
    if len(groups) != 1 or sorted(card[:-1] for card in groups[0]) != sorted(ranks):
        raise refusal("suits_differ")
    held = [card for card in state.hands[seat] if card in groups[0]]
    if len(held) != len(ranks):
        raise refusal("not_held")
    return _take(ranks, held)


def by_suit(state: State, seat: int, ranks: list[str]) -> list[str]:
    hand = state.hands[seat]
    return _take(ranks, (card for rank in dict.fromkeys(ranks) for card in CARDS_OF_RANK[rank] if card in hand))


def by_deal(state: State, seat: int, ranks: list[str]) -> list[str]:
    hand = state.hands[seat]
    # Everyone knows who holds the 3 of hearts, so keeping it back would give a card away.
    return _take(ranks, (card for card in dict.fromkeys([OPENING_CARD, *state.dealt[seat]]) if card in hand))


def spell_out(state: State, seat: int, move: Move) -> Move:
    """A legal move that names its cards, where the order of the deal is known."""
    if "cards" not in move or not state.dealt:
        return move
    return {**move, "groups": [by_deal(state, seat, move["cards"])]}


def _take(ranks: list[str], cards: Iterable[str]) -> list[str]:
    """For each rank, the first of the cards that has it and is not taken yet."""
    left, taken = list(cards), []
    for rank in ranks:
        for card in left:
            if card[:-1] == rank:
                left.remove(card)
                taken.append(card)
                break
    return taken
