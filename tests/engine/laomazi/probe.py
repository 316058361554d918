"""What the harness needs to know about where this game keeps its cards."""

from engine.laomazi import GAME
from engine.laomazi.cards import DECK_PLACE, OPENING_CARD, RANKS, bomb_ranks, ranks_in, tally_of


def all_cards(hand):
    return [card for cards in (*hand.state.hands, hand.state.spent) for card in cards]


def redeal(hand, seat, rng):
    """The two other hands mixed, such that the seat on turn still has something to play."""
    if hand.result is not None:
        return GAME.load(hand.save())
    while True:
        other = GAME.load(_mixed(hand.save(), seat, rng))
        if any(move["do"] == "play" for move in other.legal(hand.state.turn)):
            return other


def _mixed(saved, seat, rng):
    hands = saved["hands"]
    others = [other for other in range(len(hands)) if other != seat]
    # Everyone knows where the 3 of hearts was dealt, and it is the first 3 to be played.
    hidden = [card for other in others for card in hands[other] if card != OPENING_CARD]
    rng.shuffle(hidden)
    for other in others:
        cards = [card if card == OPENING_CARD else hidden.pop() for card in hands[other]]
        hands[other] = sorted(cards, key=DECK_PLACE.get)
        shown = [bomb["rank"] for bomb in saved["bombs"] if bomb["seat"] == other and bomb["void"]]
        held = [RANKS[rank] for rank in ranks_in(bomb_ranks(tally_of(cards))) if rng.random() < 0.5]
        saved["voided"][other] = shown + held
    saved["skipped"] = [
        other for other in saved["passed"] if (other in saved["skipped"] if other == seat else rng.random() < 0.5)
    ]
    return saved
