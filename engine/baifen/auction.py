"""叫分: bidding for the contract (B3-B9)."""

from engine.baifen import declaring
from engine.baifen.cards import BIG_JOKER, SEATS
from engine.baifen.scoring import FULL_CONTRACT
from engine.baifen.table import Table
from engine.baifen.words import refusal
from engine.game import Event
from engine.moves import Move

BID_STEP = 5


def _bids_on_offer(table: Table) -> range:
    return range(table.contract + BID_STEP if table.contract else table.min_bid, FULL_CONTRACT + 1, BID_STEP)


def legal(table: Table) -> list[Move]:
    moves: list[Move] = [{"do": "bid", "value": value} for value in _bids_on_offer(table)]
    if table.contract:
        moves.append({"do": "pass"})
    if BIG_JOKER in table.hands[table.turn]:
        moves.append({"do": "grab"})
    return moves


def bid(table: Table, move: Move) -> list[Event]:
    value = move["value"]
    if value not in range(0, FULL_CONTRACT + 1, BID_STEP):
        raise refusal("bad_bid")
    if value not in _bids_on_offer(table):
        raise refusal("bid_too_low")
    table.contract = value
    table.bids.append({"seat": table.turn, "do": "bid", "value": value})
    events = [{"e": "bid", "seat": table.turn, "value": value, "say": f"bid_{value}"}]
    _next_bidder(table)
    return events


def drop_out(table: Table, move: Move) -> list[Event]:
    if not table.contract:
        raise refusal("opener_must_bid")
    table.passed.append(table.turn)
    table.bids.append({"seat": table.turn, "do": "pass"})
    events = [{"e": "pass", "seat": table.turn, "say": "pass"}]
    _next_bidder(table)
    if len(table.passed) == SEATS - 1:
        events += declaring.begin(table)
    return events


def grab(table: Table, move: Move) -> list[Event]:
    """抢庄: the big joker's holder ends the auction and plays for 100."""
    if BIG_JOKER not in table.hands[table.turn]:
        raise refusal("grab_needs_big_joker")
    table.contract, table.grabbed = FULL_CONTRACT, True
    table.bids.append({"seat": table.turn, "do": "grab", "cards": [BIG_JOKER]})
    return [{"e": "grab", "seat": table.turn, "cards": [BIG_JOKER], "say": "grab"}, *declaring.begin(table)]


def _next_bidder(table: Table) -> None:
    table.turn = (table.turn + 1) % SEATS
    while table.turn in table.passed:
        table.turn = (table.turn + 1) % SEATS
