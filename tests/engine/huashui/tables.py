"""Hands laid out for tests."""

from collections import Counter

from engine.game import Deal
from engine.huashui import GAME
from engine.options import read_options

# Thirteen tiles each that are far from winning, hold no pair, and leave 3m, 6m and the 2s and 5s of every suit free.
IDLE = ("147m147p147s1234z", "148m148p148s1567z", "179m179p179s2345z", "489m489p489s4567z")


def tiles(text):
    """`12m3z` is 1m, 2m and 3z."""
    found, numbers = [], []
    for letter in text:
        if letter.isdigit():
            numbers.append(letter)
        else:
            found += [number + letter for number in numbers]
            numbers = []
    return found


def laid_out(*hands, first="", last="", carry=None, **options):
    """Seat 0 deals. The wall starts with `first` and ends with `last`."""
    hands = [tiles(hand) for hand in hands]
    assert list(map(len, hands)) == [14, 13, 13, 13]
    rest = Counter(GAME.deck())
    rest.subtract([tile for place in (*hands, tiles(first), tiles(last)) for tile in place])
    assert min(rest.values()) >= 0, rest
    deal = Deal(0, hands, tiles(first) + list(rest.elements()) + tiles(last))
    return GAME.start(read_options(GAME.options, options), GAME.read_carry(carry or {}), deal)


def move(text):
    verb, *cards = text.split()
    return {"do": verb, "cards": cards} if cards else {"do": verb}


def play(hand, *moves):
    """Each move is written like `0 discard 3m`."""
    for text in moves:
        hand.apply(int(text[0]), move(text[2:]))
    return hand


def dealt(deck, dealer):
    hands = [deck[13 * seat : 13 * seat + 13] for seat in range(4)]
    hands[dealer].append(deck[52])
    return Deal(dealer, hands, deck[53:])
