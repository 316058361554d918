"""What the harness needs to know about the inside of a Huashui hand."""

from engine.claim import Claim
from engine.huashui import GAME
from engine.huashui.legal import make_offers, strength
from engine.huashui.tiles import KINDS, display_order, tally_of

REVEALING_EVENTS = {"draw", "replacement"}
"""Each turns up a tile for its seat, and shows everybody that no claim is open."""


def all_cards(hand):
    state = hand.state
    melded = [meld["cards"] for melds in state.melds for meld in melds]
    being_added = [state.offer["tile"]] if state.offer and state.offer["kong"] else []
    return [tile for place in (*state.hands, *state.discards, *melded, being_added, state.wall) for tile in place]


def redeal(hand, seat, rng):
    if hand.result is not None:
        return GAME.load(hand.save())  # Every tile has been shown.
    # A seat can tell that a claim is open, and whether it is on the clock. Few shuffles give other seats the tiles
    # for that, so after some tries the seats that were asked keep theirs.
    asked = set(hand.state.claim.offers) if hand.state.claim else set()
    for keeping in [{seat}] * 3 + [{seat} | asked]:
        twin = GAME.load(hand.save())
        _shuffle_hidden(twin.state, keeping, rng)
        if twin.state.claim is None or (_ask_again(twin.state, seat, rng) and _same_clock(twin, hand, seat)):
            return GAME.load(twin.save())
    twin.state.claim = hand.state.claim
    return GAME.load(twin.save())


def _same_clock(twin, hand, seat):
    return twin.on_clock(seat) == hand.on_clock(seat)


def _shuffle_hidden(state, keeping, rng):
    others = [other for other in range(4) if other not in keeping]
    hidden = state.wall + [tile for other in others for tile in state.hands[other]]
    rng.shuffle(hidden)
    for other in others:
        tiles = [hidden.pop() for _ in state.hands[other]]
        if other == state.turn and state.drawn is not None:
            state.drawn = tiles[0]
        state.hands[other] = sorted(tiles, key=display_order)
        state.tallies[other] = tally_of(tiles)
        state.missed_win[other] = rng.random() < 0.3
        state.missed_pungs[other] = rng.sample(KINDS, rng.randrange(3))
        state.kept_from[other] = rng.choice([None, {"tile": rng.choice(KINDS), "why": ["missed_win"]}])
    state.wall = hidden


def _ask_again(state, seat, rng):
    """Give the other seats the offers of their new tiles, and some of them answers. True if the claim is still open."""
    before = state.claim
    offers, _ = make_offers(state, state.offer["tile"], state.offer["kong"])
    offers.pop(seat, None)
    answers = {other: rng.choice(moves) for other, moves in offers.items() if rng.random() < 0.3}
    if seat in before.offers:
        offers[seat] = before.offers[seat]
    if seat in before.answers:
        answers[seat] = before.answers[seat]
    state.claim = Claim(offers, answers)
    return state.claim.takers(strength) is None
