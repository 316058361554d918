"""The declarer's steps between auction and play: trumps, the call, the kitty and the burial."""

from engine.baifen.cards import DECK, KITTY_SIZE, SEATS, SUITS, in_order
from engine.baifen.refusals import bury_six, refusal
from engine.baifen.state import State
from engine.game import Event
from engine.moves import Move

_CALLS: dict[str, Move] = {card: {"do": "call", "value": card} for card in DECK}


def begin(state: State) -> list[Event]:
    """The seat on turn has won the auction."""
    state.declarer = state.turn
    events = [{"e": "declarer", "seat": state.turn, "value": state.contract}]
    if state.teams != "call":
        state.helper = (state.turn + 2) % SEATS if state.teams == "opposite" else None
        state.sides_public = True
        events.append({"e": "sides", "helper": state.helper})
    if state.trump_time == "after":
        events += _take_kitty(state)
    return events + _next_step(state)


def legal_trumps(state: State) -> list[Move]:
    return [{"do": "trump", "value": suit} for suit in SUITS]


def legal_calls(state: State) -> list[Move]:
    own = {*state.hands[state.turn], *state.buried}
    return [move for card, move in _CALLS.items() if card not in own]


def legal_burials(state: State) -> list[Move]:
    return [{"do": "bury", "choose": KITTY_SIZE}]


def name_trump(state: State, move: Move) -> list[Event]:
    suit = move["value"]
    if suit not in SUITS:
        raise refusal("bad_suit")
    state.trump = suit
    state.hands = [in_order(hand, suit) for hand in state.hands]
    return [{"e": "trump", "seat": state.turn, "value": suit, "say": f"trump_{suit.lower()}"}, *_next_step(state)]


def call(state: State, move: Move) -> list[Event]:
    card = move["value"]
    if card not in _CALLS:
        raise refusal("bad_card")
    if card in state.hands[state.turn] or card in state.buried:
        raise refusal("call_own_card")
    events = [{"e": "call", "seat": state.turn, "value": card, "say": "call"}]
    if card in state.kitty:
        state.void_call = card
        events.append({"e": "void_call", "seat": state.turn, "value": card, "say": "void_call"})
        return events + _take_kitty(state)
    state.called = card
    state.helper = next(seat for seat, hand in enumerate(state.hands) if card in hand)
    events.append({"e": "you_help", "to": state.helper})
    return events + _next_step(state)


def bury(state: State, move: Move) -> list[Event]:
    cards, hand = set(move["cards"]), state.hands[state.turn]
    if not len(cards) == len(move["cards"]) == KITTY_SIZE:
        raise bury_six(len(cards), len(move["cards"]))
    if not cards.issubset(hand):
        raise refusal("not_held")
    state.buried = [card for card in hand if card in cards]
    state.hands[state.turn] = [card for card in hand if card not in cards]
    return [{"e": "bury", "seat": state.turn}, *_next_step(state)]


def _take_kitty(state: State) -> list[Event]:
    seat = state.turn
    state.kitty_taken = True
    state.hands[seat] = in_order(state.hands[seat] + state.kitty, state.trump)
    return [{"e": "take_kitty", "seat": seat}, {"e": "kitty", "to": seat, "cards": state.kitty}]


def _next_step(state: State) -> list[Event]:
    """Move on to the first step still owed. A kitty taken before trumps are named is buried first."""
    if state.trump_time == "after" and not state.buried:
        state.step = "bury"
    elif state.trump is None:
        state.step = "trump"
    elif state.teams == "call" and state.called is None:
        state.step = "call"
    elif not state.buried:
        state.step = "bury"
        return [] if state.kitty_taken else _take_kitty(state)
    else:
        state.step = "play"
    return []
