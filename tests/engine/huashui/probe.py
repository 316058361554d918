"""What the harness needs to know about the inside of a Huashui hand."""

from engine.claim import Claim
from engine.huashui import GAME
from engine.huashui.legal import make_offers, strength
from engine.huashui.tiles import KINDS, display_order, tally_of

REVEALING_EVENTS = {"draw", "replacement"}
"""Each turns up a tile for its seat, and shows everybody that no claim is open."""


def all_cards(hand):
    table = hand.table
    melded = [meld["cards"] for melds in table.melds for meld in melds]
    being_added = [table.offer["tile"]] if table.offer and table.offer["kong"] else []
    return [tile for place in (*table.hands, *table.discards, *melded, being_added, table.wall) for tile in place]


def redeal(hand, seat, rng):
    if hand.result is not None:
        return GAME.load(hand.save())  # Every tile has been shown.
    # A seat can tell that a claim is open, and whether it is on the clock. Few shuffles give other seats the tiles
    # for that, so after some tries the seats that were asked keep theirs.
    asked = set(hand.table.claim.offers) if hand.table.claim else set()
    for keeping in [{seat}] * 3 + [{seat} | asked]:
        twin = GAME.load(hand.save())
        _shuffle_hidden(twin.table, keeping, rng)
        if twin.table.claim is None or (_ask_again(twin.table, seat, rng) and _same_clock(twin, hand, seat)):
            return GAME.load(twin.save())
    twin.table.claim = hand.table.claim
    return GAME.load(twin.save())


def _same_clock(twin, hand, seat):
    return twin.on_clock(seat) == hand.on_clock(seat)


def _shuffle_hidden(table, keeping, rng):
    others = [other for other in range(4) if other not in keeping]
    hidden = table.wall + [tile for other in others for tile in table.hands[other]]
    rng.shuffle(hidden)
    for other in others:
        tiles = [hidden.pop() for _ in table.hands[other]]
        if other == table.turn and table.drawn is not None:
            table.drawn = tiles[0]
        table.hands[other] = sorted(tiles, key=display_order)
        table.tallies[other] = tally_of(tiles)
        table.missed_win[other] = rng.random() < 0.3
        table.missed_pungs[other] = rng.sample(KINDS, rng.randrange(3))
        table.kept_from[other] = rng.choice([None, {"tile": rng.choice(KINDS), "why": ["missed_win"]}])
    table.wall = hidden


def _ask_again(table, seat, rng):
    """Give the other seats the offers of their new tiles, and some of them answers. True if the claim is still open."""
    before = table.claim
    offers, _ = make_offers(table, table.offer["tile"], table.offer["kong"])
    offers.pop(seat, None)
    answers = {other: rng.choice(moves) for other, moves in offers.items() if rng.random() < 0.3}
    if seat in before.offers:
        offers[seat] = before.offers[seat]
    if seat in before.answers:
        answers[seat] = before.answers[seat]
    table.claim = Claim(offers, answers)
    return table.claim.takers(strength) is None
