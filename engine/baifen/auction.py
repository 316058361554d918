"""叫分: bidding for the contract."""

from engine.baifen import declaring
from engine.baifen.cards import BIG_JOKER, SEATS
from engine.baifen.refusals import bid_too_low, refusal
from engine.baifen.scoring import FULL_CONTRACT
from engine.baifen.state import State
from engine.game import Event
from engine.moves import Move

BID_STEP = 5


def _bids_on_offer(state: State) -> range:
    return range(state.contract + BID_STEP if state.contract else state.min_bid, FULL_CONTRACT + 1, BID_STEP)


def legal(state: State) -> list[Move]:
    moves: list[Move] = [{"do": "bid", "value": value} for value in _bids_on_offer(state)]
    if state.contract:
        moves.append({"do": "pass"})
    if BIG_JOKER in state.hands[state.turn]:
        moves.append({"do": "grab"})
    return moves


def bid(state: State, move: Move) -> list[Event]:
    value = move["value"]
    if value not in range(0, FULL_CONTRACT + 1, BID_STEP):
        raise refusal("bad_bid")
    if value not in _bids_on_offer(state):
        raise bid_too_low(_bids_on_offer(state))
    state.contract = value
    state.bids.append({"seat": state.turn, "do": "bid", "value": value})
    events = [{"e": "bid", "seat": state.turn, "value": value, "say": f"bid_{value}"}]
    _next_bidder(state)
    return events


def drop_out(state: State, move: Move) -> list[Event]:
    if not state.contract:
        raise refusal("opener_must_bid")
    state.passed.append(state.turn)
    state.bids.append({"seat": state.turn, "do": "pass"})
    events = [{"e": "pass", "seat": state.turn, "say": "pass"}]
    _next_bidder(state)
    if len(state.passed) == SEATS - 1:
        events += declaring.begin(state)
    return events


def grab(state: State, move: Move) -> list[Event]:
    """抢庄: the big joker's holder ends the auction and plays for 100."""
    if BIG_JOKER not in state.hands[state.turn]:
        raise refusal("grab_needs_big_joker")
    state.contract, state.grabbed = FULL_CONTRACT, True
    state.bids.append({"seat": state.turn, "do": "grab", "cards": [BIG_JOKER]})
    return [{"e": "grab", "seat": state.turn, "cards": [BIG_JOKER], "say": "grab"}, *declaring.begin(state)]


def _next_bidder(state: State) -> None:
    state.turn = (state.turn + 1) % SEATS
    while state.turn in state.passed:
        state.turn = (state.turn + 1) % SEATS
