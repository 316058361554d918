"""What the shared harness needs to know about Da Baifen's hidden cards."""

from engine.baifen import GAME
from engine.baifen.cards import BIG_JOKER, KITTY_SIZE, in_order

REVEALING_EVENTS = {"kitty", "void_call", "you_help", "end"}


def all_cards(hand):
    state = hand.state
    places = [*state.hands, *state.played, state.trick, state.buried, [] if state.kitty_taken else state.kitty]
    return [card for place in places for card in place]


def redeal(hand, seat, rng):
    twin = GAME.load(hand.save())
    state, declarer = twin.state, twin.state.declarer
    if twin.result is not None:
        return twin
    places = {other: state.hands[other] for other in range(4) if other != seat}
    if not state.kitty_taken:
        places["kitty"] = state.kitty
    elif seat != declarer:
        places["buried"] = state.buried

    # The auction and the calls have told everyone roughly where these cards lie.
    homes = {state.called: set(range(4)) - {declarer}, state.void_call: {declarer, "buried"}}
    if state.grabbed:
        homes[BIG_JOKER] = {declarer, "buried"}
    slots = [name for name, cards in places.items() for _ in cards]
    hidden = [card for cards in places.values() for card in cards]
    rng.shuffle(slots)
    dealt = {name: [] for name in places}
    for card in sorted(hidden, key=lambda card: card not in homes):
        name = next(name for name in slots if name in homes.get(card, places))
        slots.remove(name)
        dealt[name].append(card)
    for name, cards in places.items():
        cards[:] = in_order(dealt[name], None if name == "kitty" else state.trump)

    if state.called and not state.sides_public:
        state.helper = next(other for other in range(4) if state.called in state.hands[other])
    if state.kitty_taken and seat != declarer:
        _redraw_kitty(state, rng)
    return GAME.load(twin.save())


def _redraw_kitty(state, rng):
    """Which of the declarer's cards came from the kitty is hidden too."""
    known = [state.void_call] if state.void_call else []
    held = state.hands[state.declarer] + state.buried + state.played[state.declarer]
    others = [card for card in held if card not in known and not (state.grabbed and card == BIG_JOKER)]
    state.kitty = in_order(known + rng.sample(others, KITTY_SIZE - len(known)), None)
