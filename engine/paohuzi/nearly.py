"""The discards and winning cards that would let a seat's cards be used up in groups.

One search finds them all, and meets its dead ends early. Trying each discard with each card takes up to 400 searches.
"""

from engine.paohuzi.cards import BY_NUMBER, ONE, SHORT, Packed, lowest
from engine.paohuzi.groups import TRIPLES
from engine.paohuzi.seat import Seat

Swap = tuple[str | None, str | None]
"""The card that is left out, and the card that is lacking."""

_THREES = {card: [group.packed for group in TRIPLES if lowest(group.packed) == card] for card in BY_NUMBER}
_PARTS = {(group.packed - ONE[card], card) for group in TRIPLES for card in group.cards}
_TWOS = {card: [(two, lacking) for two, lacking in _PARTS if lowest(two) == card] for card in BY_NUMBER}


def completing_cards(seat: Seat, owes_discard: bool) -> set[Swap]:
    """Each discard (None if none is owed) with each card that then leaves nothing loose, whatever the huxi."""
    has_four = seat.fours > 0 or any(group.kind == "ti" for group in seat.locked)
    found = _swaps(seat.free, has_four, owes_discard, True)
    if seat.threes:
        # A card that makes a pao leaves the free cards as they are, and they must then hold the pair.
        found |= {(out, card) for out, _ in _swaps(seat.free, True, owes_discard, False) for card in seat.threes}
    return found


def _swaps(cards: Packed, pair: bool, spare: bool, short: bool) -> set[Swap]:
    """The ways to make threes, and as asked: one `pair`, one `spare` card left out, one group a card `short`."""
    if not cards:
        return set() if pair or spare or short else {(None, None)}
    card = lowest(cards)
    one, found = ONE[card], set()
    for three in _THREES[card]:
        if not (cards - three) & SHORT:
            found |= _swaps(cards - three, pair, spare, short)
    if pair and not (cards - 2 * one) & SHORT:
        found |= _swaps(cards - 2 * one, False, spare, short)
    if spare:
        for _, lacking in _swaps(cards - one, pair, False, short):
            found.add((card, lacking))
    if short:
        for two, lacking in _TWOS[card]:
            if not (cards - two) & SHORT:
                for out, _ in _swaps(cards - two, pair, spare, False):
                    found.add((out, lacking))
        if pair:
            for out, _ in _swaps(cards - one, False, spare, False):
                found.add((out, card))
    return found
