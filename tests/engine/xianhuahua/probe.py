"""What the shared harness needs to know about this game's state."""

from engine.xianhuahua import GAME
from engine.xianhuahua.cards import mask_of
from engine.xianhuahua.grab import best_grab
from engine.xianhuahua.patterns import can_beat


def all_cards(hand):
    state = hand.state
    cards = [card for pile in state.hands + state.discards for card in pile]
    cards += [card for trick in state.tricks for card in trick.play.cards + trick.beaten]
    if state.phase == "follow":
        cards += [card for step in state.steps for card in step["cards"]]
    return cards


def redeal(hand, seat, rng):
    """Everyone knows that a seat on turn can beat the table, and that somebody can grab while play has not begun."""
    saved = hand.save()
    state = hand.state
    if state.phase == "over":
        return GAME.load(saved)
    others = [other for other in range(3) if other != seat]
    kept = []
    if state.turn != seat and state.phase == "follow":
        kept = rng.choice([play for play in state.top.beaters if not play.mask & ~state.masks[state.turn]]).cards
    if state.turn != seat and state.phase == "grab":
        _move_the_grab(saved, seat, others, rng)
        return GAME.load(saved)
    piles = [saved[place][other] for place in ("hands", "discards") for other in others]
    hidden = [card for pile in piles for card in pile]
    for card in kept:
        hidden.remove(card)
    rng.shuffle(hidden)
    for pile in piles:
        fixed = kept if pile is saved["hands"][state.turn] else []
        pile[:] = fixed + [hidden.pop() for _ in range(len(pile) - len(fixed))]
    assert not kept or can_beat(mask_of(saved["hands"][state.turn]), state.top)
    return GAME.load(saved)


def _move_the_grab(saved, seat, others, rng):
    """Half the time, give the hand that can grab, and the question with it, to the other hidden seat."""
    asked, hands = saved["turn"], saved["hands"]
    [spare] = [other for other in others if other != asked]
    # A seat that can grab too knows whether the question has passed it yet.
    if best_grab(mask_of(hands[seat])) is None and rng.random() < 0.5:
        hands[asked], hands[spare] = hands[spare], hands[asked]
        saved["turn"], saved["decision"] = spare, (spare - saved["dealer"]) % 3 + 1
