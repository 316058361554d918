"""Deals for the tests: written out, shuffled, or stacked so that wins and rare groups are common."""

from collections import Counter

from engine.game import Deal
from engine.options import read_options
from engine.paohuzi import GAME
from engine.paohuzi.cards import BIG, CARDS, DECK, NUMBER, RED
from engine.paohuzi.groups import MIXED, RUNS


def dealt(*hands, wall=""):
    """A deal by seat 0. The rest of the deck follows `wall`, in order."""
    hands, top = [hand.split() for hand in hands], wall.split()
    rest = Counter(DECK)
    rest.subtract(card for cards in (*hands, top) for card in cards)
    assert min(rest.values()) >= 0, -rest
    return Deal(0, hands, top + list(rest.elements()))


def written(*hands, wall="", carry=None, **options):
    deal, options = dealt(*hands, wall=wall), read_options(GAME.options, {"seats": len(hands), **options})
    assert [len(hand) for hand in deal.hands] == GAME.hand_sizes(options, 0)
    return GAME.start(options, GAME.read_carry(carry or {}), deal)


def random_options(rng):
    options = {option.key: rng.choice(option.choices)[0] for option in GAME.options}
    return options | ({"mode": "quanmingtang"} if rng.random() < 0.4 else {})


def shuffled(options, rng):
    deck, dealer = rng.sample(DECK, len(DECK)), rng.randrange(options["seats"])
    return Deal(dealer, [[deck.pop() for _ in range(size)] for size in GAME.hand_sizes(options, dealer)], deck)


def stacked(options, rng):
    """Each hand is built of whole groups, mostly of one colour or size, and then a little spoiled."""
    left, dealer, hands = Counter(DECK), rng.randrange(options["seats"]), []
    sizes = GAME.hand_sizes(options, dealer)
    for size in sizes:
        twos = {card for card in CARDS if NUMBER[card] in (2, 3, 7)}
        liked = rng.choice([set(CARDS), RED, set(CARDS) - RED, BIG, set(CARDS) - BIG, twos])
        weights = rng.choice([(6, 3, 3, 0), (6, 3, 3, 1), (1, 1, 9, 0), (1, 1, 3, 3)])
        hand = []
        for _ in range(200):
            card = rng.choice(CARDS)
            group = rng.choices([rng.choice(RUNS).cards, rng.choice(MIXED).cards, [card] * 3, [card] * 4], weights)[0]
            if len(hand) < size and Counter(group) <= left and (liked >= set(group) or rng.random() < 0.03):
                hand += group
                left.subtract(group)
        rng.shuffle(hand)
        kept = size - rng.choice([0, 0, 1, 3, 6])
        left.update(hand[kept:])
        hands.append(hand[:kept])
    wall = rng.sample(list(left.elements()), left.total())
    for hand, size in zip(hands, sizes, strict=True):
        hand += [wall.pop() for _ in range(size - len(hand))]
    return Deal(dealer, hands, wall)
