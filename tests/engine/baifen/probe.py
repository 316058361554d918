"""What the shared harness needs to know about Da Baifen's hidden cards."""

from engine.baifen import GAME
from engine.baifen.cards import BIG_JOKER, KITTY_SIZE, in_order

REVEALING_EVENTS = {"kitty", "void_call", "you_help", "end"}


def all_cards(hand):
    table = hand.table
    places = [*table.hands, *table.played, table.trick, table.buried, [] if table.kitty_taken else table.kitty]
    return [card for place in places for card in place]


def redeal(hand, seat, rng):
    twin = GAME.load(hand.save())
    table, declarer = twin.table, twin.table.declarer
    if twin.result is not None:
        return twin
    places = {other: table.hands[other] for other in range(4) if other != seat}
    if not table.kitty_taken:
        places["kitty"] = table.kitty
    elif seat != declarer:
        places["buried"] = table.buried

    # The auction and the calls have told everyone roughly where these cards lie.
    homes = {table.called: set(range(4)) - {declarer}, table.void_call: {declarer, "buried"}}
    if table.grabbed:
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
        cards[:] = in_order(dealt[name], None if name == "kitty" else table.trump)

    if table.called and not table.sides_public:
        table.helper = next(other for other in range(4) if table.called in table.hands[other])
    if table.kitty_taken and seat != declarer:
        _redraw_kitty(table, rng)
    return GAME.load(twin.save())


def _redraw_kitty(table, rng):
    """Which of the declarer's cards came from the kitty is hidden too."""
    known = [table.void_call] if table.void_call else []
    held = table.hands[table.declarer] + table.buried + table.played[table.declarer]
    others = [card for card in held if card not in known and not (table.grabbed and card == BIG_JOKER)]
    table.kitty = in_order(known + rng.sample(others, KITTY_SIZE - len(known)), None)
