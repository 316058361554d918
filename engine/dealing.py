"""From a seed and the seats' entropy to a deal."""

from collections.abc import Sequence

from engine.game import Deal, Game
from engine.options import Options
from engine.shuffle import Draws


def deal_hand(game: Game, options: Options, seed: str, entropy: Sequence[str | None], dealer: int | None) -> Deal:
    """Shuffle, then deal one card at a time from the dealer round. `dealer` is None in a match's first hand."""
    cut = None
    if dealer is None:
        dealer, cut = game.first_dealer(options, Draws(seed, entropy, "dealer"))
    deck = Draws(seed, entropy, "deck").shuffled(game.deck())
    sizes = game.hand_sizes(options, dealer)
    seats, even = len(sizes), min(sizes)
    dealt = even * seats
    hands = [deck[(seat - dealer) % seats : dealt : seats] for seat in range(seats)]
    for extra in range(even, max(sizes)):
        for turn in range(seats):
            seat = (dealer + turn) % seats
            if sizes[seat] > extra:
                hands[seat].append(deck[dealt])
                dealt += 1
    return Deal(dealer, hands, deck[dealt:], cut)
