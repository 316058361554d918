"""The declarer's steps between auction and play: trumps, the call, the kitty and the burial (B10-B15)."""

from engine.baifen.cards import DECK, KITTY_SIZE, SEATS, SUITS, in_order
from engine.baifen.table import Table
from engine.baifen.words import refusal
from engine.game import Event
from engine.moves import Move

_CALLS: dict[str, Move] = {card: {"do": "call", "value": card} for card in DECK}


def begin(table: Table) -> list[Event]:
    """The seat on turn has won the auction."""
    table.declarer = table.turn
    events = [{"e": "declarer", "seat": table.turn, "value": table.contract}]
    if table.teams != "call":
        table.helper = (table.turn + 2) % SEATS if table.teams == "opposite" else None
        table.sides_public = True
        events.append({"e": "sides", "helper": table.helper})
    if table.trump_time == "after":
        events += _take_kitty(table)
    return events + _next_step(table)


def legal_trumps(table: Table) -> list[Move]:
    return [{"do": "trump", "value": suit} for suit in SUITS]


def legal_calls(table: Table) -> list[Move]:
    own = {*table.hands[table.turn], *table.buried}
    return [move for card, move in _CALLS.items() if card not in own]


def legal_burials(table: Table) -> list[Move]:
    return [{"do": "bury", "choose": KITTY_SIZE}]


def name_trump(table: Table, move: Move) -> list[Event]:
    suit = move["value"]
    if suit not in SUITS:
        raise refusal("bad_suit")
    table.trump = suit
    table.hands = [in_order(hand, suit) for hand in table.hands]
    return [{"e": "trump", "seat": table.turn, "value": suit, "say": f"trump_{suit.lower()}"}, *_next_step(table)]


def call(table: Table, move: Move) -> list[Event]:
    card = move["value"]
    if card not in _CALLS:
        raise refusal("bad_card")
    if card in table.hands[table.turn] or card in table.buried:
        raise refusal("call_own_card")
    events = [{"e": "call", "seat": table.turn, "value": card, "say": "call"}]
    if card in table.kitty:
        table.void_call = card
        events.append({"e": "void_call", "seat": table.turn, "value": card, "say": "void_call"})
        return events + _take_kitty(table)
    table.called = card
    table.helper = next(seat for seat, hand in enumerate(table.hands) if card in hand)
    events.append({"e": "you_help", "to": table.helper})
    return events + _next_step(table)


def bury(table: Table, move: Move) -> list[Event]:
    cards, hand = set(move["cards"]), table.hands[table.turn]
    if not len(cards) == len(move["cards"]) == KITTY_SIZE:
        raise refusal("bury_six")
    if not cards.issubset(hand):
        raise refusal("not_held")
    table.buried = [card for card in hand if card in cards]
    table.hands[table.turn] = [card for card in hand if card not in cards]
    return [{"e": "bury", "seat": table.turn}, *_next_step(table)]


def _take_kitty(table: Table) -> list[Event]:
    seat = table.turn
    table.kitty_taken = True
    table.hands[seat] = in_order(table.hands[seat] + table.kitty, table.trump)
    return [{"e": "take_kitty", "seat": seat}, {"e": "kitty", "to": seat, "cards": table.kitty}]


def _next_step(table: Table) -> list[Event]:
    """Move on to the first step still owed. A kitty taken before trumps are named is buried first."""
    if table.trump_time == "after" and not table.buried:
        table.step = "bury"
    elif table.trump is None:
        table.step = "trump"
    elif table.teams == "call" and table.called is None:
        table.step = "call"
    elif not table.buried:
        table.step = "bury"
        return [] if table.kitty_taken else _take_kitty(table)
    else:
        table.step = "play"
    return []
