"""The course of a hand: the auction, the declarer's steps and the tricks. Each move goes to the step it belongs to."""

from collections.abc import Callable, Sequence

from engine.baifen import auction, declaring, scoring, tricks
from engine.baifen.cards import in_order
from engine.baifen.refusals import refusal
from engine.baifen.state import State
from engine.game import Deal, Event, Json
from engine.moves import Move
from engine.options import Options

_LEGAL: dict[str, Callable[[State], list[Move]]] = {
    "bid": auction.legal,
    "trump": declaring.legal_trumps,
    "call": declaring.legal_calls,
    "bury": declaring.legal_burials,
    "play": tricks.legal,
}

# For each verb: its step, the fields of its move, and the function that makes it or refuses it.
_VERBS: dict[str, tuple[str, set[str], Callable[[State, Move], list[Event]]]] = {
    "bid": ("bid", {"do", "value"}, auction.bid),
    "pass": ("bid", {"do"}, auction.drop_out),
    "grab": ("bid", {"do"}, auction.grab),
    "trump": ("trump", {"do", "value"}, declaring.name_trump),
    "call": ("call", {"do", "value"}, declaring.call),
    "bury": ("bury", {"do", "cards"}, declaring.bury),
    "play": ("play", {"do", "cards"}, tricks.play),
}


def start(options: Options, carry: Json, deal: Deal) -> State:
    state = State(
        min_bid=options["min_bid"],
        trump_time=options["trump_time"],
        teams=options["teams"],
        dealer=deal.dealer,
        hands=[in_order(hand, None) for hand in deal.hands],
        kitty=in_order(deal.wall, None),
        turn=deal.dealer,
    )
    state.events.append({"e": "deal", "seat": deal.dealer})
    return state


def waiting(state: State) -> Sequence[int]:
    return () if state.step == "over" else (state.turn,)


def legal(state: State, seat: int) -> list[Move]:
    return _LEGAL[state.step](state)


def apply(state: State, seat: int, move: Move) -> None:
    if move["do"] not in _VERBS:
        raise refusal("not_allowed")
    step, fields, make = _VERBS[move["do"]]
    if step != state.step:
        raise refusal("not_allowed")
    if move.keys() != fields:
        raise refusal("bad_move")
    state.events += make(state, move)
    state.decision += 1
    if state.step == "over":
        state.events.append({"e": "end", "say": scoring.outcome_title(state)})
