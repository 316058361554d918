"""Hands laid out for tests."""

from collections import Counter

from engine.game import Deal
from engine.options import read_options
from engine.xianhuahua import GAME


def start(hands, dealer=0, cut=None, **options):
    hands = [hand.split() if isinstance(hand, str) else hand for hand in hands]
    assert Counter(card for hand in hands for card in hand) == Counter(GAME.deck())
    assert [len(hand) for hand in hands] == [16] * 3
    return GAME.start(read_options(GAME.options, options), {}, Deal(dealer, hands, [], cut))


def act(hand, *moves):
    """Make moves written like "0 play K K"."""
    for written in moves:
        seat, verb, *cards = written.split()
        hand.apply(int(seat), {"do": verb, "cards": cards} if cards else {"do": verb})
    return hand


def random_move(rng, hand, seat):
    move = rng.choice(hand.legal(seat))
    if "choose" in move:
        return {"do": move["do"], "cards": rng.sample(hand.private_view(seat)["hand"], move["choose"])}
    return move


def clumped_hands(rng):
    """A deal from a deck that is shuffled only in part, so that quads, wraps and grabs are common."""
    order = rng.sample(["K 10 8", "2 3 4", "5r 5b", "9r 9b", "Q", "J", "7", "6"], 8)
    left, deck = Counter(GAME.deck()), []
    for group in order:
        run = [card for card in group.split() for _ in range(left[card])]
        deck += run if rng.random() < 0.5 else rng.sample(run, len(run))
    for _ in range(rng.choice([1, 3, 6, 12, 60])):
        one, other = rng.randrange(48), rng.randrange(48)
        deck[one], deck[other] = deck[other], deck[one]
    return [deck[:16], deck[16:32], deck[32:]]
